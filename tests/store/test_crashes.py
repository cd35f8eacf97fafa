import random
import subprocess
import sys
import time

import pytest

import lagotto
from tests.support.running import background, responses_in, run, tree_site, wait_for
from tests.support.webs import BREAD, serve_web

KILL_AFTER = """
import importlib, os, signal, sys
from lagotto.cli import main
from lagotto.engine import checkpoints

checkpoints.INTERVAL = 0.01
module, *owners, name = sys.argv.pop(1).split(":")
calls_left = int(sys.argv.pop(1))
owner = importlib.import_module(module)
for attribute in owners:
    owner = getattr(owner, attribute)
step = getattr(owner, name)

def step_then_die(*arguments, **options):
    global calls_left
    result = step(*arguments, **options)
    if name == "append":
        arguments[0].flush()
    if not (calls_left := calls_left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return result

setattr(owner, name, step_then_die)
main()
"""
STEPS = {
    "WARC appended": ("lagotto.store.warc:WarcWriter:append", 9),
    "page row written": ("lagotto.store.writer:Writer:add_fetch", 9),
    "URL marked done": ("lagotto.engine.frontier:Frontier:settle", 9),
    "links queued": ("lagotto.engine.discovery:Discovery:follow", 9),
    "frontier saved": ("lagotto.engine.frontier:Frontier:save", 8),
    "WARC synced": ("lagotto.store.warc:WarcWriter:sync", 8),
    "committed": ("lagotto.store.writer:Writer:commit", 8),
    "folder made": ("lagotto.store.writer:create", 1),
}


def killed_after(step, calls, *arguments):
    command = [sys.executable, "-c", KILL_AFTER, step, *map(str, (calls, *arguments))]
    assert subprocess.run(command, capture_output=True).returncode == -9


def assert_whole(out, urls):
    crawl = lagotto.open(out)
    assert sorted(page.url for page in crawl.pages()) == sorted(responses_in(out)) == sorted(urls)
    assert all(page.text for page in crawl.pages())
    assert (crawl.status().pages, crawl.status().queued) == (len(urls), 0)


@pytest.mark.parametrize("step", STEPS)
def test_a_kill_after_each_storage_step_loses_and_repeats_nothing(serve, out, step):
    site = serve(routes := tree_site(30, wait=0.005))
    killed_after(*STEPS[step], "crawl", site.url, "--out", out, "--delay", 0)
    assert lagotto.open(out).status().state == "interrupted"
    lagotto.resume(out)
    assert_whole(out, [site.origin + path for path in routes])


def test_a_kill_while_the_folder_is_made_leaves_it_free(serve, out):
    site = serve({"/": "home"})
    killed_after("lagotto.store.schema:create", 1, "crawl", site.url, "--out", out)
    lagotto.crawl(site.url, out, delay=0)
    assert_whole(out, [site.url])


def test_half_a_record_is_cut_away(serve, out):
    site = serve(routes := tree_site(9))
    lagotto.crawl(site.url, out, delay=0, max_pages=4)
    warc = next((out / "warc").iterdir())
    warc.write_bytes(warc.read_bytes() + warc.read_bytes()[:100])
    (out / "warc" / "00001.warc.gz").write_bytes(b"\x1f\x8b never committed")
    lagotto.resume(out, max_pages=None)
    assert_whole(out, [site.origin + path for path in routes])


def test_warc_files_roll_over(serve, out, monkeypatch):
    monkeypatch.setattr("lagotto.store.warc.FILE_SIZE", 3000)
    site = serve(routes := tree_site(12))
    lagotto.crawl(site.url, out, delay=0)
    assert len(list((out / "warc").iterdir())) > 2
    assert_whole(out, [site.origin + path for path in routes])


@pytest.mark.parametrize("padding", [0, 20_000], ids=["database", "WARC"])
def test_a_full_disk_gives_a_message_and_resume_goes_on(serve, out, padding):
    resource, routes, rng = pytest.importorskip("resource"), tree_site(150), random.Random(1)
    site = serve({p: f"{a(None)}<!--{rng.randbytes(padding).hex()}-->" for p, a in routes.items()})
    lagotto.crawl(site.url, out, delay=0, max_pages=3)
    room = 1_000_000 if padding else 100_000

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    failed = run("resume", out, "--max-pages", "none", preexec_fn=small_disk)
    assert failed.returncode == 1
    assert "lagotto resume" in failed.stderr and "Traceback" not in failed.stderr
    lagotto.resume(out, max_pages=None)
    assert_whole(out, [site.origin + path for path in routes])


def test_the_encyclopedia_survives_eight_kills(out, tmp_path):
    rng, log = random.Random(9), tmp_path / "requests.tsv"
    with serve_web("encyclopedia", log, latency=0.003) as proxy:
        command = ["crawl", BREAD, "--out", out, "--proxy", proxy, "--delay", 0]
        for _ in range(8):
            enough = log.stat().st_size + rng.randint(5_000, 35_000)
            with background(*command) as process:
                wait_for(lambda enough=enough: log.stat().st_size > enough)
                time.sleep(rng.random() / 50)
                assert process.poll() is None
            command = ["resume", out]
        assert lagotto.open(out).count() > 0
        crawl = lagotto.resume(out, per_host=8)
    urls = [page.url for page in crawl.pages()]
    assert len(urls) == len(set(urls)) == crawl.count(status=200) == 4055
    assert sorted(responses_in(out)) == sorted(urls)
