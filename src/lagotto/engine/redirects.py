"""Redirects, followed hop by hop so that scope, robots.txt and the delay hold for each."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lagotto.core.records import Request, Response
from lagotto.core.refusals import Refusal
from lagotto.core.urls import host_of, normalise
from lagotto.engine.discovery import Discovery
from lagotto.engine.frontier import Frontier
from lagotto.engine.hooks import Hooks
from lagotto.engine.hosts import Hosts
from lagotto.engine.job import MAX_REDIRECTS, Job
from lagotto.engine.jobs import Jobs
from lagotto.engine.recorder import Recorder
from lagotto.store.states import State
from lagotto.store.writer import Writer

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


@dataclass
class Redirects:
    store: Writer
    hosts: Hosts
    frontier: Frontier
    discovery: Discovery
    jobs: Jobs
    recorder: Recorder
    extensions: Sequence[Hooks]

    def follow(self, job: Job, response: Response) -> None:
        target = target_of(response)
        if target is None:
            response.error = "redirects to something that is not a web address"
        elif len(job.hops) >= MAX_REDIRECTS:
            response.error = f"more than {MAX_REDIRECTS} redirects in a row"
        elif job.candidate and any(e.redirected(job, response, target) for e in self.extensions):
            return
        elif rule := self._refusal(job, target):
            response.error = Refusal.REDIRECT.message(target, rule)
        else:
            job.hops.append(response)
            job.request = _next_request(response, target)
            if job.candidate is None or self._claim(job, self._own_form(job, target)):
                self.jobs.submit(job)
            return
        self.jobs.deliver(job, response)

    def _refusal(self, job: Job, target: str) -> str:
        discovery, candidate = self.discovery, job.candidate
        if target.startswith("file:") and not job.request.url.startswith("file:"):
            return Refusal.LOCAL_FILE.message("a server cannot name one")
        if candidate is None:
            # What --deny says about pages must not hide a robots.txt from us.
            return discovery.scope.barred(target) if job.obeys_robots else ""
        if candidate.purpose in ("seed", "example"):
            return discovery.scope.barred(target)
        host = self.hosts.get(host_of(target))
        full = self.hosts.refusal(host) if host.name != candidate.host else ""
        return full or discovery.refusal(discovery.params.clean(target), candidate.purpose)

    def _own_form(self, job: Job, target: str) -> str:
        """The target as it is recorded. A token stays if dropping it could make two pages one."""
        params = self.discovery.params
        bare, whole = params.clean(target), params.with_tokens(target)
        assert job.candidate
        sources = [candidate.url for candidate in (job.candidate, *job.claimed)]
        if whole == bare or bare in sources:
            return bare
        passed_on = set(params.split(whole)[1]) & set(params.split(sources[-1])[1])
        return whole if passed_on or self.store.url(self.store.id_of(bare)) else bare

    def _claim(self, job: Job, url: str) -> bool:
        """Make `url` the job's own. If another job has it, the job ends as a mere alias."""
        frontier, id, origin = self.frontier, self.store.id_of(url), job.candidate
        assert origin
        if mine := next((c for c in (origin, *job.claimed) if c.id == id), None):
            job.claimed.append(mine)
            return True
        state, note = frontier.queue.state(id)
        if state == State.QUEUED:
            frontier.hold([id])
        if frontier.claim(id) is None and state in (State.HELD, State.FETCHED, State.LISTING):
            self.recorder.alias(job, id, url)
            self.jobs.drop(job)
            return False
        purpose = "page" if job.replaces else origin.purpose
        landing = dataclasses.replace(origin, id=id, url=url, host=host_of(url), purpose=purpose)
        # Written now, so that the totals and a resumed run agree that it is queued.
        frontier.queue.withdraw(state, note)
        frontier.queue.add([landing], State.HELD)
        job.claimed.append(landing)
        return True
