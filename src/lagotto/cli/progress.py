"""A line on the terminal that shows how far slow work has come."""

import sys
import time

_QUIET_SECONDS = 0.5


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
