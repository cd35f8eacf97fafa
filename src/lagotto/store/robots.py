"""The robots.txt of each origin, or the reason that there was none to be had."""

from typing import NamedTuple

from lagotto.store.writer import Writer


class StoredRobots(NamedTuple):
    fetched_at: float
    body: bytes
    error: str


def recall(store: Writer, origin: str) -> StoredRobots | None:
    query = "SELECT fetched_at, body, error FROM robots WHERE origin = ?"
    row = store.db.execute(query, (origin,)).fetchone()
    return StoredRobots(*row) if row else None


def remember(store: Writer, origin: str, robots: StoredRobots) -> None:
    store.db.execute("REPLACE INTO robots VALUES (?, ?, ?, ?)", (origin, *robots))


def forget_failures(store: Writer) -> None:
    store.db.execute("DELETE FROM robots WHERE error != ''")
