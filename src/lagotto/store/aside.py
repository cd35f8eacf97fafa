"""Keeping bytes that the database does not know, out of the writer's way."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from lagotto.core.drafts import replacing
from lagotto.core.units import format_size
from lagotto.store import records
from lagotto.store.schema import ASIDE

log = logging.getLogger("lagotto")


def sync_folder(path: Path) -> None:
    """Make a folder's new entries survive a power cut, where the system has a way to."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def set_aside(folder: Path, file: Path, why: str, start: int = 0, end: int | None = None) -> None:
    """Move a whole file away, or copy a part of it, and say where it is.

    The same bytes get the same name, so doing it again after a kill keeps them once.
    """
    stat, home = file.lstat(), folder / ASIDE
    size = (stat.st_size if end is None else end) - start
    is_warc = _starts_a_record(file, start)
    name = f"{file.name.partition('.')[0]}-{start}-{size}-{stat.st_mtime_ns}"
    kept = home / f"{name}.{'warc.gz' if is_warc else 'bytes'}"
    home.mkdir(exist_ok=True)
    if start or end is not None:
        with file.open("rb") as source, replacing(kept) as copy:
            copy.writelines(records.span(source, start, start + size))
            copy.flush()
            os.fsync(copy.fileno())
    else:
        file.replace(kept)
    sync_folder(home)
    how = f" To get the pages in them: lagotto import {kept} --out NEW" if is_warc else ""
    log.warning("%s held %s %s. They are now in %s.%s", file, format_size(size), why, kept, how)


def _starts_a_record(file: Path, start: int) -> bool:
    try:
        with file.open("rb") as stream:
            return bool(records.skim(stream, start))
    except (OSError, records.DamagedError):
        return False
