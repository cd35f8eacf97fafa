"""The life of a URL: frontier, fetch, read, judge, record, follow its links, commit."""

import gc
import logging
import math
import queue
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from lagotto.core.protocols import Clock, Judge, Network, Strategy
from lagotto.core.records import Response
from lagotto.core.settings import Settings
from lagotto.engine.checkpoints import INTERVAL, Checkpoints
from lagotto.engine.commands import Commands
from lagotto.engine.corrections import Corrections
from lagotto.engine.discovery import Discovery
from lagotto.engine.extension import Extension
from lagotto.engine.frontier import Frontier
from lagotto.engine.hosts import Hosts
from lagotto.engine.job import Job
from lagotto.engine.limits import Limits
from lagotto.engine.pool import Readers
from lagotto.engine.reading import ALLOCATIONS_PER_COLLECTION, Reading
from lagotto.engine.recorder import Recorder
from lagotto.engine.traffic import Traffic
from lagotto.store.meta import Ending
from lagotto.store.writer import Writer

log = logging.getLogger("lagotto")
_LONGEST_POLL = 0.1
_GRACE = 2.0
"""How long a stop waits for the requests that are out, so that they need not be repeated."""


class Example(NamedTuple):
    wanted: bool
    category: str = ""


class SystemClock(Clock):
    def now(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        return time.time()


class Engine:
    """One thread drives it all. Other threads may call only `stop` and `call_soon`."""

    def __init__(
        self,
        settings: Settings,
        store: Writer,
        network: Network,
        strategy: Strategy,
        judge: Judge | None = None,
        clock: Clock | None = None,
        backlog: bool = True,
    ) -> None:
        self.store, self.network, self.strategy, self.judge = store, network, strategy, judge
        self.clock = clock or SystemClock()
        self.started_at = self.clock.wall()
        self.extensions: list[Extension] = []
        self.examples: dict[str, list[Example]] = {}
        self.running = self.paused = False
        self._ending: Ending | None = None
        self._stopping: tuple[Ending, float] | None = None
        self._began = self.clock.now()
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._warned: set[str] = set()

        self.limits = Limits(settings, store.totals)
        self.hosts = Hosts(settings, self.clock, self._idle_for())
        self.frontier = Frontier(store, self.hosts, strategy, backlog)
        self.discovery = Discovery(settings, store, self.frontier, self.hosts, strategy)
        self.readers = Readers(settings, strategy.detail, network.wake)
        self.traffic = Traffic(self)
        self.recorder = Recorder(self)
        self.corrections = Corrections(self)
        self.commands = Commands(self)
        self.checkpoints = Checkpoints(self)
        self.configure(settings)

    def run(self) -> Ending:
        with ExitStack() as cleanup:
            cleanup.callback(self.readers.close)
            cleanup.callback(gc.set_threshold, *(usual := gc.get_threshold()))
            gc.set_threshold(usual[0] and max(usual[0], ALLOCATIONS_PER_COLLECTION))
            self._start(cleanup)
            while (ending := self._end()) is None:
                self._turn()
            self.store.meta.ended = ending
            self.checkpoints.commit(models=True)
        self.running = False
        return ending

    def _turn(self) -> None:
        for extension in self.extensions:
            extension.tick()
        if not (self.paused or self._stopping or self.readers.full()):
            self.traffic.dispatch(not any(e.holds_back() for e in self.extensions))
        for response in self.network.poll(self._patience()):
            self.traffic.answered(response)
        for job, response, reading in self.readers.finished():
            self._offer(job, response, reading)
        while not self._calls.empty():
            self._calls.get()()
        self.checkpoints.tick()

    def read(self, job: Job, response: Response, rendered: bytes | None = None) -> None:
        """Have a candidate's last response read, here or in another process, and recorded."""
        self.readers.submit(job, response, rendered)

    def _offer(self, job: Job, response: Response, reading: Reading) -> None:
        if self._ending is None and not any(
            extension.intercept(job, response, reading) for extension in self.extensions
        ):
            self.record(job, response, reading)

    def record(self, job: Job, response: Response, reading: Reading) -> None:
        """Judge and store a page, learn from it, and queue its links."""
        if self._ending:
            return
        visit = self.recorder.record(job, response, reading)
        if 200 <= response.status < 300:
            self.discovery.follow(visit, reading.document.links, reading.ids)
        else:
            self.discovery.follow(visit, (), ())
        self.traffic.drop(job, response)
        for extension in self.extensions:
            extension.visited(visit, response)
        self._ending = self.limits.reached(self.clock.now() - self._began)

    def _end(self) -> Ending | None:
        now = self.clock.now()
        if not self.readers.pending:
            self._ending = self._ending or self.limits.reached(now - self._began)
        if self._ending:
            return self._ending
        if self._stopping:
            under_way = self.traffic.in_flight or self.readers.pending
            return None if under_way and now < self._stopping[1] else self._stopping[0]
        if self.paused or not self._idle():
            return None
        if self.commands.carry_out(running=True):
            return None
        return (
            "focus" if self.store.totals.queued and self._hard_floor() is not None else "exhausted"
        )

    def _patience(self) -> float:
        if self.paused or self._stopping:
            return 0.0 if self.readers.has_work() else _LONGEST_POLL
        if self.traffic.more_to_do or self.readers.has_work() or self._idle():
            return 0.0
        return min(_LONGEST_POLL, max(0.001, self.traffic.next_wake() - self.clock.now()))

    def _idle(self) -> bool:
        if self.readers.pending or not self._calls.empty() or not self.traffic.idle():
            return False
        return not any(extension.busy() or extension.holds_back() for extension in self.extensions)

    def _start(self, cleanup: ExitStack) -> None:
        self.commands.carry_out(running=False)
        self.running, self._began = True, self.clock.now()
        self.store.meta.ended = None
        self.store.totals.since_find = 0
        for extension in self.extensions:
            cleanup.callback(extension.close)
            extension.start()
        self.checkpoints.commit()

    def _idle_for(self) -> float:
        """How long ago an earlier run may have sent a request. A killed one outlived its commit."""
        if not (live := self.store.meta.live):
            return math.inf
        unseen = 0.0 if self.store.meta.ended else 2 * INTERVAL
        return max(0.0, time.time() - float(live["at"]) - unseen)

    def _hard_floor(self) -> float | None:
        if self.settings.min_score is not None:
            return self.settings.min_score
        return self.strategy.hard_floor if self.settings.hard_focus else None

    def configure(self, settings: Settings) -> None:
        """Take new limits, scope rules and delays, also in the middle of a run."""
        self.settings = self.limits.settings = settings
        self.discovery.configure(settings)
        self.hosts.configure(settings, self._hard_floor())

    def stop(self, ending: Ending) -> None:
        self._stopping = self._stopping or (ending, self.clock.now() + _GRACE)
        self.network.wake()

    def call_soon(self, action: Callable[[], None]) -> None:
        """Have the engine's thread call `action`."""
        self._calls.put(action)
        self.network.wake()

    def warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < 1000:
            self._warned.add(message)
            log.warning("%s", message)
