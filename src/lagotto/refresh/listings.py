"""Reading sitemaps and feeds again, for their dates and their new pages."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lagotto.core.records import Request, Response, Verdict, Visit
from lagotto.engine.reading import Reader
from lagotto.refresh.revisits import conditions
from lagotto.store import records
from lagotto.store.claims import record_claims
from lagotto.store.states import State

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

_LONGEST_UNREAD = f"""
    SELECT id, url, coalesce(etag, ''), coalesce(last_modified, '')
    FROM urls LEFT JOIN rereads ON url_id = id WHERE state = {State.LISTING}
    ORDER BY round NULLS FIRST, found LIMIT ?"""


class Listings:
    def __init__(self, engine: Engine, round: int) -> None:
        self._engine, self._db, self._round = engine, engine.store.db, round
        self._read = Reader(engine.settings, engine.strategy.detail)
        self.pending = 0

    def start(self, most: int) -> None:
        if self._engine.settings.sitemaps == "never":
            return
        for id, url, *validators in self._db.execute(_LONGEST_UNREAD, (most,)).fetchall():
            self.pending += 1
            request = Request(url, conditions(*validators))
            self._engine.traffic.errand(request, partial(self._answered, id, validators))

    def _answered(self, id: int, validators: list[str], response: Response) -> None:
        self.pending -= 1
        if 200 <= response.status < 300 and not response.error:
            validators = [response.header("etag"), response.header("last-modified")]
            self._follow(id, response)
        self._db.execute("REPLACE INTO rereads VALUES (?, ?, ?, ?)", (id, self._round, *validators))
        records.discard_spool(response.spool)

    def _follow(self, id: int, response: Response) -> None:
        reading, row = self._read(response), self._engine.store.url_row(id)
        if row and (document := reading.document).listing:
            record_claims(self._db, id, document, reading.ids)
            visit = Visit(row.candidate(), id, row.url, response.status, document, Verdict())
            self._engine.discovery.follow(visit, document.links, reading.ids)
