"""The links into and out of a page, the graph between pages, and the links that are dead."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from lagotto.api.analysing import window
from lagotto.api.base import CrawlBase
from lagotto.core.errors import UsageError
from lagotto.core.units import count_of
from lagotto.core.urls import url_id
from lagotto.engine.plan import make_plan
from lagotto.store import graph
from lagotto.store.states import State

log = logging.getLogger("lagotto")
LARGEST_GRAPH = 2000
_NOT_FOLLOWED = "error LIKE 'redirect to %'"
_DEAD = f"""SELECT url_id, url, status, CASE WHEN error != '' THEN error ELSE dud END FROM pages
    WHERE (status NOT BETWEEN 200 AND 299 AND NOT {_NOT_FOLLOWED}) OR dud = 'soft 404'
    UNION ALL SELECT id, url, 0, note FROM urls
    WHERE state = {State.PARKED} OR (state = {State.LISTING} AND note IS NOT NULL)"""
_UNTRIED = f"""SELECT url_id, url FROM pages WHERE {_NOT_FOLLOWED}
    UNION ALL SELECT id, url FROM urls WHERE state IN ({State.REFUSED}, {State.PASSED})
    AND (note LIKE 'scope:%' OR note LIKE 'allow:%' OR note LIKE 'link only:%')"""


@dataclass(frozen=True)
class PageLink:
    source: str
    target: str
    anchor: str
    kind: str
    """Where the page holds it: href, src, srcset, cite, refresh or text."""


@dataclass(frozen=True)
class BrokenLink:
    url: str
    status: int
    """0 if there was no response."""
    error: str
    links: list[PageLink]
    """The links that lead to it."""


@dataclass(frozen=True)
class LinkGraph:
    urls: list[str]
    edges: list[tuple[int, int]]
    """The source and target of each link, as positions in `urls`."""

    def matrix(self) -> list[list[int]]:
        """The connectivity matrix: row i has a 1 in column j if page i links to page j."""
        rows = [[0] * len(self.urls) for _ in self.urls]
        for source, target in self.edges:
            rows[source][target] = 1
        return rows


class Linking(CrawlBase):
    def links_from(self, url: str) -> list[PageLink]:
        """Every link on a fetched page."""
        page = self._stored(url)
        links = self._folder.links(page.fetch.seq)
        return [PageLink(page.url, link.url, link.anchor, link.kind) for link in links]

    def links_to(self, url: str, *, limit: int | None = None, offset: int = 0) -> list[PageLink]:
        """The links that lead to a URL, fetched or not, also by way of redirects."""
        folder = self._folder
        landing = folder.resolve(url_id(self._url(url)))
        found = graph.links_to(folder, {landing, *map(url_id, folder.redirected_from(landing))})
        part = window(limit, offset)
        shown = islice(found, part.start, part.stop)
        return [PageLink(source, link.url, link.anchor, link.kind) for source, _, link in shown]

    def link_graph(self, urls: Iterable[str] | None = None) -> LinkGraph:
        """The links among some fetched pages: by default among all, if the crawl is small."""
        if urls is None:
            pages = list(
                islice(self._folder.pages("status BETWEEN 200 AND 299"), LARGEST_GRAPH + 1)
            )
        else:
            pages = [self._stored(url) for url in islice(urls, LARGEST_GRAPH + 1)]
        if len(pages) > LARGEST_GRAPH:
            raise UsageError(
                f"A matrix holds at most {LARGEST_GRAPH:,} pages. For more, export GraphML."
            )
        names = {page.fetch.url_id: page.url for page in pages}
        position = {id: number for number, id in enumerate(names)}
        edges = graph.edges_among(self._folder, position.keys())
        return LinkGraph(list(names.values()), [(position[a], position[b]) for a, b, _ in edges])

    def broken_links(self, *, check_external: bool = False, **settings: object) -> list[BrokenLink]:
        """Each dead URL that a page links to.

        `check_external` also asks, politely, for the URLs that lay outside the scope and for
        images and other files that were only noted. `settings` replace the crawl's for that.
        """
        folder = self._folder
        dead = {id: (url, status, error) for id, url, status, error in folder.db.execute(_DEAD)}
        if check_external:
            dead |= self._check_untried(settings)
        else:
            folder.settings().updated(settings)  # A misspelt argument is not passed over.
        ends = {id: end for id, end in graph.landings(folder).items() if end in dead}
        holders: defaultdict[int, list[PageLink]] = defaultdict(list)
        for source, id, link in graph.links_to(folder, dead.keys() | ends.keys()):
            holders[ends.get(id, id)].append(PageLink(source, link.url, link.anchor, link.kind))
        broken = [BrokenLink(*dead[id], links) for id, links in holders.items()]
        return sorted(broken, key=lambda link: link.url)

    def _check_untried(self, changes: dict[str, object]) -> dict[int, tuple[str, int, str]]:
        from lagotto.engine.recorder import error_of
        from lagotto.links.probing import probe

        settings = make_plan((), changes, self._folder.settings()).settings
        untried = {url: id for id, url in self._folder.db.execute(_UNTRIED)}
        dead, unchecked = {}, Counter[str]()
        for url, response in probe(untried, settings, self.seeds).items():
            unreachable = response.refused.startswith("unreachable")
            if response.refused and not unreachable:
                unchecked[response.refused.partition(":")[0]] += 1
            elif response.status in (401, 429, 999):
                unchecked[f"HTTP {response.status}"] += 1
            elif response.error.startswith("redirect to ") and "unreachable" not in response.error:
                unchecked["redirect not followed"] += 1
            elif not 200 <= response.status < 300:
                dead[untried[url]] = (url, response.status, error_of(response))
        for reason, number in unchecked.items():
            log.warning("%s could not be checked (%s).", count_of(number, "link"), reason)
        return dead
