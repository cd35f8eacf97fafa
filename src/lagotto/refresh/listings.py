"""Reading sitemaps and feeds again, for their dates and their new pages."""

from functools import partial

from lagotto.core.records import Request, Response, Verdict, Visit
from lagotto.engine.loop import Engine
from lagotto.engine.reading import ResponseReader
from lagotto.refresh.revisits import conditions
from lagotto.store import claims, records


class Listings:
    def __init__(self, engine: Engine, round: int) -> None:
        self._engine, self._store, self._round = engine, engine.store, round
        self._read = ResponseReader(engine.settings, engine.strategy.detail)
        self.pending = 0

    def start(self, most: int) -> None:
        if self._engine.settings.sitemaps == "never":
            return
        for id, url, *validators in claims.longest_unread(self._store, most):
            self.pending += 1
            request = Request(url, conditions(*validators))
            self._engine.jobs.side_request(request, partial(self._answered, id, validators))

    def _answered(self, id: int, validators: list[str], response: Response) -> None:
        self.pending -= 1
        if 200 <= response.status < 300 and not response.error:
            validators = [response.header("etag"), response.header("last-modified")]
            self._follow(id, response)
        claims.record_reread(self._store, id, self._round, validators)
        records.discard_spool(response.spool)

    def _follow(self, id: int, response: Response) -> None:
        reading, row = self._read(response), self._engine.store.url_row(id)
        if row and (document := reading.document).listing:
            claims.record_claims(self._store, id, document, reading.ids)
            visit = Visit(row.candidate(), id, row.url, response.status, document, Verdict())
            self._engine.discovery.follow(visit, document.links, reading.ids)
