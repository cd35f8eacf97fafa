"""A recorded web in place of the network: WARC files, and a clock that never makes us wait."""

import gzip
import logging
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from lagotto.core.errors import UsageError
from lagotto.core.protocols import Clock, Network
from lagotto.core.records import Request, Response
from lagotto.core.refusals import Refusal
from lagotto.core.urls import normalise, path_of
from lagotto.net.archives import UNREADABLE, contents_of, status_of

ROUND_TRIP = 0.05
"""The seconds that every replayed request takes on the replay's own clock."""
MAX_BODY = 32_000_000
log = logging.getLogger("lagotto")
MAX_HOPS = 10


class Replay(Network, Clock):
    """Answers every request from `answer`. Waiting moves its clock on and takes no real time."""

    def __init__(self, answer: Callable[[Request], Response]) -> None:
        self._answer = answer
        self._begun: list[Request] = []
        self._now, self._epoch = 0.0, time.time()

    def now(self) -> float:
        return self._now

    def wall(self) -> float:
        return self._epoch + self._now

    def start(self, request: Request) -> None:
        self._begun.append(request)

    def poll(self, timeout: float) -> list[Response]:
        self._now += ROUND_TRIP if self._begun else max(timeout, 0.001)
        requests, self._begun = self._begun, []
        responses = [self._answer(request) for request in requests]
        for response in responses:
            response.size, response.fetched_at = len(response.body), self.wall()
            response.latency = response.elapsed = ROUND_TRIP
        return responses

    def close(self) -> None:
        self._begun.clear()


class Place(NamedTuple):
    path: Path
    offset: int
    status: int
    location: str | None
    """Where it redirects to, if it does."""


class Recording:
    """The last good response to each URL in some WARC files. Only an index is held in memory."""

    def __init__(self, paths: Sequence[Path], scratch: Path) -> None:
        self._places: dict[str, Place] = {}
        for number, path in enumerate(paths):
            before = len(self._places)
            try:
                self._index_any(path, scratch / f"{number}.warc")
            except UNREADABLE as error:
                if len(self._places) > before:
                    log.warning("%s breaks off. Its records up to there are used.", path)
                    continue
                cause = getattr(error, "strerror", None) or "it is not a WARC file, or is damaged"
                raise UsageError(f"Cannot read the recording {path}: {cause}.") from error

    @property
    def pages(self) -> list[str]:
        """The URLs that were answered with success, in the order of the recording."""
        return [u for u, place in self._places.items() if place.status < 300 and not _robots(u)]

    def has(self, url: str) -> bool:
        return normalise(url) in self._places

    def landing(self, url: str) -> str:
        """Where a URL's recorded redirects end."""
        for _ in range(MAX_HOPS):
            if (place := self._places.get(url)) and place.location:
                url = place.location
        return url

    def answer(self, request: Request) -> Response:
        """A URL that was not recorded is refused, so it costs no fetch and teaches nothing."""
        place = self._places.get(request.url)
        if place is None:
            if _robots(request.url):
                return Response(request, 404)
            return Response(request, refused=Refusal.NOT_RECORDED.message())
        with place.path.open("rb") as file:
            file.seek(place.offset)
            headers, body = contents_of(next(ArchiveIterator(file)))
            return Response(request, place.status, headers=headers, body=body.read(MAX_BODY))

    def _index_any(self, path: Path, unpacked: Path) -> None:
        try:
            self._index(path)
        except ArchiveLoadFailed as error:
            # A file that was compressed as a whole has no offsets to seek to.
            if "non-chunked" not in str(error):
                raise
            with gzip.open(path) as source, unpacked.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            self._index(unpacked)

    def _index(self, path: Path) -> None:
        with path.open("rb") as file:
            records = ArchiveIterator(file)
            for record in records:
                url = normalise(record.rec_headers.get_header("WARC-Target-URI", ""))
                status = status_of(record)
                # A passing failure says nothing about the page, and a replay would only retry it.
                if url and 200 <= status < 500 and status not in (206, 304, 408, 429):
                    moved = 300 <= status < 400 and record.http_headers.get_header("Location")
                    location = normalise(moved, url) if moved else None
                    self._places[url] = Place(path, records.get_record_offset(), status, location)


def _robots(url: str) -> bool:
    return path_of(url) == "/robots.txt"
