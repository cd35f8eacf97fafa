"""One run of a crawl, from its plan to its ending."""

import dataclasses
import logging
import os
import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from lagotto.core.errors import ClusterError, SeedError, UsageError
from lagotto.core.interrupts import interruptible
from lagotto.core.keywords import File
from lagotto.core.refusals import Refusal
from lagotto.core.settings import Settings
from lagotto.engine.assembly import Parts
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.engine.plan import Plan, Seeds, make_plan
from lagotto.store import writer
from lagotto.store.folder import Folder
from lagotto.store.schema import OWN_NAMES, WARCS
from lagotto.store.states import State
from lagotto.store.status import Status, status
from lagotto.store.writer import Writer

log = logging.getLogger("lagotto")
StatusCallback = Callable[[Status], None]
"""Called about once a second while a crawl runs."""
Build = Callable[[Writer, Settings, Parts], AbstractContextManager[Engine]]


@dataclasses.dataclass
class Watcher:
    progress: StatusCallback | None
    cancelled: threading.Event = dataclasses.field(default_factory=threading.Event)


def start(
    seeds: Seeds, out: File | None, options: Mapping[str, Any], watcher: Watcher, build: Build
) -> Path:
    """Make a new crawl's folder, run the crawl, and return the folder."""
    plan = make_plan(seeds, options, quiet=watcher.progress is None)
    if not plan.seeds:
        raise UsageError("There is no seed. Give a URL or a folder to start from.", "seeds")
    if not (out := out or plan.out):
        raise UsageError("There is no folder for the crawl. Add --out DIR.", "out")
    path = Path(out).expanduser()
    was_there = os.path.lexists(path)
    meta = {"settings": plan.settings.stored(), "seeds": plan.seeds, "tree": plan.tree or ""}
    writer.create(path, meta)
    try:
        run(path, dataclasses.replace(plan, seeds=[]), False, watcher, build)
    except (UsageError, ClusterError):
        # A setting that only its part could check was wrong: let the command be typed again.
        with closing(Folder(path)) as folder:
            began = folder.tally().pages
        if not began:
            _remove(path, keep_folder=was_there)
        raise
    return path


def _remove(path: Path, keep_folder: bool) -> None:
    """Only what the crawl made: a folder that is used again may hold the user's own files."""
    for entry in list(path.iterdir()):
        if entry.name == WARCS:
            for file in entry.glob("*.warc.gz"):
                file.unlink()
            with suppress(OSError):
                entry.rmdir()
        elif entry.name.removesuffix("-wal").removesuffix("-shm") in OWN_NAMES:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    if not keep_folder:
        path.rmdir()


class _Reporter(Extension):
    def __init__(self, engine: Engine, folder: Folder, watcher: Watcher) -> None:
        super().__init__(engine)
        self._folder, self._watcher = folder, watcher

    def tick(self) -> None:
        if self._watcher.cancelled.is_set():
            self.engine.stop("interrupted")

    def committed(self) -> None:
        if self._watcher.progress:
            self._watcher.progress(status(self._folder))


def run(path: Path, plan: Plan, retry: bool, watcher: Watcher, build: Build) -> None:
    with closing(Folder(path)) as folder, Writer(path) as store, ExitStack() as stack:
        if plan.tree is not None:
            store.meta.tree = plan.tree
        engine = stack.enter_context(build(store, plan.settings, plan.parts))
        if partial := store.partial_import():
            log.warning(partial)
        if plan.seeds:
            engine.commands.add_seeds(plan.seeds)
        engine.commands.retry(retry or store.meta.ended == "seeds")
        engine.extensions.append(_Reporter(engine, folder, watcher))
        with interruptible(watcher.cancelled):
            ending = engine.run()
        if ending in ("exhausted", "max_pages") and (problem := _seed_problem(store)):
            store.meta.ended = "seeds"
            store.commit()
            raise SeedError(problem)
    if ending == "interrupted":
        raise KeyboardInterrupt


def _seed_problem(folder: Folder) -> str | None:
    """What went wrong with the seeds, if that goes for every one of them."""
    problems = []
    for seed in folder.meta.seeds:
        row, page = (
            folder.url_row(folder.resolve(folder.id_of(seed))),
            folder.page(folder.id_of(seed)),
        )
        if row is None or row.state in (State.QUEUED, State.HELD):
            return None
        if page:
            problem = "" if 200 <= page.fetch.status < 300 else page.fetch.error
        else:
            problem = row.note or ""
            if cause := Refusal.UNREACHABLE.details(problem):
                problem = cause[0]
        if not problem:
            return None
        if rule := Refusal.ROBOTS.details(problem):
            problem = f"its robots.txt forbids it ({rule[0]}). Start from another page"
        problems.append(f"{seed}: {problem.rstrip('.')}.")
    if len(problems) < 2:
        return f"Could not fetch {problems[0]}" if problems else None
    more = [f"and {len(problems) - 5:,} more."] if len(problems) > 5 else []
    return "\n  ".join(["No seed could be fetched:", *problems[:5], *more])
