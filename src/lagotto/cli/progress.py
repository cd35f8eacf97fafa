"""Lines on standard error that show how far slow work has come."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from lagotto.cli.output import warn

T = TypeVar("T")
_QUIET_SECONDS = 0.5
_LINE_EVERY = 5.0


def lines_of(describe: Callable[[T], str], first: float = _LINE_EVERY) -> Callable[[T], None]:
    """A `progress` function that prints a line after `first` seconds, and then now and again."""
    due = time.monotonic() + first

    def show(so_far: T) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LINE_EVERY
            warn(describe(so_far))

    return show


class ProgressLine:
    """Shows nothing for quick work, or if standard error is not a terminal."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS
        self._shown = 0

    def __call__(self, task: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and time.monotonic() > self._next:
            self._next = time.monotonic() + 0.1
            self._show(f"{task}: {done:,} of {total:,}")

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *details: object) -> None:
        if self._shown:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line.ljust(self._shown)}\r", end="", file=sys.stderr, flush=True)
        self._shown = len(line)
