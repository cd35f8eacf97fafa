"""What a response means for its host and its job: a rest, a retry, a redirect or the end."""

from dataclasses import dataclass

from lagotto.core.records import Response
from lagotto.core.urls import origin_of
from lagotto.engine.hosts import Host, Hosts
from lagotto.engine.job import Job
from lagotto.engine.jobs import Jobs
from lagotto.engine.outages import Outages
from lagotto.engine.redirects import Redirects, is_redirect
from lagotto.engine.robots import RobotsCache
from lagotto.engine.state import RunState
from lagotto.policy.politeness import is_failure, is_unanswered
from lagotto.store.totals import Totals

_FIRST_RETRY = 0.5
_HEADWAY = 65536
_SUSPECT_AFTER = 3
_GIVEN_UP_AFTER = 6
"""Requests in a row with no answer, after which even a crawl with no patience checks the host."""
_LONG_PAUSE = 60.0


@dataclass
class Responses:
    state: RunState
    totals: Totals
    hosts: Hosts
    jobs: Jobs
    robots: RobotsCache
    outages: Outages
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
        host = self.hosts.by_name[job.holds]
        self._set_pace(host, response)
        self.outages.observe(host, job, response)
        job.failed = is_failure(response) or is_unanswered(response)
        if job.failed and self._suspects_outage(host, job, response, had):
            return
        spent = job.last_tries and not _made_headway(response, had)
        again = job.retries > 0 and is_failure(response) and not spent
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

    def _suspects_outage(self, host: Host, job: Job, response: Response, had: int) -> bool:
        """Keep a job's last try until its host is known to be up. True takes the job over."""
        url, outages = response.request.url, self.outages
        if not outages.patience:
            silent = self.hosts.pace(host).unanswered == _GIVEN_UP_AFTER
            if silent and job.obeys_robots and url.startswith("http"):
                outages.inquire(host, [f"{origin_of(url)}/robots.txt"])
            return False
        if is_failure(response) and job.retries > (0 if _made_headway(response, had) else 1):
            # With many jobs in line, it would be long before any came to its last try.
            suspect = job.obeys_robots and self.hosts.pace(host).failures >= _SUSPECT_AFTER
            if suspect and (witnesses := self.robots.witnesses(url)):
                outages.inquire(host, witnesses)
            return False
        if not outages.may_hold(host, job, response):
            return False
        if not (witnesses := self.robots.witnesses(url)):
            return False
        # What is left serves only a download that gets further with each try.
        job.retries = min(job.retries, 1)
        job.request.partial = response if response.truncated else None
        outages.inquire(host, witnesses, job)
        return True

    def _retry(self, job: Job, response: Response, had: int) -> None:
        if not _made_headway(response, had):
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
        elif pause <= 0 and response.status and not is_failure(response):
            self.outages.over(host.name)


def _made_headway(response: Response, had: int) -> bool:
    """A download that goes on from where it broke is getting somewhere."""
    return had > 0 and response.size >= had + _HEADWAY
