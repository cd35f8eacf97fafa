"""Writing a file so that no reader ever sees half of it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

if sys.platform != "win32":
    import fcntl

_DRAFTS = f".lagotto-{'[0-9a-f]' * 8}.part"
T = TypeVar("T")
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0)


def when_free(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file that is being read, and to read one being replaced."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A draft that takes the place of `path` once it is whole.

    The drafts that killed processes left in the same folder are removed.
    """
    _sweep(path.parent)
    with ExitStack() as held:
        draft, file = _begin(path.parent, held)
        with file:
            yield file
        when_free(lambda: draft.replace(path))


def _begin(folder: Path, held: ExitStack) -> tuple[Path, IO[bytes]]:
    while True:
        draft = folder / f".lagotto-{os.urandom(4).hex()}.part"
        file = held.enter_context(draft.open("xb"))
        held.callback(draft.unlink, missing_ok=True)
        if sys.platform != "win32":
            # The lock is on a copy of the descriptor, so that it lasts until the draft is renamed.
            held.callback(os.close, descriptor := os.dup(file.fileno()))
            with suppress(OSError):  # Where there are no locks, nothing is swept either.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        if draft.exists():  # Another process may have swept it before it was locked.
            return draft, file


def _sweep(folder: Path) -> None:
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if sys.platform == "win32":
                draft.unlink()  # Windows refuses while the file is open.
            else:
                with draft.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()
