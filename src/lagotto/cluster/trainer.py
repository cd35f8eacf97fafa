"""One strategy studies what all workers have seen, and its weights go out to them."""

import time

from lagotto.cluster.shared import WEIGHTS, Shared
from lagotto.engine.loop import Engine

_INTERVAL = 0.3
_PUBLISHING_SHARE = 20
"""Weights go out so seldom that it takes one part in this many of the driver's time."""


class Trainer:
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
        self._due = began + max(_INTERVAL, _PUBLISHING_SHARE * (time.thread_time() - cpu))
