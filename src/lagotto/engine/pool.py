"""Responses on their way to being read."""

from collections import deque
from collections.abc import Callable, Iterator

from lagotto.core.records import Response
from lagotto.core.settings import Settings
from lagotto.engine.job import Job
from lagotto.engine.reading import Reader, Reading

_MOST_BYTES = 32_000_000


class Readers:
    def __init__(self, settings: Settings, detail: bool, wake: Callable[[], None]) -> None:
        self._read = Reader(settings, detail)
        self._waiting: deque[tuple[Job, Response, bytes | None]] = deque()
        self._bytes = 0

    @property
    def pending(self) -> int:
        return len(self._waiting)

    def submit(self, job: Job, response: Response, rendered: bytes | None) -> None:
        self._waiting.append((job, response, rendered))
        self._bytes += len(response.body)

    def full(self) -> bool:
        """Whether to fetch no more until some of this has been read."""
        return self._bytes > _MOST_BYTES

    def has_work(self) -> bool:
        return bool(self._waiting)

    def finished(self) -> Iterator[tuple[Job, Response, Reading]]:
        while self._waiting:
            job, response, rendered = self._waiting.popleft()
            self._bytes -= len(response.body)
            yield job, response, self._read(response, rendered)

    def close(self) -> None:
        self._waiting.clear()
