import gzip
import json
import socket

import pytest
from click.testing import CliRunner

import lagotto
from lagotto.cli.compare import compare as command
from lagotto.demo.site import build_site, wanted_paths
from lagotto.focus.strategies import STRATEGIES
from tests.support.server import Reply, Site, page, redirect

TOPIC = {"topic": "mushrooms and truffles in the woods", "model": "none"}


@pytest.fixture(scope="module")
def almanac(tmp_path_factory):
    """A whole crawl of the demo's site, whose server is gone by the time of the test."""
    site, folder = Site(build_site()), tmp_path_factory.mktemp("recorded") / "almanac"
    lagotto.crawl(site.url, folder, strategy="bfs", delay=0, **TOPIC)
    site.close()
    (folder.parent / "fungi.txt").write_text("\n".join(site.origin + p for p in wanted_paths()))
    return folder


def test_every_strategy_is_replayed_with_no_network_and_the_best_comes_first(almanac, monkeypatch):
    monkeypatch.setattr("lagotto.net.network.LiveNetwork", None)
    monkeypatch.setattr(socket, "socket", None)
    trials = lagotto.compare(almanac, labels=almanac.parent / "fungi.txt")
    finds = {trial.strategy: trial.finds for trial in trials}
    assert finds.keys() == STRATEGIES.keys()
    assert list(finds.values()) == sorted(finds.values(), reverse=True)
    assert finds["shark"] == 25 and finds["bfs"] == 0
    assert {trial.pages for trial in trials} == {57}


def test_a_replay_fetches_in_the_order_of_a_live_crawl(almanac, serve, out):
    site = serve(build_site())
    lagotto.crawl(site.url, out, strategy="anchor", max_pages=50, delay=0, **TOPIC)
    [trial] = lagotto.compare(almanac, "anchor", labels=almanac.parent / "fungi.txt", max_pages=50)
    assert trial.found_at == [n for n, path in enumerate(site.paths, 1) if path in wanted_paths()]
    assert (
        trial.finds and trial.harvest_rate == trial.finds / 50 and trial.recall == trial.finds / 25
    )


def test_a_new_aim_replaces_that_of_the_recorded_crawl(almanac):
    [trial] = lagotto.compare(almanac, "bfs", target_url="/bakehouse/[a-z]", max_pages=1000)
    assert (trial.pages, trial.finds) == (170, 16)


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzipped whole"])
def test_warc_files_start_from_their_first_page(almanac, tmp_path, pack):
    [recorded] = almanac.glob("warc/*")
    (file := tmp_path / "site.warc").write_bytes(pack(gzip.decompress(recorded.read_bytes())))
    [trial] = lagotto.compare(file, "bfs", target_text="mycelium|truffles", max_pages=1000)
    assert trial.pages == 170 and trial.finds >= 25


@pytest.mark.parametrize("beyond", [5, 130, 250, 400])
def test_a_warc_that_is_still_being_written_gives_what_it_has(almanac, tmp_path, beyond):
    [recorded] = almanac.glob("warc/*")
    data = recorded.read_bytes()
    cut = data.index(b"\x1f\x8b\x08\x00", 100_000) + beyond
    (file := tmp_path / "cut.warc.gz").write_bytes(data[:cut])
    [trial] = lagotto.compare(file, "bfs", target_text="oven", max_pages=1000)
    assert 20 < trial.pages < 170 and trial.finds


def test_unrecorded_links_are_free_and_redirects_are_replayed(serve, out, tmp_path):
    packed = Reply(gzip.compress(page("/last").encode()), headers={"Content-Encoding": "gzip"})
    routes = {"/": page("/skipped", "/old"), "/old": redirect("/new"), "/new": packed}
    site = serve(routes | {"/last": page(text="truffle")})
    lagotto.crawl(site.url, out, deny="*/skipped", delay=0)
    [warc] = out.glob("warc/*")
    (labels := tmp_path / "labels.txt").write_text(site.url + "old")
    [trial] = lagotto.compare(warc, "bfs", target_text="truffle", labels=labels, max_pages=9)
    assert (trial.pages, trial.found_at) == (3, [2])


def test_the_command_prints_a_table_or_json_and_draws_the_curves(almanac, tmp_path):
    arguments = [str(almanac), "--strategy", "bfs,shark", "--plot", str(tmp_path / "harvest.svg")]
    lines = CliRunner().invoke(command, arguments, catch_exceptions=False).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["strategy", "shark", "bfs"]
    assert "shark" in (tmp_path / "harvest.svg").read_text()
    rows = CliRunner().invoke(command, [*arguments[:3], "--json"]).stdout.splitlines()
    assert json.loads(rows[0])["finds"] == int(lines[1].split()[2]) > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": "shrak"}, "Did you mean 'shark'"),
        ({"seeds": "http://other.example/"}, "seed http://other.example/ is not in the recording"),
        ({"like": "http://other.example/"}, "example http://other.example/ is not in the"),
        ({"plot": "harvest.doc"}, "must end in .png"),
        ({"plot": "nowhere/harvest.png"}, "no folder nowhere"),
        ({"label": "fungi"}, "Add --labels"),
    ],
)
def test_bad_options_are_named_before_any_replay(almanac, options, message):
    with pytest.raises(lagotto.UsageError, match=message):
        lagotto.compare(almanac, progress=pytest.fail, **options)


def test_bad_recordings_are_named(almanac, tmp_path):
    (tmp_path / "notes.txt").write_text("These are my notes.\n")
    (tmp_path / "empty.bin").touch()
    for source, message in [
        (tmp_path / "missing", "No such file"),
        (tmp_path / "notes.txt", "not a WARC file"),
        (tmp_path / "empty.bin", "holds no pages"),
        (tmp_path, "holds no WARC files"),
    ]:
        with pytest.raises(lagotto.UsageError, match=message):
            lagotto.compare(source, **TOPIC)
    with pytest.raises(lagotto.UsageError, match="nothing to find"):
        lagotto.compare(almanac / "warc")
