"""The fetched pages of a crawl."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from lagotto.api.base import CrawlBase
from lagotto.core.records import Document
from lagotto.store.folder import Folder, StoredPage


@dataclass(frozen=True)
class Page:
    """A fetched URL. Its text is read from the WARC when it is first asked for."""

    url: str
    status: int
    """The HTTP status, or 0 if there was no response."""
    content_type: str
    title: str
    fetched_at: datetime
    depth: int
    size: int
    relevance: float | None
    """From 0 to 1, or None if the crawl had nothing to find."""
    relevant: bool
    categories: list[str]
    truncated: bool
    noindex: bool
    error: str | None
    _stored: StoredPage = field(repr=False, compare=False)
    _folder: Folder = field(repr=False, compare=False)

    @cached_property
    def _document(self) -> Document:
        return self._folder.document(self.url, self._stored.fetch)

    @property
    def text(self) -> str:
        return self._document.text

    @property
    def parent(self) -> str | None:
        """The page that first linked to this one."""
        return self._folder.url(self._stored.parent)

    @property
    def duplicate_of(self) -> str | None:
        return self._folder.url(self._stored.fetch.duplicate_of)

    @property
    def redirected_from(self) -> list[str]:
        return self._folder.redirected_from(self._stored.fetch.url_id)


def page_of(folder: Folder, stored: StoredPage) -> Page:
    fetch = stored.fetch
    return Page(
        url=stored.url,
        status=fetch.status,
        content_type=fetch.content_type,
        title=fetch.title,
        fetched_at=datetime.fromtimestamp(fetch.fetched_at, UTC),
        depth=stored.depth,
        size=fetch.size,
        relevance=fetch.relevance,
        relevant=bool(fetch.relevant),
        categories=json.loads(fetch.categories),
        truncated=bool(fetch.truncated),
        noindex=bool(fetch.noindex),
        error=fetch.error or None,
        _stored=stored,
        _folder=folder,
    )


class Pages(CrawlBase):
    def pages(self, *, relevant: bool | None = None) -> Iterator[Page]:
        """The fetched pages, in fetch order."""
        where = "1" if relevant is None else "relevant" if relevant else "NOT relevant"
        return (page_of(self._folder, stored) for stored in self._folder.pages(where))

    def page(self, url: str) -> Page:
        """The page fetched from a URL, or from where it redirects to."""
        return page_of(self._folder, self._stored(url))
