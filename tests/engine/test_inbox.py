import signal
import time

import pytest

import lagotto
from tests.support.running import background, responses_in, run, tree_site, wait_for


@pytest.fixture
def running(serve, out):
    site = serve(tree_site(3000, wait=0.02))
    with background("crawl", site.url, "--out", out, "--delay", 0) as process:
        wait_for(lambda: len(site.paths) > 3)
        yield site, process


def test_pause_holds_requests_until_resume(running, out):
    site, process = running
    assert run("pause", out).returncode == 0
    crawl = lagotto.open(out)
    assert crawl.status().state == "paused"
    asked = wait_for(lambda: crawl.status().pages == len(site.paths) and len(site.paths))
    time.sleep(0.5)
    assert len(site.paths) == asked
    assert run("resume", out).returncode == 0
    wait_for(lambda: len(site.paths) > asked)
    assert process.poll() is None


def test_stop_ends_the_run_with_nothing_lost(running, out):
    site, process = running
    assert run("stop", out).returncode == 0
    assert process.wait() == 0
    assert "asked to stop" in process.stderr.read()
    assert lagotto.open(out).count() == len(site.paths)


def test_ctrl_c_saves_everything_and_exits_with_130(running, out):
    site, process = running
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    errors = process.stderr.read()
    assert "lagotto resume" in errors and "Traceback" not in errors
    asked = len(site.paths)
    lagotto.resume(out, max_pages=asked + 5)
    assert len(set(site.paths)) == len(site.paths) == len(responses_in(out)) == asked + 5


def test_new_seeds_limits_and_blocks_reach_a_running_crawl(running, serve, out):
    site, process = running
    other = serve(tree_site(3), address="127.0.0.2")
    assert run("adjust", out, other.url).returncode == 0
    wait_for(lambda: len(other.paths) == 3)
    assert run("adjust", out, "--block", site.url, "--max-pages", 5000).returncode == 0
    assert process.wait() == 0
    status = lagotto.open(out).status()
    assert (status.ended, status.max_pages) == ("exhausted", 5000)
    assert len(site.paths) < 3000


@pytest.mark.parametrize("command", ["resume", "crawl"])
def test_a_second_writer_is_refused_and_harms_nothing(running, out, command):
    site, process = running
    second = run(command, *([out] if command == "resume" else [site.url, "--out", out]))
    assert second.returncode == 1
    assert "Another process is writing" in second.stderr
    assert process.poll() is None
    lagotto.open(out).stop()
    assert len(responses_in(out)) == len(site.paths)


def test_seeds_wait_for_a_crawl_that_is_not_running(serve, out):
    first, second = serve({"/": "first"}), serve({"/": "second"}, address="127.0.0.2")
    lagotto.crawl(first.url, out, delay=0).add_seeds(second.url)
    assert second.hits == []
    assert [page.text for page in lagotto.resume(out).pages()] == ["first", "second"]


def test_a_label_outlasts_a_resume(serve, out):
    site = serve(tree_site(6))
    crawl = lagotto.crawl(site.url, out, delay=0, target_text="nowhere", max_pages=3)
    crawl.label(site.url, True)
    crawl = lagotto.resume(out, max_pages=None, min_relevance=0.9)
    assert [(page.url, page.label) for page in crawl.pages(relevant=True)] == [(site.url, True)]
    assert crawl.status().finds == 1
