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
from lagotto.core.settings import Settings
from lagotto.engine.assembly import Parts
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.engine.plan import Plan, Seeds, make_plan
from lagotto.store import writer
from lagotto.store.aims import set_tree
from lagotto.store.folder import Folder
from lagotto.store.gaps import MOST_CAUSES
from lagotto.store.meta import DeadSeeds
from lagotto.store.schema import OWN_NAMES, WARCS
from lagotto.store.seeds import dead_seeds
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
        elif self.engine.commands.revision:
            self.engine.stop("stopped")

    def committed(self) -> None:
        if self._watcher.progress:
            self._watcher.progress(status(self._folder))


def run(path: Path, plan: Plan, retry: bool, watcher: Watcher, build: Build) -> None:
    with closing(Folder(path)) as folder, Writer(path) as store, ExitStack() as stack:
        if plan.tree is not None:
            set_tree(store, plan.tree)
        engine = stack.enter_context(build(store, plan.settings, plan.parts))
        for line in plan.advice:
            log.warning("%s", line)
        if partial := store.partial_import():
            log.warning(partial)
        if plan.seeds:
            engine.commands.add_seeds(plan.seeds)
        engine.commands.retry(retry or store.meta.ended == "seeds")
        earlier = None
        while True:
            engine.extensions.append(_Reporter(engine, folder, watcher))
            with interruptible(watcher.cancelled):
                ending = engine.run(earlier)
            revision = engine.commands.revision
            if not revision or engine.commands.stop_asked:
                break
            if watcher.cancelled.is_set():
                ending = "interrupted"
                break
            stack.close()
            store.meta.ended = None
            store.commit()
            revision.prepare(store)
            earlier, engine = (
                engine,
                stack.enter_context(build(store, revision.settings, plan.parts)),
            )
            revision.command.unlink(missing_ok=True)
        problem = _note_dead_seeds(store)
        if problem and ending in ("exhausted", "max_pages"):
            store.meta.ended = "seeds"
            store.commit()
            raise SeedError(problem)
        store.commit()
    if ending == "interrupted":
        raise KeyboardInterrupt


def _note_dead_seeds(store: Writer) -> str | None:
    """Store what went wrong with the seeds. Returns it if it goes for every one of them."""
    seeds = store.meta.seeds
    dead = list(dead_seeds(store, seeds))
    first = [seed.problem for seed in dead[:MOST_CAUSES]]
    may_pass = any(seed.may_pass for seed in dead)
    store.meta.dead_seeds = (
        DeadSeeds(count=len(dead), first=first, may_pass=may_pass) if dead else None
    )
    if not dead or len(dead) < len(seeds):
        return None
    if len(dead) == 1:
        return f"Could not fetch {first[0]}"
    more = [f"and {len(dead) - len(first):,} more."] if len(dead) > len(first) else []
    return "\n  ".join(["No seed could be fetched:", *first, *more])
