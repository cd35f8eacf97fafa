"""Recording responses that another tool fetched, as if the engine had."""

import dataclasses
from collections.abc import Iterable

from lagotto.core.records import Candidate, Link, Response
from lagotto.core.urls import host_of, origin_of, path_of
from lagotto.engine.extension import Extension
from lagotto.engine.job import Job
from lagotto.engine.loop import Engine
from lagotto.engine.reading import ResponseReader
from lagotto.engine.redirects import is_redirect, target_of
from lagotto.store import records
from lagotto.store.states import State


class Importer(Extension):
    """Links to what the archive lacks are queued, so that `resume` can go on from it.

    Each commit says how many responses it has, and an import that is run again passes over those.
    """

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._store = engine.store
        self._read = ResponseReader(engine.settings, detail=False)
        self._landings = {origin_of(url): url for url in self._store.meta.landings}
        self._progress = self._store.meta.importing
        engine.extensions.append(self)

    def take(self, responses: Iterable[Response]) -> None:
        assert self._progress
        for number, response in enumerate(responses, 1):
            if number > self._progress["done"]:
                url = self.engine.discovery.params.with_tokens(response.request.url)
                if path_of(url) != "/robots.txt" and response.status not in (206, 304):
                    self._record(url, response)
                self._progress["done"] = number
                self.engine.checkpoints.tick()
            records.discard_spool(response.spool)
        self._progress = None
        self._store.meta.ended = "imported"
        self.engine.checkpoints.commit(models=True)

    def before_commit(self) -> None:
        # They draw the scope. As seeds, a stranger's archive could open private addresses.
        self._store.meta.landings = list(self._landings.values())
        self._store.meta.importing = self._progress

    def _record(self, url: str, response: Response) -> None:
        engine = self.engine
        if origin_of(url) not in self._landings:
            self._landings[origin_of(url)] = url
            engine.discovery.scope.widen(url)
        earlier = self._store.select("fetches.url_id = ?", [self._store.id_of(url)])
        held = earlier[0].fetch if earlier else None
        outdated = held and 200 <= held.status < 300 and response.fetched_at < held.fetched_at
        if held and (response.status >= 300 or outdated):
            # An older version, or a later failure: the archive keeps it, and readers do not see it.
            self._store.warc.append(records.exchange(response))
            return
        candidate = self._claim(url)
        if held:
            engine.recorder.uncount(candidate.host, held)
        target = is_redirect(response) and target_of(response)
        if target and (target := engine.discovery.params.with_tokens(target)) != url:
            self._store.warc.append(records.exchange(response))
            engine.frontier.settle(candidate, State.REDIRECTED, redirect=self._store.id_of(target))
            engine.discovery.announce([Link(target)], candidate.parent, max(0, candidate.depth - 1))
        else:
            engine.record(Job(response.request, candidate), response, self._read(response))

    def _claim(self, url: str) -> Candidate:
        """The URL's candidate, taken from the frontier if a link has put it there."""
        engine, id = self.engine, self._store.id_of(url)
        row = self._store.url_row(id)
        if row and row.state == State.QUEUED:
            engine.frontier.hold([id])
        if (candidate := engine.frontier.claim(id)) is None:
            candidate = row.candidate() if row else Candidate(id, url, host_of(url))
            if row:
                self._store.queue.withdraw(row.state, row.note)
            self._store.queue.add([candidate], State.HELD, fetch=row.fetch if row else None)
        engine.discovery.mark_seen([candidate])
        return dataclasses.replace(candidate, purpose="page")
