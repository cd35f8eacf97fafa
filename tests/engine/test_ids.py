"""Two URLs are never one, although their hashes may be."""

import pytest

import lagotto
from lagotto.core import urls
from lagotto.engine import frontier
from tests.support.server import page, redirect

NAMES = [f"/item{letter}{other}" for letter in "abcd" for other in "wxyz"]


@pytest.fixture(autouse=True)
def short_hashes(monkeypatch):
    """With 32 ids for a host, most of these URLs meet another's hash."""
    monkeypatch.setattr(urls, "_URL_MASK", 31)
    urls.first_id.cache_clear()
    yield
    urls.first_id.cache_clear()


def shop(serve, home):
    items = {name: page("/", name, title=name, text=f"All about {name}") for name in NAMES}
    site = serve({"/": home, **items, **{f"/to{n}": redirect(NAMES[n]) for n in range(6)}})
    addresses = [site.origin + name for name in NAMES]
    return site, addresses


def assert_each_is_itself(out, site, addresses):
    crawl = lagotto.open(out)
    assert sorted(path for path in site.paths if path in NAMES) == NAMES
    assert [crawl.page(url).title for url in addresses] == NAMES
    assert [crawl.why(url).path[-1].url for url in addresses] == addresses
    assert (crawl.status().pages, crawl.status().queued) == (crawl.count(status=200), 0)
    return crawl


@pytest.mark.parametrize("strategy", ["bfs", "backlinks"])
@pytest.mark.parametrize("window", [4, 1000])
def test_links_whose_hashes_clash_are_all_fetched(serve, out, monkeypatch, strategy, window):
    monkeypatch.setattr(frontier, "WINDOW", window)
    site, addresses = shop(serve, page(*NAMES))
    lagotto.crawl(site.url, out, delay=0, strategy=strategy, processes=1, max_pages=6)
    lagotto.resume(out, max_pages=None)
    crawl = assert_each_is_itself(out, site, addresses)
    for url in addresses:
        assert {(k.source, k.target) for k in crawl.links_to(url)} == {(site.url, url), (url, url)}


def test_seeds_and_redirects_whose_hashes_clash_are_all_fetched(serve, out):
    site, addresses = shop(serve, page(*(f"/to{n}" for n in range(6))))
    lagotto.crawl([site.url, *addresses[6:12]], out, delay=0, processes=1)
    lagotto.resume(out, addresses[12:])
    crawl = assert_each_is_itself(out, site, addresses)
    assert [crawl.page(f"{site.origin}/to{n}").url for n in range(6)] == addresses[:6]


def test_a_url_that_was_never_met_is_not_taken_for_another(serve, out):
    site, _ = shop(serve, page(*NAMES))
    crawl = lagotto.crawl(site.url, out, delay=0, processes=1)
    assert {crawl.why(f"{site.origin}/never{n}").state for n in range(40)} == {"unknown"}
