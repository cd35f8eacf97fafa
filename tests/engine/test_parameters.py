"""Session ids collapse, page ids that look like them do not, and what was dropped can be had."""

import gzip
import hashlib
import secrets
import uuid
import zipfile

import pytest

import lagotto
from lagotto.store.folder import Folder
from lagotto.store.totals import Totals
from tests.support.replayed import crawl_replayed
from tests.support.running import run
from tests.support.server import page, redirect, text

IDS = [hashlib.md5(bytes([number])).hexdigest() for number in range(12)]


def dropped(out):
    folder = Folder(out)
    try:
        return folder.tally().dropped
    finally:
        folder.close()


@pytest.mark.parametrize("bare", [None, "<p>Choose a story"])
@pytest.mark.parametrize("address", ["/s?sid={}", "/s?session={}", "/s;sid={}", "/s?s={}"])
def test_ids_are_kept_although_each_page_shows_only_the_next(out, address, bare):
    paths = [address.format(id) for id in IDS]
    site = {path: page(*paths[n + 1 : n + 2], text=f"Story {n}") for n, path in enumerate(paths)}
    fetched, _ = crawl_replayed({**site, "/": page(paths[0]), "/s": bare}.get, out)
    assert (fetched, dropped(out)) == (["/", "/s", *paths], {})


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("fresh", ["never", "each page", "each link"])
def test_sessions_collapse_whatever_their_shape_and_however_often_they_change(out, fresh, copies):
    first = uuid.uuid4()

    def show(path):
        number, own = int(path[1:].partition("?")[0] or 0), uuid.uuid4()
        token = {"never": lambda: first, "each page": lambda: own, "each link": uuid.uuid4}[fresh]
        targets = [(number + 1) % 40, number * 7 % 40] * copies
        links = "".join(f"<a href=/{target}?sid={token()}>on</a>" for target in targets)
        return f"<title>Page {number}</title>{links}"

    fetched, crawl = crawl_replayed(show, out, "/0", max_pages=300)
    assert {path.partition("?")[0] for path in fetched} == {f"/{number}" for number in range(40)}
    # Three values for one URL look like ids, until the pages that they give prove to be copies.
    assert len(fetched) <= (80 if (fresh, copies) == ("each link", 3) else 42)
    assert crawl.status().ended == "exhausted" and dropped(out)["sid"] > 40


def test_one_name_may_be_an_id_in_one_place_and_a_session_in_another(out):
    stories = [f"/story?sid={id}" for id in IDS]

    def show(path):
        token = secrets.token_hex(16)
        threads = "".join(f"<a href=/forum?t={n}&sid={token}>on</a>" for n in range(5))
        return page(*stories, title=path if path in stories else path[:10]) + threads

    fetched, _ = crawl_replayed(show, out)
    assert sorted(fetched) == sorted(["/", *stories, *(f"/forum?t={n}" for n in range(5))])


def test_ids_in_seeds_redirects_and_canonical_links_keep_pages_apart(serve, out, tmp_path):
    def story(hit):
        return f"<link rel=canonical href='{hit.path}'><p>Story {IDS.index(hit.path[-32:])}"

    hops = {f"/go/{n}": redirect(f"/story?sid={IDS[n]}") for n in range(3)}
    site = serve({"/": page(*hops), **hops, "*": story})
    seeds = [f"{site.origin}/seed?sid={id}" for id in IDS[3:6]]
    crawl = lagotto.crawl([site.url, *seeds], out, delay=0)
    stories = sorted(found.text for found in crawl.pages() if found.url != site.url)
    assert (stories, crawl.status().duplicates) == ([f"Story {n}" for n in range(6)], 0)
    assert (crawl.why(seeds[0]).url, crawl.why(seeds[0]).dropped) == (seeds[0], None)
    assert run("export", out, "--format", "wacz", "-o", tmp_path / "a.wacz").returncode == 0
    with zipfile.ZipFile(tmp_path / "a.wacz") as archive:
        packed = next(name for name in archive.namelist() if name.endswith(".warc.gz"))
        assert gzip.decompress(archive.read(packed)).count(b"<p>Story") == 6


def test_a_dropped_parameter_is_counted_explained_and_fetched_once_it_is_kept(serve, out):
    linked, listed = [f"/a?cfid={n}" for n in range(3)], "/b?cfid=9"
    site = serve(
        {
            "/robots.txt": text("Sitemap: /map.xml"),
            "/map.xml": f"<urlset><url><loc>{listed}</loc></url></urlset>",
            "/": page(*linked, "/c?utm_source=x"),
            "*": lambda hit: page(text=hit.path),
        }
    )
    lagotto.crawl(site.url, out, delay=0)
    assert dropped(out) == {"cfid": 4, "utm_source": 1}
    assert "--keep-param cfid" in run("why", out, site.origin + linked[0]).stdout
    about = lagotto.resume(out, keep_param="cfid").why(site.origin + linked[0])
    assert {*linked, listed} <= set(site.paths)
    assert (about.state, about.dropped, dropped(out)) == ("fetched", None, {"utm_source": 1})


def test_the_count_of_dropped_parameters_is_bounded_and_keeps_the_commonest():
    totals = Totals()
    totals.count_dropped("sid", 5)
    for number in range(500):
        totals.count_dropped(f"utm_{number}", 1)
    assert (len(totals.dropped), totals.dropped["sid"]) == (100, 5)
