"""The one writer's lock, which dies with its process.

It has two parts. SQLite's lock on the file `lock` works on every system, and is the one that
earlier releases know. But outside Windows a file can be deleted or replaced while it is held, so
there the folder itself is locked too.
"""

import os
import sqlite3
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from lagotto.core.errors import FolderBusyError
from lagotto.store.aside import set_aside
from lagotto.store.database import Connection, code_of, is_damage
from lagotto.store.schema import LOCK

if sys.platform != "win32":
    import fcntl

_WAIT = 0.3
"""This outlasts a reader's probe."""


def busy(folder: Path) -> FolderBusyError:
    return FolderBusyError(
        f"Another process is writing to {folder}. Wait for it, or run: lagotto stop {folder}"
    )


def acquire(folder: Path) -> ExitStack:
    """Lock the folder until what is returned is closed."""
    with ExitStack() as held:
        deadline = time.monotonic() + _WAIT
        while not _lock_folder(folder, held, exclusive=True):
            if time.monotonic() > deadline:
                raise busy(folder)
            time.sleep(0.01)
        file = folder / LOCK
        if (os.path.lexists(file) and not file.is_file()) or not _lock_file(file, held):
            set_aside(folder, file, "that are no lock")
            _lock_file(file, held)
        return held.pop_all()


def _lock_folder(folder: Path, held: ExitStack, exclusive: bool) -> bool:
    """False only if another has it: some network file systems cannot lock a folder."""
    if sys.platform != "win32":
        with suppress(OSError), ExitStack() as opened:
            opened.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            kind = fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH
            try:
                fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            # Closing is not enough if the program has forked since.
            opened.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            held.enter_context(opened.pop_all())
    return True


def _lock_file(file: Path, held: ExitStack) -> bool:
    """False if the file holds something that SQLite cannot lock."""
    lock = held.enter_context(closing(Connection(file, "mode=rwc", _WAIT)))
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        lock.close()
        if code_of(error) == sqlite3.SQLITE_BUSY:
            raise busy(file.parent) from None
        if is_damage(error):
            return False
        raise
    return True


def is_locked(folder: Path) -> bool:
    with ExitStack() as held:
        if not _lock_folder(folder, held, exclusive=False):
            return True
    try:
        with closing(Connection(folder / LOCK, "mode=ro", 0)) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return code_of(error) == sqlite3.SQLITE_BUSY
    return False
