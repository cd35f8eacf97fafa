"""Redirects, followed hop by hop so that scope, robots.txt and the delay hold for each."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING
from urllib.parse import quote

from lagotto.core.records import Candidate, Request, Response
from lagotto.core.urls import host_of, normalise, url_id
from lagotto.engine.job import MAX_REDIRECTS, Job
from lagotto.store.states import State

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

_ASCII = bytes(range(0x21, 0x7F))
_CONDITIONS = ("if-none-match", "if-modified-since")


def is_redirect(response: Response) -> bool:
    return response.status in (301, 302, 303, 307, 308) and bool(response.header("location"))


def target_of(response: Response) -> str | None:
    """Where a redirect points. Its bytes are percent-encoded, with no guess at their charset."""
    location = response.header("location").strip(" \t").encode("latin-1", "replace")
    target = normalise(quote(location, _ASCII), response.request.url)
    return target if target and target.startswith(("http:", "https:", "ftp:", "file:")) else None


def _next_request(response: Response, target: str) -> Request:
    request = response.request
    headers = [(name, value) for name, value in request.headers if name.lower() not in _CONDITIONS]
    if request.method in ("GET", "HEAD") or response.status in (307, 308):
        return Request(target, headers, request.method, request.body, request.want)
    return Request(target, want=request.want)


class Redirects:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def follow(self, job: Job, response: Response) -> None:
        engine, target = self._engine, target_of(response)
        if target is None:
            response.error = "redirects to something that is not a web address"
        elif len(job.hops) >= MAX_REDIRECTS:
            response.error = f"more than {MAX_REDIRECTS} redirects in a row"
        elif job.candidate and any(e.redirected(job, response, target) for e in engine.extensions):
            return
        elif rule := self._refusal(job, target):
            response.error = f"redirect to {target} not followed ({rule})"
        else:
            job.hops.append(response)
            job.request = _next_request(response, target)
            if job.candidate is None or self._claim(job, engine.discovery.params.clean(target)):
                engine.traffic.submit(job)
            return
        engine.traffic.deliver(job, response)

    def _refusal(self, job: Job, target: str) -> str:
        discovery, candidate = self._engine.discovery, job.candidate
        if target.startswith("file:") and not job.request.url.startswith("file:"):
            return "local file: a server cannot name one"
        if candidate is None:
            # What --deny says about pages must not hide a robots.txt from us.
            return discovery.scope.barred(target) if job.obeys_robots else ""
        if candidate.purpose in ("seed", "example"):
            return discovery.scope.barred(target)
        most, host = self._engine.settings.max_per_host, self._engine.hosts.get(host_of(target))
        if most is not None and host.name != candidate.host and host.pages + host.taken >= most:
            return f"max-per-host: {most} pages from this host"
        return discovery.refusal(discovery.params.clean(target), candidate.purpose)

    def _claim(self, job: Job, url: str) -> bool:
        """Make `url` the job's own. If another job has it, the job ends as a mere alias."""
        engine, id, origin = self._engine, url_id(url), job.candidate
        assert origin
        if mine := next((c for c in (origin, *job.claimed) if c.id == id), None):
            job.claimed.append(mine)
            return True
        frontier = engine.frontier
        state, note = frontier.queue.states([id]).get(id, (None, None))
        if state == State.QUEUED:
            frontier.hold([id])
        if frontier.claim(id) is None:
            if state in (State.HELD, State.FETCHED, State.LISTING):
                engine.recorder.alias(job, id, url)
                return False
            if state is not None:
                engine.discovery.withdraw(state, note)
            engine.store.totals.queued += 1
        purpose = "page" if origin.purpose == "revisit" else origin.purpose
        landing: Candidate = dataclasses.replace(
            origin, id=id, url=url, host=host_of(url), purpose=purpose
        )
        # Written now, so that the totals and a resumed run agree that it is queued.
        frontier.queue.put([landing], State.HELD)
        job.claimed.append(landing)
        return True
