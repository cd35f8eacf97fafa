"""Breadth-first, and also every folder above each URL (Cothey, 2004)."""

from collections.abc import Sequence

from lagotto.core.records import Link, Visit
from lagotto.core.urls import origin_of, path_of
from lagotto.focus.strategies.bfs import BreadthFirst


class PathAscending(BreadthFirst):
    def more_links(self, visit: Visit) -> Sequence[Link]:
        origin, path = origin_of(visit.url), path_of(visit.url)
        folders = [origin + path[: end + 1] for end, char in enumerate(path) if char == "/"]
        return [Link(url) for url in reversed(folders) if url != visit.url]
