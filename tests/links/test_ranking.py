import networkx
import pytest

import lagotto
from tests.support.articles import KEYWORD_TREE, article_routes, names
from tests.support.running import rows_of
from tests.support.server import page, redirect

LINKS = {"a": "bc", "b": "cd", "c": "a", "d": "ae", "e": ""}
ROUTES = {
    "/a": page("/b", "/b#again", "/a", "/to-c", "/c", "/missing", text="a"),
    "/b": page("/to-c", "/d", "http://elsewhere.invalid/", text="b"),
    "/c": page("/a", "/to-c", text="c"),
    "/d": page("/a", "/e", text="d"),
    "/e": page(text="e"),
    "/to-c": redirect("/c"),
}


def ranks(crawl, **options):
    rows = crawl.rank(**options)
    return dict(zip(names(rows), (row.pagerank for row in rows), strict=True))


def expected(**options):
    graph = networkx.DiGraph({name: list(targets) for name, targets in LINKS.items()})
    return pytest.approx(networkx.pagerank(graph, tol=1e-13, max_iter=1000, **options), abs=1e-8)


@pytest.mark.parametrize("start", ["a", "d", "to-c"])
def test_any_start_gives_the_ranks_of_the_plain_graph(serve, out, start):
    found = ranks(lagotto.crawl(serve(ROUTES).url + start, out, delay=0))
    assert found == expected()
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_damping_personalisation_and_paging(serve, out):
    site = serve(ROUTES)
    crawl = lagotto.crawl(site.url + "a", out, delay=0)
    assert ranks(crawl, damping=0.5) == expected(alpha=0.5)
    assert ranks(crawl, urls=[site.url + "to-c", site.url + "e"]) == expected(
        personalization={"c": 1, "e": 1}
    )
    assert crawl.rank(limit=2, offset=1) == crawl.rank()[1:3]
    with pytest.raises(lagotto.LagottoError, match="404"):
        crawl.rank(urls=site.url + "missing")
    with pytest.raises(lagotto.LagottoError, match="No page has any relevance"):
        crawl.rank(relevance=True)
    with pytest.raises(lagotto.UsageError, match="one thing only"):
        crawl.rank(urls=site.url, relevance=True)


def test_a_category_or_relevance_draws_rank_to_its_pages(serve, out):
    crawl = lagotto.crawl(serve(article_routes()).url, out, delay=0, target_text="onion")
    crawl.categorize(text=KEYWORD_TREE, model="none")
    assert set(names(crawl.rank(category="Space", limit=3))) == {"", "mars", "comet"}
    assert set(names(crawl.rank(relevance=True, limit=2))) == {"", "soup"}


def test_stored_ranks_follow_the_crawl(serve, out):
    crawl = lagotto.crawl(serve(ROUTES).url + "a", out, delay=0, max_pages=2)
    assert len(crawl.rank()) == 2
    lagotto.resume(out, max_pages=100)
    assert ranks(crawl) == expected()
    assert len(list(out.glob("index/ranks*/*"))) == 1


def test_a_host_has_the_sum_of_its_pages(serve, out):
    small = serve({"/": page(text="small")})
    large = serve(ROUTES | {"/e": page(small.url)})
    crawl = lagotto.crawl(large.url + "a", out, delay=0)
    first, second = crawl.rank_hosts()
    assert (first.host, first.pages, second.pages) == (large.url.split("/")[2], 5, 1)
    assert second.pagerank == pytest.approx(ranks(crawl)[""])
    assert first.pagerank + second.pagerank == pytest.approx(1)


def test_a_crawl_with_no_page_has_no_ranks_and_no_results(serve, out):
    with pytest.raises(lagotto.SeedError):
        lagotto.crawl(serve({}).url, out, delay=0)
    crawl = lagotto.open(out)
    assert crawl.rank() == crawl.rank_hosts() == crawl.search("bird") == []
    assert [count.pages for count in crawl.categorize(text=KEYWORD_TREE, model="none")] == [0] * 4


def test_jumps_by_weight_or_from_a_list(serve, out, tmp_path):
    site = serve(ROUTES)
    crawl = lagotto.crawl(site.url + "a", out, delay=0)
    weighted = ranks(crawl, urls={site.url + "c": 3, site.url + "e": 1})
    assert weighted == expected(personalization={"c": 3, "e": 1})
    with pytest.raises(lagotto.UsageError, match="must be above 0"):
        crawl.rank(urls={site.url + "c": -1})
    (listed := tmp_path / "jumps.csv").write_text(f"URL\r\n{site.url}c\r\n{site.url}e", "utf-16")
    rows = rows_of("rank", out, "--urls", listed, "--json")
    found = {row["url"][-1]: row["pagerank"] for row in rows}
    assert found == expected(personalization={"c": 1, "e": 1})
