"""The `urls` and `hosts` tables, as the frontier uses them."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

import orjson

from lagotto.core.records import Candidate
from lagotto.core.urls import host_id, host_of
from lagotto.store.folder import UrlRow
from lagotto.store.states import PURPOSES, State

HostRow = tuple[str, float | None, int, int, int, int, float]
"""A row of `hosts` without its id."""

_PURPOSE_NUMBERS = {name: number for number, name in enumerate(PURPOSES)} | {"revisit": 0}
_UNSCORED = 1e13
_COLUMNS = "id, url, depth, parent, found, score, features, purpose"
_IN_LIST = "id IN (SELECT value FROM json_each(?))"
_PUT = """
    INSERT INTO urls (id, url, host, state, purpose, depth, parent, found, score, features,
                      note, fetch, redirect)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
        (state, purpose, depth, parent, found, score, features, note, fetch, redirect) = (
        excluded.state, excluded.purpose, excluded.depth, excluded.parent, excluded.found,
        excluded.score, excluded.features, excluded.note, excluded.fetch, excluded.redirect)"""


def _candidates(rows: Iterable[sqlite3.Row]) -> list[Candidate]:
    return [
        Candidate(id, url, host_of(url), depth, parent, found, score, features, PURPOSES[purpose])
        for id, url, depth, parent, found, score, features, purpose in rows
    ]


class Queue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(
        self,
        candidates: Iterable[Candidate],
        state: State,
        note: str | None = None,
        fetch: int | None = None,
        redirect: int | None = None,
    ) -> None:
        """Write these URLs' rows, new or not."""
        number = int(state)
        rows = [
            (c.id, c.url, host_id(c.host), number, _PURPOSE_NUMBERS[c.purpose], c.depth, c.parent,
             c.order, c.score, c.features, note, fetch, redirect)
            for c in candidates
        ]  # fmt: skip
        self._db.executemany(_PUT, rows)

    def save_features(self, candidates: Iterable[Candidate]) -> None:
        self._db.executemany(
            "UPDATE urls SET features = ?, depth = ?, parent = ? WHERE id = ?",
            [(c.features, c.depth, c.parent, c.id) for c in candidates],
        )

    def forget_scores(self) -> None:
        """Wipe another strategy's notes. A high score has each link scored anew as it is loaded."""
        self._db.execute(
            "UPDATE urls SET features = x'', score = ? - found WHERE state < 2 AND purpose = 0",
            (_UNSCORED,),
        )
        self._db.execute("UPDATE hosts SET best = max(best, ?)", (_UNSCORED,))

    def states(self, ids: Sequence[int]) -> dict[int, tuple[int, str | None]]:
        """The state and note of each of these URLs that is known."""
        query = f"SELECT id, state, note FROM urls WHERE {_IN_LIST}"
        rows = self._db.execute(query, (orjson.dumps(ids).decode(),))
        return {id: (state, note) for id, state, note in rows}

    def hold(self, ids: Sequence[int]) -> list[Candidate]:
        """Take these queued URLs into memory."""
        listed = (orjson.dumps(ids).decode(),)
        self._db.execute(f"UPDATE urls SET state = 1 WHERE {_IN_LIST}", listed)
        return _candidates(
            self._db.execute(f"SELECT {_COLUMNS} FROM urls WHERE {_IN_LIST}", listed)
        )

    def best_of(self, host: str, limit: int) -> list[tuple[int, float]]:
        """The ids and scores of a host's best URLs among those on disk."""
        query = """SELECT id, score FROM urls WHERE state < 2 AND state = 0 AND host = ?
                   ORDER BY score DESC LIMIT ?"""
        return self._db.execute(query, (host_id(host), limit)).fetchall()

    def held(self) -> list[Candidate]:
        """What the last writer had in memory."""
        query = f"SELECT {_COLUMNS} FROM urls WHERE state < 2 AND state = 1"
        return _candidates(self._db.execute(query))

    def chunk(self, after: int | None, rows: int) -> tuple[list[Candidate], int | None]:
        """The queued pages among the next `rows` URLs, and where to go on: None after the last."""
        start = -(2**63) if after is None else after
        edge = "SELECT id FROM urls WHERE id >= ? ORDER BY id LIMIT 1 OFFSET ?"
        (end,) = self._db.execute(edge, (start, rows)).fetchone() or (None,)
        query = f"""SELECT {_COLUMNS} FROM urls NOT INDEXED
                    WHERE id BETWEEN ? AND ? AND state = 0 AND purpose = 0"""
        last = 2**63 - 1 if end is None else end - 1
        return _candidates(self._db.execute(query, (start, last))), end

    def scan(self, where: str) -> Iterator[UrlRow]:
        """The rows that meet an SQL condition. They may be rewritten along the way."""
        query = f"SELECT * FROM urls WHERE id > ? AND ({where}) ORDER BY id LIMIT 2000"
        after = -(2**63)
        while rows := self._db.execute(query, (after,)).fetchall():
            yield from map(UrlRow._make, rows)
            after = rows[-1][0]

    def hosts(self) -> Iterator[HostRow]:
        return self._db.execute(
            "SELECT name, best, pages, finds, errors, listings, paused_until FROM hosts"
        )

    def save_hosts(self, rows: Iterable[HostRow], keep_best: bool = False) -> None:
        query = f"""
            INSERT INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
                (best, pages, finds, errors, listings, paused_until) = (
                {"best" if keep_best else "excluded.best"}, excluded.pages, excluded.finds,
                excluded.errors, excluded.listings, excluded.paused_until)"""
        self._db.executemany(query, sorted((host_id(row[0]), *row) for row in rows))
