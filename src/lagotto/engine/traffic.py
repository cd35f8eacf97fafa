"""Sending requests when manners allow, and seeing each through retries and redirects."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING

from lagotto.core.records import Candidate, Request, Response
from lagotto.core.urls import host_of, origin_of
from lagotto.engine.hosts import PINNED, Host
from lagotto.engine.job import Job
from lagotto.engine.redirects import Redirects, is_redirect
from lagotto.engine.robots import Gate
from lagotto.policy.politeness import is_failure
from lagotto.store import records
from lagotto.store.states import State

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

_STEPS = 2000
"""The most candidates looked at in one turn, so that refusing a million cannot stall the loop."""
_FIRST_RETRY = 0.5
_HEADWAY = 65536
_GIVEN_UP_AFTER = 6
"""Requests in a row with no answer, after which an origin may be dead."""
_LONG_PAUSE = 60.0


class Traffic:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hosts = engine.hosts
        self.gate = Gate(engine)
        self._redirects = Redirects(engine)
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._ticket = count()
        self.in_flight = 0
        self.examples = 0
        """Example pages under way, which the judge must see before anything else."""
        self.more_to_do = False
        """Whether the last turn stopped short, with no need to wait."""

    def submit(self, job: Job) -> None:
        """Have a job's request sent as soon as its host allows."""
        self._hosts.hurry(self._hosts.get(host_of(job.request.url)), job)

    def errand(
        self, request: Request, done: Callable[[Response], None], follow: bool = True
    ) -> None:
        """Fetch something politely, without recording it. The caller minds the scope."""
        job = Job(request, done=done, follow=follow, retries=self._engine.settings.retries)
        if rule := self._engine.discovery.scope.barred(request.url):
            self.later(0, lambda: self.refuse(job, rule))
        else:
            self.submit(job)

    def retry(self, job: Job, after: float = 0.0) -> None:
        """Send a job's request again."""
        self.free_host(job)
        self.later(after, lambda: self.submit(job))

    def later(self, seconds: float, action: Callable[[], None]) -> None:
        due = self._engine.clock.now() + seconds
        heapq.heappush(self._timers, (due, next(self._ticket), action))

    def next_wake(self) -> float:
        return min(self._timers[0][0] if self._timers else math.inf, self._hosts.next_wake())

    def idle(self) -> bool:
        """Whether nothing is under way and no host has anything to come."""
        return not (
            self.in_flight or self._timers or self._hosts.peek() or self._hosts.any_waiting()
        )

    def dispatch(self, frontier_open: bool) -> None:
        """Begin as many requests as the connections, the manners and the budget allow."""
        engine, hosts = self._engine, self._hosts
        while self._timers and self._timers[0][0] <= engine.clock.now():
            heapq.heappop(self._timers)[2]()
        self.more_to_do, promise = False, None
        for _ in range(_STEPS):
            if not self._has_connection() or (host := hosts.peek()) is None:
                return
            if host.urgent:
                self._send(host, host.urgent.pop(0))
                continue
            score = host.listed
            if not frontier_open or not engine.limits.has_room():
                return
            if self.examples and score < 8 * PINNED:
                return
            if engine.strategy.sequential and -PINNED < score < PINNED:
                promise = hosts.best_promise() if promise is None else promise
                if promise > score and engine.strategy.worth_waiting(
                    promise, score, self.in_flight
                ):
                    return
            if (candidate := engine.frontier.pop(host)) and (job := self._begin(host, candidate)):
                self._send(host, job)
                if promise is not None:
                    promise = max(promise, hosts.promise(host))
        self.more_to_do = True

    def _has_connection(self) -> bool:
        most = self._engine.settings.concurrency
        if self.in_flight < most:
            return True
        return self.in_flight < min(4 * most, most + self._engine.network.stalled())

    def _begin(self, host: Host, candidate: Candidate) -> Job | None:
        """The job for a candidate, unless a rule has turned against it since it was queued."""
        engine, purpose = self._engine, candidate.purpose
        engine.discovery.mark_seen([candidate.id])
        rule, most = engine.discovery.refusal(candidate.url, purpose), engine.settings.max_per_host
        if not rule and most is not None and host.pages + host.taken >= most:
            if host.taken:
                # What is under way may yet come to nothing, and leave room.
                host.blocked += 1
                engine.frontier.put_back(candidate)
                self.later(0.05, lambda: self._unblock(host))
                return None
            rule = f"max-per-host: {most} pages from this host"
        if rule:
            engine.frontier.settle(candidate, State.REFUSED, rule)
            return None
        request = Request(candidate.url, want="target" if purpose == "target" else "page")
        job = Job(request, candidate, retries=engine.settings.retries, counted=purpose != "listing")
        if job.counted:
            engine.limits.take()
            host.taken += 1
        self.examples += purpose == "example"
        return job

    def _unblock(self, host: Host) -> None:
        host.blocked -= 1
        self._hosts.offer(host)

    def _send(self, host: Host, job: Job) -> None:
        if not self.gate.admits(job):
            return
        self._hosts.occupy(host, job.candidate)
        job.holds, job.request.ticket = host.name, job
        job.tries += 1
        self.in_flight += 1
        self._engine.network.start(job.request)

    def answered(self, response: Response) -> None:
        job, engine = response.request.ticket, self._engine
        assert isinstance(job, Job) and job.holds is not None
        had = response.request.partial.size if response.request.partial else 0
        gained = response.size - had if response.size > had else response.size
        engine.store.totals.bytes += gained
        response.request.ticket = response.request.partial = None
        self.in_flight -= 1
        host = self._hosts.by_name[job.holds]
        self._note(host, response)
        again = job.retries > 0 and is_failure(response)
        redirected = job.follow and is_redirect(response)
        if again or redirected or job.candidate is None or not engine.strategy.sequential:
            self.free_host(job)
        if response.refused:
            self.refuse(job, response.refused)
        elif redirected:
            self._redirects.follow(job, response)
        elif again:
            # A download that goes on from where it broke is getting somewhere.
            job.retries -= not (had and response.size >= had + _HEADWAY)
            job.request.partial = response if response.truncated else None
            failures = max(1, engine.settings.retries - job.retries)
            self.retry(job, _FIRST_RETRY * 2 ** min(6, failures - 1))
        else:
            self.deliver(job, response)

    def _note(self, host: Host, response: Response) -> None:
        """Let a response set the host's pace."""
        pace, now = self._hosts.pace(host), self._engine.clock.now()
        pace.answered(response, now)
        if pace.paused_until > now:
            self._hosts.changed.add(host)
            if (pause := pace.paused_until - now) > _LONG_PAUSE:
                self._engine.warn(f"{host.name} asks us to stay away for {pause:.0f} s.")
        if pace.unanswered == _GIVEN_UP_AFTER:
            self.gate.doubt(origin_of(response.request.url))

    def deliver(self, job: Job, response: Response) -> None:
        """Hand on a job's last response."""
        if job.done:
            job.done(response)
        else:
            self._engine.read(job, response)

    def refuse(self, job: Job, rule: str, state: State = State.REFUSED) -> None:
        """End a job whose next request may not be sent."""
        if job.hops:
            last = job.hops.pop()
            last.error = f"redirect to {job.request.url} not followed ({rule})"
            job.request = last.request
            if job.candidate:
                self._unclaim(job, rule, state)
            self.deliver(job, last)
        elif job.candidate and job.candidate.purpose != "revisit":
            self._engine.frontier.settle(job.candidate, state, rule)
            self.drop(job)
        else:
            self.deliver(job, Response(job.request, error=rule, refused=rule))

    def _unclaim(self, job: Job, rule: str, state: State) -> None:
        unreached = job.claimed.pop()
        if unreached is not job.candidate and unreached not in job.claimed:
            self._engine.frontier.settle(unreached, state, rule)

    def put_back(self, job: Job) -> None:
        """Return a job for which nothing was sent to the frontier."""
        assert job.candidate
        self.drop(job)
        self._engine.frontier.put_back(job.candidate)

    def free_host(self, job: Job) -> None:
        if job.holds is not None:
            self._hosts.release(self._hosts.by_name[job.holds])
            job.holds = None

    def drop(self, job: Job, response: Response | None = None) -> None:
        """Give back all that a job holds. Every candidate's job ends here."""
        assert job.candidate
        self.free_host(job)
        if job.counted:
            job.counted = False
            self._engine.limits.give_back()
            self._hosts.get(job.candidate.host).taken -= 1
        self.examples -= job.candidate.purpose == "example"
        if response:
            records.discard_spool(response.spool)
