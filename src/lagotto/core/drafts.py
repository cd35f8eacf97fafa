"""Writing a file so that no reader ever sees half of it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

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
    """A draft that takes the place of `path` once it is whole."""
    draft = path.with_name(f".lagotto-{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            yield file
        when_free(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)
