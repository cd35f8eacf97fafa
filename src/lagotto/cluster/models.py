"""The shared models. Each judge learns from its own pages, and the best taught stands for all."""

import time

from lagotto.cluster.lease import Lease
from lagotto.cluster.shared import JUDGE, WEIGHTS, Shared
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine

_WEIGHTS_INTERVAL = 0.3
_PUBLISHING_SHARE = 20
"""Weights go out so seldom that it takes one part in this many of the driver's time."""
_JUDGE_INTERVAL = 10.0
_LEADER = """
    SELECT epoch, coalesce(report -> 'finds', '0') AS finds FROM workers
    ORDER BY finds DESC, report -> 'pages' DESC NULLS LAST LIMIT 1"""


class Trainer:
    """One strategy studies what all workers have seen, and its weights go out to them."""

    def __init__(self, engine: Engine, shared: Shared) -> None:
        self._strategy, self._store, self._shared = engine.strategy, engine.store, shared
        self._name = f"strategy/{engine.settings.strategy_name}"
        self._studied = False
        self._due = 0.0

    def study(self, lessons: bytes) -> None:
        if lessons:
            self._strategy.study(lessons)
            self._studied = True

    def publish_if_due(self) -> None:
        if self._studied and time.monotonic() >= self._due:
            self.publish()

    def publish(self) -> None:
        began, cpu = time.monotonic(), time.thread_time()
        self._store.set_arrays(self._name, self._strategy.state())
        # An empty blob replaces the weights of a strategy that the crawl had before.
        self._shared.put_blob(WEIGHTS, self._store.blob(self._name))
        self._studied = False
        self._due = began + max(_WEIGHTS_INTERVAL, _PUBLISHING_SHARE * (time.thread_time() - cpu))


class JudgeSharing(Extension):
    """The worker with the most finds publishes its judge. One with under half as many takes it."""

    def __init__(self, engine: Engine, shared: Shared, lease: Lease) -> None:
        super().__init__(engine)
        self._shared, self._lease = shared, lease
        self._version = 0
        self._due = time.monotonic() + _JUDGE_INTERVAL

    def committed(self) -> None:
        if time.monotonic() > self._due:
            self.share()

    def share(self) -> None:
        self._due = time.monotonic() + _JUDGE_INTERVAL
        if not (self.engine.judge and (blob := self.engine.store.blob("judge"))):
            return
        for leader, finds in self._shared.db.query(_LEADER):
            if leader == self._lease.epoch:
                self._shared.put_blob(JUDGE, blob)
            elif 2 * self._lease.about.get("finds", 0) < finds:
                self._version, theirs = self._shared.blob(JUDGE, self._version)
                adopt_judge(self.engine, theirs)


def adopt_judge(engine: Engine, blob: bytes) -> None:
    if engine.judge and blob:
        engine.store.set_blob("judge", blob)
        engine.judge.load(engine.store.arrays("judge"))
