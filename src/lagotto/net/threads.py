"""Blocking work, kept off the engine's thread."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Threads:
    """A pool that grows with the work, and whose results are handled by the thread that asked.

    Its threads are daemons, unlike an executor's: a name lookup cannot be interrupted, and one
    that hangs must not keep the process from ending.
    """

    def __init__(self, most: int, wake: Callable[[], None]) -> None:
        self._most, self._wake = most, wake
        self._started = self._unfinished = 0
        self._closed = False
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Callable[[Any], None]] | None]
        self._jobs = SimpleQueue()
        self._results: deque[Callable[[], None]] = deque()

    def submit(self, work: Callable[[], T], then: Callable[[T], None]) -> None:
        """Run `work`, which must not raise. `deliver` later calls `then` with its result."""
        self._unfinished += 1
        self._jobs.put((work, then))
        if self._started < min(self._unfinished, self._most):
            self._started += 1
            threading.Thread(target=self._serve, name="lagotto-net", daemon=True).start()

    def deliver(self) -> None:
        while self._results:
            self._unfinished -= 1
            self._results.popleft()()

    def close(self) -> None:
        self._closed = True
        for _ in range(self._started):
            self._jobs.put(None)

    def _serve(self) -> None:
        while (job := self._jobs.get()) and not self._closed:
            work, then = job
            self._results.append(partial(then, work()))
            self._wake()
