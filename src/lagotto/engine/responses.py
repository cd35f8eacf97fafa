"""What a response means for its host and its job: a rest, a retry, a redirect or the end."""

from dataclasses import dataclass

from lagotto.core.records import Response
from lagotto.core.urls import origin_of
from lagotto.engine.hosts import Host, Hosts
from lagotto.engine.job import Job
from lagotto.engine.jobs import Jobs
from lagotto.engine.redirects import Redirects, is_redirect
from lagotto.engine.robots import RobotsCache
from lagotto.engine.state import RunState
from lagotto.policy.politeness import is_failure
from lagotto.store.totals import Totals

_FIRST_RETRY = 0.5
_HEADWAY = 65536
_GIVEN_UP_AFTER = 6
"""Requests in a row with no answer, after which an origin may be dead."""
_LONG_PAUSE = 60.0


@dataclass
class Responses:
    state: RunState
    totals: Totals
    hosts: Hosts
    jobs: Jobs
    robots: RobotsCache
    redirects: Redirects
    sequential: bool
    """Whether a page keeps its host's connection until it is recorded."""

    def take(self, response: Response) -> None:
        request, jobs = response.request, self.jobs
        job = request.ticket
        assert isinstance(job, Job) and job.holds is not None
        had = request.partial.size if request.partial else 0
        self.totals.count_work(bytes=response.size - had if response.size > had else response.size)
        request.ticket = request.partial = None
        jobs.in_flight -= 1
        self._set_pace(self.hosts.by_name[job.holds], response)
        again = job.retries > 0 and is_failure(response)
        redirected = job.follow and is_redirect(response)
        if again or redirected or job.candidate is None or not self.sequential:
            jobs.free_host(job)
        if response.refused:
            jobs.refuse(job, response.refused)
        elif redirected:
            self.redirects.follow(job, response)
        elif again:
            self._retry(job, response, had)
        else:
            jobs.deliver(job, response)

    def _retry(self, job: Job, response: Response, had: int) -> None:
        # A download that goes on from where it broke is getting somewhere.
        made_headway = had and response.size >= had + _HEADWAY
        if not made_headway:
            job.retries -= 1
        job.request.partial = response if response.truncated else None
        failures = max(1, self.state.settings.retries - job.retries)
        self.jobs.retry(job, _FIRST_RETRY * 2 ** min(6, failures - 1))

    def _set_pace(self, host: Host, response: Response) -> None:
        pace, now = self.hosts.pace(host), self.state.clock.now()
        pace.answered(response, now)
        pause = pace.paused_until - now
        if pause > 0:
            self.hosts.changed.add(host)
        if pause > _LONG_PAUSE:
            self.state.warn(f"{host.name} asks us to stay away for {pause:.0f} s.")
        if pace.unanswered == _GIVEN_UP_AFTER:
            self.robots.doubt(origin_of(response.request.url))
