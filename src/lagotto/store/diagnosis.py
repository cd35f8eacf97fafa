"""Telling a damaged database from a bug.

SQLite keeps no checksums, so a garbled value can raise any error in the code that uses it. When
one is raised, the whole database is examined. If it is sound, the error is left as it is.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lagotto.core.errors import FolderError, LagottoError
from lagotto.core.shapes import fits
from lagotto.store import links, schema
from lagotto.store.database import Reader, code_of, damaged
from lagotto.store.states import PURPOSES, State

_TYPES = {"INTEGER": "'integer'", "REAL": "'real'", "TEXT": "'text'", "BLOB": "'blob'"}
_TIME = "NOT BETWEEN -1e11 AND 2e11"
_NONSENSE = {
    "urls": f"""state NOT BETWEEN 0 AND {max(State)} OR url NOT LIKE '%://%'
        OR purpose NOT BETWEEN 0 AND {len(PURPOSES) - 1} OR (state = {State.FETCHED}
        AND NOT EXISTS (SELECT 1 FROM fetches WHERE seq = fetch AND url_id = id))""",
    "fetches": f"fetched_at {_TIME}",
    "revisits": f"at {_TIME} OR outcome < 0",
}
_PACKED: dict[str, Callable[..., object]] = {
    "SELECT categories FROM fetches": lambda text: fits(json.loads(text), list[str]),
    "SELECT detail FROM assignments": lambda text: fits(
        json.loads(text), list[tuple[str, float, str]]
    ),
    "SELECT targets, detail FROM links": lambda targets, detail: (
        len(links.unpack_targets(targets)) == len(links.unpack(detail))
    ),
}
_UNREACHABLE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY)


@contextmanager
def diagnosing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (LagottoError, OSError, MemoryError):
        raise
    except Exception as error:
        if code_of(error) in _UNREACHABLE:
            raise FolderError(f"Cannot read {folder / schema.DATABASE}: {error}.") from error
        if fault := _first_fault(folder):
            raise damaged(folder, fault) from error
        raise


def _first_fault(folder: Path) -> str | None:
    try:
        with closing(Reader(folder)) as db:
            return next(_faults(db), None)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        return str(error)[:80].partition("\n")[0]


def _faults(db: sqlite3.Connection) -> Iterator[str]:
    if db.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        yield "it fails SQLite's integrity check"
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(schema.TABLES + schema.ADDED_IN_2)
        names = model.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        tables = {n: model.execute(f"PRAGMA table_info({n})").fetchall() for (n,) in names}
    for table, columns in tables.items():
        if _holds_nonsense(db, table, columns):
            yield f"the table {table} holds a value that makes no sense"
    for query, is_sound in _PACKED.items():
        try:
            sound = all(is_sound(*row) for row in db.execute(query))
        except Exception:  # Each decoder has errors of its own.
            sound = False
        if not sound:
            yield f"the table {query.split()[-1]} holds a value that cannot be unpacked"


def _holds_nonsense(db: sqlite3.Connection, table: str, columns: list[Any]) -> bool:
    """Raises if a column is missing, or if a text is not UTF-8."""
    for _ in db.execute(f"SELECT * FROM {table}"):
        pass
    tests = [
        f"typeof({table}.\"{name}\") NOT IN ('null', {_TYPES[kind]})"
        for _, name, kind, *_ in columns
        if kind in _TYPES
    ]
    wrong = " OR ".join([*tests, _NONSENSE.get(table, "0")])
    return db.execute(f"SELECT 1 FROM {table} WHERE {wrong}").fetchone() is not None
