"""What a worker says of itself, for `cluster status` and for the balancing of partitions."""

import math
import time
from collections import Counter
from typing import Any

from lagotto.cluster.partitions import Partitioner
from lagotto.engine.loop import Engine

_INTERVAL = 0.5
_TIME_SHARE = 50
"""Hosts are counted so seldom that it takes one part in this many of the time."""
_SPINNING = 0.85


class Metrics:
    def __init__(self, engine: Engine, partitioner: Partitioner) -> None:
        self._engine, self._partitioner = engine, partitioner
        self._measure_at = -math.inf
        self._hosts: dict[int | None, int] = {}
        self._load = (time.monotonic(), time.thread_time())
        self._behind = False

    def read(self) -> dict[str, Any]:
        if (now := time.monotonic()) >= self._measure_at:
            self._measure()
            self._measure_at = now + max(_INTERVAL, _TIME_SHARE * (time.monotonic() - now))
        store = self._engine.store
        return {
            "queued": store.totals.queued,
            "in_flight": self._engine.jobs.in_flight,
            "rate": store.meta.live.get("rate", 0.0),
            "next": store.meta.next[:5],
            "learned": store.meta.learned,
            "hosts": self._hosts,
            "behind": self._behind,
        }

    def _measure(self) -> None:
        """Count the hosts with work, and see whether they wait for connections or for the CPU."""
        engine = self._engine
        hosts = engine.hosts.by_name.values()
        working = [h.name for h in hosts if h.active or h.best_queued() >= engine.hosts.floor]
        self._hosts = Counter(map(self._partitioner.known, working))
        (then, used), self._load = self._load, (time.monotonic(), time.thread_time())
        spinning = self._load[1] - used > _SPINNING * (self._load[0] - then)
        full = engine.jobs.in_flight >= engine.settings.concurrency
        self._behind = spinning or (full and engine.hosts.peek() is not None)
