"""The process behind a job: `python -m lagotto.workspace.worker SLOT`, with its order on stdin."""

import json
import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from lagotto import api
from lagotto.core.cores import use_one_blas_thread
from lagotto.core.errors import FolderBusyError, LagottoError
from lagotto.core.units import count_of
from lagotto.store import lock
from lagotto.workspace.slots import BUSY, Slot, TaskRecord

_MOST_WARNINGS = 10


class _Work(logging.Handler):
    """Runs a task, and keeps its record up to date, warnings included."""

    def __init__(self, slot: Slot, job: TaskRecord) -> None:
        super().__init__(logging.WARNING)
        self._slot, self._job = slot, job

    def emit(self, record: logging.LogRecord) -> None:
        self._job.warnings = [*self._job.warnings, record.getMessage()][-_MOST_WARNINGS:]
        self._slot.write(self._job)

    def run(self, arguments: dict[str, Any]) -> None:
        job = self._job
        task: Callable[..., None] = getattr(self, job.task)
        self._slot.write(job)
        try:
            task(**arguments)
        except KeyboardInterrupt:
            pass
        except (LagottoError, OSError) as error:
            job.error, job.setting = str(error), getattr(error, "setting", None)
        job.state = "failed" if job.error else "done"
        self._slot.write(job)

    def _report(self, note: str = "") -> None:
        if (self._job.state, self._job.note) != ("running", note):
            self._job.state, self._job.note = "running", note
            self._slot.write(self._job)

    def crawl(self, path: str, seeds: list[str], options: Any) -> None:
        api.crawl(seeds, path, progress=lambda _: self._report(), **options)

    def resume(self, path: str, seeds: list[str], retry: bool, options: Any) -> None:
        api.resume(path, seeds, retry=retry, progress=lambda _: self._report(), **options)

    def refresh(self, path: str, budget: str) -> None:
        done = api.open(path).refresh(budget, progress=lambda now: self._report(_summary(now)))
        self._report(_summary(done))

    def watch(self, path: str, budget: str) -> None:
        stop = threading.Event()

        def listen() -> None:
            # A slot that is gone could never be told to stop.
            while self._slot.path.exists() and not self._slot.stop_file.exists():
                time.sleep(0.1)
            stop.set()

        threading.Thread(target=listen, daemon=True).start()
        self._report(budget)
        api.open(path).watch(budget, stop=stop)

    def categorize(self, path: str, text: str) -> None:
        def progress(doing: str, done: int, total: int) -> None:
            self._report(f"{doing}: {done * 100 // max(total, 1)}%")

        self._report()
        api.open(path).categorize(text=text, progress=progress)


def _summary(done: api.Refreshed) -> str:
    return (
        f"{count_of(done.fetched, 'page')} fetched: {done.changed:,} changed, {done.new:,} new, "
        f"{done.gone:,} gone, {done.failed:,} failed."
    )


def main() -> None:
    use_one_blas_thread()
    slot, order = Slot(Path(sys.argv[1])), json.load(sys.stdin)
    try:
        held = lock.acquire(slot.path)
    except FolderBusyError:
        sys.exit(BUSY)
    with closing(held):
        work = _Work(slot, TaskRecord(order["id"], order["task"]))
        logging.getLogger("lagotto").addHandler(work)
        work.run(order["arguments"])


if __name__ == "__main__":
    main()
