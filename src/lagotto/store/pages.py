"""The fetched pages of a crawl."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Literal, Unpack, get_args

from lagotto.api.base import CrawlBase
from lagotto.core.errors import UsageError, unknown
from lagotto.engine.plan import check_selector
from lagotto.store.filters import Filters, Selection, select
from lagotto.store.folder import StoredPage
from lagotto.store.page import Page, page_of, selectors_of

Order = Literal["fetched", "newest", "relevance", "uncertain"]
_ORDERS = {
    "fetched": "fetches.seq",
    "newest": "fetches.seq DESC",
    "relevance": "relevance DESC, fetches.seq",
}
_OPEN_TO_DOUBT = """relevance IS NOT NULL AND status BETWEEN 200 AND 299 AND duplicate_of IS NULL
    AND url_id NOT IN (SELECT url_id FROM labels)"""
_CHUNK = 200


class Pages(CrawlBase):
    def pages(
        self,
        *,
        order: Order = "fetched",
        limit: int | None = None,
        offset: int = 0,
        fields: Mapping[str, str] | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[Page]:
        """The fetched pages, streamed.

        `uncertain` gives the pages that have no label, the judge's least certain first.
        `fields` adds names and CSS selectors to those that the crawl was given.
        """
        if order not in get_args(Order):
            raise unknown("order", order, get_args(Order), "order")
        if offset < 0 or (limit or 0) < 0:
            raise UsageError("limit and offset cannot be negative.")
        for selector in (fields or {}).values():
            check_selector("field", selector)
        selectors = selectors_of(self._folder.settings().field) | dict(fields or {})
        chosen = select(self._folder, filters)
        if order == "uncertain":
            chosen.require(_OPEN_TO_DOUBT)
        if chosen.tests:
            stored, start = self._ordered(chosen, order, None, 0), offset
        else:
            stored, start = self._ordered(chosen, order, limit, offset), 0
        pages = filter(chosen.passes, (page_of(self._folder, one, selectors) for one in stored))
        return islice(pages, start, None if limit is None else start + limit)

    def count(self, **filters: Unpack[Filters]) -> int:
        """How many pages `pages` would give."""
        chosen = select(self._folder, filters)
        if chosen.tests:
            return sum(1 for _ in self.pages(**filters))
        tally = self._folder.tally()
        if (known := {"1": tally.pages, "(relevant)": tally.finds}.get(chosen.where)) is not None:
            return known
        query = f"SELECT count(*) FROM pages AS fetches WHERE {chosen.where}"
        return int(self._folder.value(query, *chosen.parameters))

    def page(self, url: str) -> Page:
        """The page fetched from a URL, or from where it redirects to."""
        return page_of(self._folder, self._stored(url))

    def _ordered(
        self, chosen: Selection, order: Order, limit: int | None, offset: int
    ) -> Iterator[StoredPage]:
        folder = self._folder
        if order == "fetched" and not offset:
            yield from folder.pages(chosen.where, chosen.parameters)
            return
        if order == "uncertain":
            end = None if limit is None else offset + limit
            numbers = self._nearest_threshold(chosen, end)[offset:]
        else:
            query = f"""SELECT seq FROM pages AS fetches WHERE {chosen.where}
                        ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?"""
            window = (-1 if limit is None else limit, offset)
            numbers = [seq for (seq,) in folder.db.execute(query, (*chosen.parameters, *window))]
        for start in range(0, len(numbers), _CHUNK):
            wanted = numbers[start : start + _CHUNK]
            found = folder.select("fetches.seq IN (SELECT value FROM json_each(?))", [str(wanted)])
            by_number = {page.fetch.seq: page for page in found}
            yield from (by_number[seq] for seq in wanted if seq in by_number)

    def _nearest_threshold(self, chosen: Selection, most: int | None) -> list[int]:
        """The index is walked both ways from the threshold, so nothing has to be sorted."""
        threshold = float(self._folder.settings().min_relevance)
        sides = (
            self._folder.db.execute(
                f"""SELECT abs(relevance - ?), seq FROM pages AS fetches
                    WHERE relevance {side} ? AND {chosen.where} ORDER BY {outward} LIMIT ?""",
                (threshold, threshold, *chosen.parameters, -1 if most is None else most),
            ).fetchall()
            for side, outward in ((">=", "relevance, seq DESC"), ("<", "relevance DESC, seq"))
        )
        return [seq for _, seq in islice(heapq.merge(*sides, key=lambda row: row[0]), most)]
