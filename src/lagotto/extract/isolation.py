"""Parsers of PDFs and office files run in child processes.

A small file can make its parser loop, crash or fill the memory.
"""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent


class _Worker:
    """The child process. It starts on first use, and ends when its input is closed."""

    def __init__(self, parser: Path) -> None:
        self._parser = parser
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, body: bytes, layout: bool) -> list[dict[str, Any]]:
        messages = []
        with self._lock:
            try:
                child = self._running()
                assert child.stdin and child.stdout
                with contextlib.suppress(OSError, ValueError):
                    child.stdin.writelines((b"%d %d\n" % (len(body), layout), body))
                    child.stdin.flush()
                    for line in child.stdout:
                        messages.append(json.loads(line))
                        if "problem" in messages[-1]:
                            return messages
            finally:
                if not messages or "problem" not in messages[-1]:
                    self.stop()
        return messages

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._child is None or self._child.poll() is not None:
            self.stop()
            self._child = subprocess.Popen(
                [sys.executable, "-P", _HERE / "worker.py", self._parser],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        return self._child

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with contextlib.suppress(OSError, ValueError):
                child.communicate()


_workers: dict[tuple[int, str], _Worker] = {}


def ask(parser: str, body: bytes, layout: bool = False) -> list[dict[str, Any]]:
    """What a parser says of a file. If no message has the key `problem`, the file ended it."""
    # A forked process must not talk to its parent's worker.
    worker = _workers.setdefault((os.getpid(), parser), _Worker(_HERE / f"{parser}.py"))
    return worker.ask(body, layout)


@atexit.register
def _stop_workers() -> None:
    for (process, _), worker in list(_workers.items()):
        if process == os.getpid():
            worker.stop()
