"""How far a crawl's index has come, for a browser that waits on a search."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lagotto.api import Crawl


@dataclass(frozen=True)
class Indexing:
    doing: str
    done: int
    total: int


_under_way: dict[object, tuple[Crawl, Indexing]] = {}


@contextmanager
def reporting(crawl: Crawl) -> Iterator[Callable[[str, int, int], None]]:
    """Yields the `progress` of one search."""
    search = object()

    def report(doing: str, done: int, total: int) -> None:
        _under_way[search] = crawl, Indexing(doing, done, total)

    try:
        yield report
    finally:
        _under_way.pop(search, None)


def indexing_of(crawl: Crawl) -> Indexing | None:
    return next((now for one, now in list(_under_way.values()) if one.path == crawl.path), None)
