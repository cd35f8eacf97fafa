"""Appending to a folder's WARC files, which count only as far as the database says."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from lagotto.core.errors import FolderError
from lagotto.store import records
from lagotto.store.schema import WARCS, warc_path

FILE_SIZE = 1_000_000_000


def sync_folder(path: Path) -> None:
    """Make a folder's new entries survive a power cut, where the system has a way to."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class WarcWriter:
    """Opening one cuts away whatever was written after the last commit."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self._folder, self._db = folder, db
        self._file: IO[bytes] | None = None
        self._unsynced = False
        committed = dict(db.execute("SELECT number, length FROM warcs"))
        self._cut_back(committed)
        self.number = max(committed, default=0)
        self.length = committed.get(self.number, 0)

    def _cut_back(self, committed: dict[int, int]) -> None:
        for number, length in committed.items():
            path = warc_path(self._folder, number)
            size = path.stat().st_size if path.exists() else 0
            if size < length:
                raise FolderError(
                    f"{path} has {size:,} bytes, but {length:,} were written to it. "
                    "Put the whole file back."
                )
            if size > length:
                os.truncate(path, length)
        for path in (self._folder / WARCS).glob("[0-9][0-9][0-9][0-9][0-9].warc.gz"):
            if int(path.name[:5]) not in committed:
                path.unlink()

    def append(self, pieces: Iterable[bytes]) -> tuple[int, int]:
        """Write whole records, all to one file. Returns its number and where they start."""
        if self.length >= FILE_SIZE:
            self.next_file()
        file = self._file or self._open()
        start, self._unsynced = self.length, True
        for piece in pieces:
            self.length += file.write(piece)
        return self.number, start

    def next_file(self) -> None:
        """Leave the current file as it is, and go on in a new one."""
        if self.length:
            self.sync()
            self.close()
            self.number, self.length = self.number + 1, 0

    def _open(self) -> IO[bytes]:
        path = warc_path(self._folder, self.number)
        self._file = path.open("ab", buffering=1 << 20)
        if not self.length:
            sync_folder(path.parent)
            self.length = self._file.write(records.warcinfo(path.name))
        return self._file

    def flush(self) -> None:
        """Let this process read what it has appended."""
        if self._file:
            self._file.flush()

    def sync(self) -> None:
        """Put the records on disk, and note the new length in the open transaction."""
        if self._file and self._unsynced:
            self._file.flush()
            os.fsync(self._file.fileno())
            self._db.execute("REPLACE INTO warcs VALUES (?, ?)", (self.number, self.length))
            self._unsynced = False

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            # Only bytes that were never committed can be lost here, as on a full disk.
            with suppress(OSError):
                file.close()
