"""The one writer's lock. It is SQLite's, so it works on every system and dies with its process."""

import sqlite3
from contextlib import closing
from pathlib import Path

from lagotto.core.errors import FolderBusyError
from lagotto.store.schema import LOCK


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode == sqlite3.SQLITE_BUSY


def acquire(folder: Path) -> sqlite3.Connection:
    """Lock the folder until the connection that is returned is closed."""
    # The wait outlasts a reader's probe.
    lock = sqlite3.connect(folder / LOCK, 0.3, isolation_level=None, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if not _is_busy(error):
            raise
        raise FolderBusyError(
            f"Another process is writing to {folder}. Wait for it, or run: lagotto stop {folder}"
        ) from None
    return lock


def is_locked(folder: Path) -> bool:
    try:
        uri = f"{(folder / LOCK).absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, 0, uri=True)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return _is_busy(error)
    return False
