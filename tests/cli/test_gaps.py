"""A crawl says what it has left, and the command that it prints gets it."""

import shlex

import lagotto
from lagotto.store import gaps
from tests.support.running import paths_of, rows_of, run, tree_site
from tests.support.server import Reply, page, text

QUICK = {"delay": 0, "retries": 0}


def obey(gap):
    done = run(*shlex.split(gap.command)[1:])
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_failures_and_a_dead_seed_are_named_everywhere(serve, tmp_path):
    out, site = tmp_path / "my crawl", serve({"/": page("/a", "/gone"), "/a": text("oops", 500)})
    done = run("crawl", site.url, site.url + "typo", "--out", out, "--delay", 0, "--retries", 0)
    assert done.returncode == 0
    for said in (done.stderr, run("status", out).stdout):
        assert "nothing left" not in said
        assert f"1 seed could not be fetched\n    {site.url}typo: HTTP 404" in said
        assert "HTTP 500 Internal Server Error (1)\n    lagotto resume '" in said
    left = rows_of("status", out, "--json")[0]["left"]
    assert [(gap["kind"], gap["count"]) for gap in left] == [("seeds", 1), ("failed", 1)]
    site.routes["/a"] = "mended"
    crawl = lagotto.open(out)
    obey(crawl.status().left[1])
    assert crawl.page(site.url + "a").text == "mended"
    assert [gap.kind for gap in crawl.status().left] == ["seeds"]


def test_a_parked_host_is_named_until_it_is_fetched(serve, out, monkeypatch):
    monkeypatch.setattr("lagotto.engine.robots.PAUSES", ())
    good, busy = serve({"/": "good"}), serve(tree_site(3) | {"/robots.txt": text("busy", 503)})
    crawl = lagotto.crawl([good.url, busy.url], out, **QUICK)
    seeds, parked = crawl.status().left
    assert parked.causes == {f"{busy.origin[7:]}: robots.txt gave HTTP 503": 1}
    assert seeds.command == parked.command
    del busy.routes["/robots.txt"]
    assert "nothing left to fetch" in obey(parked)
    assert (crawl.status().pages, crawl.status().left) == (4, [])


def test_a_sitemap_that_failed_is_left(serve, out):
    site = serve({"/": "home", "/robots.txt": text("Sitemap: /s.xml"), "/s.xml": text("", 503)})
    crawl = lagotto.crawl(site.url, out, **QUICK)
    sitemap = f"<urlset><url><loc>{site.url}a</loc></url></urlset>"
    site.routes |= {"/s.xml": Reply(sitemap, type="application/xml"), "/a": "a"}
    (gap,) = crawl.status().left
    obey(gap)
    assert paths_of(crawl) == ["/", "/a"]


def test_the_command_for_traps_gets_them_and_has_a_limit(serve, out):
    deep = "/a/b" * 12
    crawl = lagotto.crawl(serve({"/": page(deep), deep: "real"}).url, out, **QUICK)
    (gap,) = crawl.status().left
    assert (gap.kind, gap.count) == ("traps", 1) and "--max-pages" in gap.command
    obey(gap)
    assert paths_of(crawl) == ["/", deep]


def test_the_command_after_a_limit_raises_it(serve, out):
    crawl = lagotto.crawl(serve(tree_site(4)).url, out, max_pages=2, **QUICK)
    obey(crawl.status().left[0])
    assert crawl.status().pages == 4


def test_errors_that_are_too_old_to_look_at_are_not_hidden(serve, out, monkeypatch):
    site = serve({"/": page("/a", "/b", "/c"), "/a": text("oops", 500)})
    crawl = lagotto.crawl(site.url, out, **QUICK)
    monkeypatch.setattr(gaps, "_MOST_ROWS", 2)
    assert [(gap.kind, gap.count) for gap in crawl.status().left] == [("failed", 1)]


def test_the_command_for_dropped_parameters_keeps_them_and_the_earlier_ones(serve, out):
    site = serve({"/": page("/a?utm_id=1", "/a?gclid=2"), "*": lambda hit: hit.path})
    crawl = lagotto.crawl(site.url, out, keep_param="gclid", **QUICK)
    (gap,) = crawl.status().left
    assert (gap.kind, gap.causes) == ("parameters", {"utm_id": 1})
    assert gap.command.endswith("--keep-param gclid,utm_id")
    obey(gap)
    assert "/a?utm_id=1" in paths_of(crawl) and not crawl.status().left
