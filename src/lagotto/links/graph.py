"""The links into and out of a page, and the graph between pages."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from lagotto.core.arguments import window
from lagotto.core.errors import UsageError
from lagotto.store import graph
from lagotto.store.folder import Folder
from lagotto.store.pages import answered, known_url, stored_page

LARGEST_GRAPH = 2000


@dataclass(frozen=True)
class PageLink:
    source: str
    target: str
    anchor: str
    kind: str
    """Where the page holds it: href, src, srcset, cite, refresh or text."""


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


def links_from(folder: Folder, url: str) -> list[PageLink]:
    """Every link on a fetched page."""
    page = stored_page(folder, url)
    links = folder.links(page.fetch.seq)
    return [PageLink(page.url, link.url, link.anchor, link.kind) for link in links]


def links_to(
    folder: Folder, url: str, *, limit: int | None = None, offset: int = 0
) -> list[PageLink]:
    """The links that lead to a URL, fetched or not, also by way of redirects."""
    landing = folder.resolve(folder.id_of(known_url(folder, url)))
    found = graph.links_to(folder, {landing, *folder.ids_of(folder.redirected_from(landing))})
    part = window(limit, offset)
    shown = islice(found, part.start, part.stop)
    return [PageLink(source, link.url, link.anchor, link.kind) for source, _, link in shown]


def link_graph(folder: Folder, urls: Iterable[str] | None = None) -> LinkGraph:
    """The links among some fetched pages: by default among all, if the crawl is small."""
    if urls is None:
        pages = list(islice(answered(folder), LARGEST_GRAPH + 1))
    else:
        pages = [stored_page(folder, url) for url in islice(urls, LARGEST_GRAPH + 1)]
    if len(pages) > LARGEST_GRAPH:
        raise UsageError(
            f"A matrix holds at most {LARGEST_GRAPH:,} pages. For more, export GraphML."
        )
    names = {page.fetch.url_id: page.url for page in pages}
    position = {id: number for number, id in enumerate(names)}
    edges = graph.edges_among(folder, position.keys())
    return LinkGraph(list(names.values()), [(position[a], position[b]) for a, b, _ in edges])
