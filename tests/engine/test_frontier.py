import pytest

import lagotto
from lagotto.engine import frontier
from tests.support.running import tree_site
from tests.support.server import page

LEAVES = [f"/leaf{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(120)]


@pytest.fixture(autouse=True)
def tiny_window(monkeypatch):
    monkeypatch.setattr(frontier, "WINDOW", 10)


def test_breadth_first_order_survives_a_window_that_spills(serve, out):
    site = serve(routes := tree_site(150))
    lagotto.crawl(site.url, out, delay=0, max_pages=60)
    assert lagotto.resume(out, max_pages=None).status().queued == 0
    assert site.paths == list(routes)


def test_every_page_of_several_hosts_is_fetched_once_depth_first(serve, out):
    sites = [serve(tree_site(63), address=f"127.0.0.{n}") for n in (1, 2, 3)]
    lagotto.crawl([site.url for site in sites], out, delay=0, strategy="dfs")
    assert [sorted(site.paths) for site in sites] == [sorted(tree_site(63))] * 3


class ChangesItsMind(lagotto.Strategy):
    """Likes the first leaves, until three pages in it comes to want the very last."""

    def __init__(self, brief, judge):
        self.visits = 0

    def observe(self, visit, sightings):
        self.visits += 1

    def score(self, candidates):
        wanted = LEAVES[-1] if self.visits >= 3 else "nothing"
        return [2.0 if c.url.endswith(wanted) else 1 / c.order for c in candidates]

    def stale(self, in_memory):
        return lagotto.Stale(everything=self.visits == 3)


def test_a_new_model_lifts_a_link_that_is_buried_on_disk(serve, out):
    site = serve({"/": page(*LEAVES), "*": lambda hit: hit.path})
    lagotto.crawl(site.url, out, delay=0, strategy=ChangesItsMind, max_pages=5)
    assert site.paths == ["/", *LEAVES[:2], LEAVES[-1], LEAVES[2]]
