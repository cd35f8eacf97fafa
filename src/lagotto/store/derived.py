"""What the data under index/ has in common: it follows the crawl, and can always be rebuilt."""

import atexit
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from lagotto.core.dates import read_date
from lagotto.core.errors import FolderError
from lagotto.store import lock
from lagotto.store.database import code_of
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.schema import INDEX

T = TypeVar("T")
Progress: TypeAlias = Callable[[str, int, int], None]
"""Told what is being done, how many pages are done, and how many there are."""

IS_PAGE = "fetches.status BETWEEN 200 AND 299"
"""The condition, for `Folder.select`, that a fetch brought something."""

_LARGE_CRAWL = 10_000
_SLACK = 0.05
_POSITION = """SELECT (SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'fetches'),
    (SELECT coalesce(max(number), 0) FROM edits)"""


def no_progress(task: str, done: int, total: int) -> None:
    pass


class Position(NamedTuple):
    """How far a crawl has come, or how far something derived has followed it."""

    crawl: str
    fetches: int = 0
    edits: int = 0

    @classmethod
    def of(cls, folder: Folder) -> "Position":
        return cls(folder.meta.id, *folder.db.execute(_POSITION).fetchone())

    def leads_to(self, later: "Position") -> bool:
        """False if the folder now holds another crawl, or an older copy of this one."""
        return (
            self.crawl == later.crawl
            and self.fetches <= later.fetches
            and self.edits <= later.edits
        )

    def serves(self, folder: Folder, now: "Position") -> bool:
        """Whether a result from here will do. While a large crawl runs, it may lag a little."""
        lag = now.fetches - self.fetches + now.edits - self.edits
        slight = now.fetches > _LARGE_CRAWL and lag < _SLACK * now.fetches
        return self == now or (slight and self.leads_to(now) and lock.is_locked(folder.path))


def changed_urls(folder: Folder, since: Position, until: Position) -> list[int]:
    """The ids of the URLs that were fetched, redirected, edited or removed in between."""
    query = """
        SELECT url_id FROM pages WHERE seq > ? AND seq <= ?
        UNION ALL SELECT url_id FROM edits WHERE number > ? AND number <= ?"""
    rows = folder.db.execute(query, (since.fetches, until.fetches, since.edits, until.edits))
    return list(dict.fromkeys(url_id for (url_id,) in rows))


def pages_by_id(folder: Folder, ids: Sequence[int]) -> dict[int, StoredPage]:
    """The latest versions of those URLs that have one."""
    listed = "fetches.url_id IN (SELECT value FROM json_each(?))"
    return {page.fetch.url_id: page for page in folder.select(listed, [str(list(ids))])}


def changed_at(last_modified: str, fetched_at: float) -> float:
    """When a version came to be: as its server says, or else when it was fetched."""
    stated = read_date(last_modified) if last_modified else None
    return min(stated.timestamp(), fetched_at) if stated else fetched_at


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def place(folder: Folder, name: str) -> Path:
    """The folder for one kind of derived data. A read-only crawl gets a temporary one."""
    root = folder.path / INDEX if os.access(folder.path, os.W_OK) else _spare(folder.path)
    return root / name


@cache
def _spare(crawl: Path) -> Path:
    spare = tempfile.mkdtemp(prefix="lagotto-index-")
    atexit.register(shutil.rmtree, spare, ignore_errors=True)
    return Path(spare)


@contextmanager
def building(path: Path) -> Iterator[None]:
    """Be the only thread or process that changes `path`, waiting for any other to finish."""
    from filelock import FileLock

    try:
        if path.parent.is_file():
            path.parent.unlink()
        path.parent.mkdir(exist_ok=True)
        with FileLock(f"{path}.lock"):
            if path.is_file():
                path.unlink()
            path.mkdir(exist_ok=True)
            yield
    except OSError as error:
        raise FolderError(f"Cannot write to {path}: {error.strerror or error}.") from error


def clear(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(exist_ok=True)


def remove(folder: Folder, pattern: str) -> None:
    """Delete the derived data, with its locks, that an earlier release kept under such names."""
    for path in place(folder, "").glob(pattern):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()


class DamagedIndexError(FolderError):
    """A library could not read a file of the derived data that is called `name`."""

    def __init__(self, name: str, cause: BaseException) -> None:
        super().__init__(f"Cannot build {INDEX}/{name}: {cause}")
        self.name = name


@contextmanager
def reading(name: str) -> Iterator[None]:
    """For tantivy's and NumPy's calls on stored data, and no others. Both raise ValueError."""
    try:
        yield
    except BaseException as error:
        # A panic of tantivy's is no Exception, and its class cannot be imported.
        if type(error) is ValueError or type(error).__name__ == "PanicException":
            raise DamagedIndexError(name, error) from error
        raise


def repairing(folder: Folder, work: Callable[[], T]) -> T:
    """Do some work. Derived data that proves damaged is thrown away once, to be built again."""
    discarded = set()
    while True:
        try:
            return work()
        except DamagedIndexError as error:
            if error.name in discarded:
                raise
            discarded.add(error.name)
            with building(path := place(folder, error.name)):
                clear(path)


class Ledger:
    """A derived database, which records the position that it has reached."""

    def __init__(self, file: Path, tables: str) -> None:
        self.file, self._tables = file, tables

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                yield db
        except sqlite3.DatabaseError as error:
            # The error may as well be the crawl's own database's, a full disk's or a bug's.
            if self._is_damaged():
                raise DamagedIndexError(self.file.parent.name, error) from error
            if isinstance(error, sqlite3.OperationalError):
                raise FolderError(f"Cannot build {self.file.parent}: {error}") from error
            raise

    def _is_damaged(self) -> bool:
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as db:
                db.execute("SELECT * FROM position")
                return db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
        except sqlite3.DatabaseError as error:
            return code_of(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL)

    def position(self) -> Position | None:
        """None if the database is missing or damaged."""
        if not self.file.is_file():
            return None
        try:
            with self.connect() as db:
                row = db.execute("SELECT * FROM position").fetchone()
        except DamagedIndexError:
            return None
        return Position(*row) if row else None

    def create(self, crawl: str) -> Position:
        """Make the database, and return its position: the start of the crawl with this id."""
        with self.connect() as db:
            db.executescript(
                f"""PRAGMA journal_mode = WAL; BEGIN; {self._tables}
                CREATE TABLE position (crawl TEXT, fetches INTEGER, edits INTEGER);
                INSERT INTO position VALUES ('', 0, 0); COMMIT"""
            )
        self.advance(start := Position(crawl))
        return start

    def advance(self, position: Position) -> None:
        with self.connect() as db, db:
            db.execute("UPDATE position SET crawl = ?, fetches = ?, edits = ?", position)
