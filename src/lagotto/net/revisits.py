"""Matching an archive's revisit records, which have no body, with the records that do."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from lagotto.core.records import Headers

_TABLES = """
CREATE TABLE captures (
    url TEXT, at REAL, id TEXT, digest TEXT, status INTEGER,
    original INTEGER,  -- the number of the response that holds its body
    revisit INTEGER
);
CREATE TABLE repeats (at REAL, fields TEXT);
"""
_INDEXES = """
CREATE INDEX by_url ON captures (url, at);
CREATE INDEX by_id ON captures (id);
CREATE INDEX by_digest ON captures (digest);
"""
# From the surest sign to the weakest. WARC 1.1, section 6.7, makes each of them optional.
_MATCHES = (
    "id = :refers_to AND id != ''",
    "url = :target AND abs(at - :target_at) < 1 AND digest = :digest",
    "url = :target AND digest = :digest AND digest != '' AND at <= :at ORDER BY at DESC",
    "url = :target AND abs(at - :target_at) < 1",
    "digest = :digest AND digest != ''",
    """(:not_modified OR :digest = '') AND url = :target AND at <= :at AND status < 300
        ORDER BY at DESC""",
)
_NEWS = """
    CREATE TABLE news AS SELECT original, revisit FROM (
        SELECT *, lag(original) OVER (PARTITION BY url ORDER BY at, rowid) AS previous FROM captures
    ) WHERE revisit AND original IS NOT previous;
    CREATE INDEX by_original ON news (original);"""


class Revisit(NamedTuple):
    url: str
    at: float
    id: str
    digest: str
    status: int
    """0 if the record has no HTTP headers."""
    reason: str
    headers: Headers
    not_modified: bool
    refers_to: str
    target: str
    target_at: float | None


class Revisits:
    """It works on disk, since an archive may be of any size and in any order."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(_TABLES)
        self.count = 0

    def add_response(
        self, number: int, url: str, at: float, id: str, digest: str, status: int
    ) -> None:
        row = url, at, id, digest, status, number
        self._db.execute("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, NULL)", row)

    def add(self, revisit: Revisit) -> None:
        self._db.execute("INSERT INTO repeats VALUES (?, ?)", (revisit.at, json.dumps(revisit)))
        self.count += 1

    def match(self) -> int:
        """Find each one's original. Returns how many have none."""
        db, unmatched = self._db, 0
        db.executescript(_INDEXES)
        for number, fields in db.execute("SELECT rowid, fields FROM repeats ORDER BY at, rowid"):
            revisit = Revisit(*json.loads(fields))
            queries = (f"SELECT status, original FROM captures WHERE {m} LIMIT 1" for m in _MATCHES)
            rows = (db.execute(query, revisit._asdict()).fetchone() for query in queries)
            if found := next(filter(None, rows), None):
                row = revisit.url, revisit.at, revisit.id, revisit.digest, *found, number
                db.execute("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            else:
                unmatched += 1
        db.executescript(_NEWS)
        return unmatched

    def bring_news(self) -> bool:
        return self._db.execute("SELECT 1 FROM news").fetchone() is not None

    def of(self, original: int) -> Iterator[Revisit]:
        """Those that repeat a response, but for any that only confirm what their URL last had."""
        query = """SELECT fields FROM news JOIN repeats ON repeats.rowid = revisit
            WHERE original = ? ORDER BY at, revisit"""
        return (Revisit(*json.loads(row[0])) for row in self._db.execute(query, (original,)))

    def close(self) -> None:
        self._db.close()
