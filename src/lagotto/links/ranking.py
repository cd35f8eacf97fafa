"""PageRank of a crawl's pages and hosts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lagotto.core.arguments import OneOrMore, listed, window
from lagotto.core.errors import LagottoError, UsageError
from lagotto.core.urls import host_of
from lagotto.store import graph
from lagotto.store.categories import category_paths, members
from lagotto.store.folder import Folder
from lagotto.store.pages import stored_page
from lagotto.text.taxonomy.tree import find_path

if TYPE_CHECKING:
    from lagotto.links.ranks import Ranks


@dataclass(frozen=True)
class RankedPage:
    url: str
    pagerank: float
    title: str


@dataclass(frozen=True)
class RankedHost:
    host: str
    pagerank: float
    """The sum over its pages."""
    pages: int


def _weights(urls: OneOrMore | Mapping[str, float]) -> dict[str, float]:
    if not isinstance(urls, Mapping):
        return dict.fromkeys(listed(urls), 1.0)
    for url, weight in urls.items():
        if not (isinstance(weight, int | float) and 0 < weight < 1e100):
            raise UsageError(f"The weight of {url} must be above 0, not {weight!r}.", "urls")
    return dict(urls)


def rank(
    folder: Folder,
    *,
    limit: int | None = None,
    offset: int = 0,
    damping: float = 0.85,
    tolerance: float = 1e-9,
    urls: OneOrMore | Mapping[str, float] = None,
    category: str | None = None,
    relevance: bool = False,
) -> list[RankedPage]:
    """The pages from the highest PageRank down. All of them sum to 1.

    The random jump goes to any page, or only to `urls`, or to the pages in `category`, or
    to each page in proportion to its `relevance`. `urls` may map each URL to a weight.
    """
    part = window(limit, offset)
    ranks = _ranks(folder, damping, tolerance, _weights(urls), category, relevance)
    ids, values = (array[ranks.order[part]].tolist() for array in (ranks.ids, ranks.values))
    names = graph.titles(folder, ids)
    return [
        RankedPage(names[url_id][0], value, names[url_id][1])
        for url_id, value in zip(ids, values, strict=True)
        if url_id in names
    ]


def rank_hosts(
    folder: Folder,
    *,
    limit: int | None = None,
    offset: int = 0,
    damping: float = 0.85,
    tolerance: float = 1e-9,
    urls: OneOrMore | Mapping[str, float] = None,
    category: str | None = None,
    relevance: bool = False,
) -> list[RankedHost]:
    """The hosts by the sum of their pages' PageRank. The arguments are those of `rank`."""
    import numpy as np

    part = window(limit, offset)
    ranks = _ranks(folder, damping, tolerance, _weights(urls), category, relevance)
    _, firsts, hosts, pages = np.unique_all(ranks.hosts)
    sums = np.bincount(hosts, ranks.values, len(firsts))
    return [
        RankedHost(host_of(url), float(sums[host]), int(pages[host]))
        for host in np.argsort(-sums, kind="stable")[part]
        if (url := folder.url(int(ranks.ids[firsts[host]]))) is not None
    ]


def _ranks(
    folder: Folder,
    damping: float,
    tolerance: float,
    urls: Mapping[str, float],
    category: str | None,
    relevance: bool,
) -> Ranks:
    from lagotto.links.ranks import Weighting, ranks_of

    if bool(urls) + bool(category) + relevance > 1:
        raise UsageError("Personalise by one thing only: URLs, a category, or relevance.")
    jumps: dict[int, float] = {}
    if urls:
        jumps = {_page_id(folder, url): weight for url, weight in urls.items()}
    elif category:
        path = find_path(category, category_paths(folder))
        jumps = dict.fromkeys(members(folder, path), 1.0)
        if not jumps:
            raise LagottoError(f"No page is in the category {path}.")
    elif relevance:
        jumps = graph.relevances(folder)
        if not jumps:
            raise LagottoError(
                "No page has any relevance. It comes from a crawl with --topic, --like, "
                "--categories or a target."
            )
    return ranks_of(folder, Weighting(damping, tolerance, tuple(sorted(jumps.items()))))


def _page_id(folder: Folder, url: str) -> int:
    fetch = stored_page(folder, url).fetch
    if not 200 <= fetch.status < 300:
        cause = fetch.error or f"HTTP {fetch.status}"
        raise LagottoError(f"{url} has no PageRank, since its fetch failed: {cause}.")
    return fetch.url_id
