"""Starting and resuming crawls, blocking or async."""

import dataclasses
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Unpack

from lagotto.api.cluster import collect, coordinate
from lagotto.api.facade import Crawl
from lagotto.core.errors import ClusterError, SeedError, UsageError
from lagotto.core.keywords import File, Options
from lagotto.core.urls import url_id
from lagotto.engine.assembly import assemble
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.engine.plan import Plan, Seeds, make_plan
from lagotto.store import writer
from lagotto.store.folder import Folder
from lagotto.store.schema import DATABASE
from lagotto.store.states import State
from lagotto.store.status import Status
from lagotto.store.writer import Writer

Progress = Callable[[Status], None]
"""Called about once a second while a crawl runs."""


def crawl(
    seeds: Seeds = (),
    out: File | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """Crawl from `seeds` into the new folder `out`, until a limit or the frontier's end.

    Ctrl-C raises KeyboardInterrupt once everything is saved. If no seed can be fetched,
    this raises SeedError.
    """
    return _crawl(seeds, out, options, _Watcher(progress))


def resume(
    path: File,
    seeds: Seeds = (),
    *,
    retry: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """Go on with a crawl, which keeps its settings unless told otherwise.

    With `retry`, parked URLs and failures that may have passed are tried again.
    """
    return _resume(path, seeds, retry, options, _Watcher(progress))


async def crawl_async(
    seeds: Seeds = (),
    out: File | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """`crawl`, without blocking the event loop. Cancelling it stops the crawl cleanly."""
    return await _in_thread(lambda watcher: _crawl(seeds, out, options, watcher), progress)


async def resume_async(
    path: File,
    seeds: Seeds = (),
    *,
    retry: bool = False,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """`resume`, without blocking the event loop. Cancelling it stops the crawl cleanly."""
    return await _in_thread(lambda watcher: _resume(path, seeds, retry, options, watcher), progress)


@dataclasses.dataclass
class _Watcher:
    progress: Progress | None
    cancelled: threading.Event = dataclasses.field(default_factory=threading.Event)


async def _in_thread(work: Callable[[_Watcher], Crawl], progress: Progress | None) -> Crawl:
    import asyncio

    loop = asyncio.get_running_loop()

    def report(status: Status) -> None:
        if progress:
            loop.call_soon_threadsafe(progress, status)

    watcher = _Watcher(progress and report)
    task = loop.run_in_executor(None, work, watcher)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        watcher.cancelled.set()
        await asyncio.gather(task, return_exceptions=True)
        raise


def _crawl(seeds: Seeds, out: File | None, options: Mapping[str, Any], watcher: _Watcher) -> Crawl:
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
        return _run(path, dataclasses.replace(plan, seeds=[]), False, watcher)
    except (UsageError, ClusterError):
        # A setting that only its part could check was wrong: let the command be typed again.
        with Crawl(path) as stillborn:
            began = stillborn.status().pages
        if not began:
            _remove(path, keep_folder=was_there)
        raise


def _remove(path: Path, keep_folder: bool) -> None:
    for entry in list(path.iterdir()):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    if not keep_folder:
        path.rmdir()


def _resume(
    path: File, seeds: Seeds, retry: bool, options: Mapping[str, Any], watcher: _Watcher
) -> Crawl:
    cluster, store = options.get("cluster"), options.get("store")
    if cluster and store and not (Path(path).expanduser() / DATABASE).exists():
        collect(path, cluster=cluster, store=store)
    with Crawl(path) as earlier:
        settings = earlier._folder.settings()
    plan = make_plan(seeds, options, settings, quiet=watcher.progress is None)
    return _run(earlier.path, plan, retry, watcher)


class _Reporter(Extension):
    def __init__(self, engine: Engine, result: Crawl, watcher: _Watcher) -> None:
        super().__init__(engine)
        self._result, self._watcher = result, watcher

    def tick(self) -> None:
        if self._watcher.cancelled.is_set():
            self.engine.stop("interrupted")

    def committed(self) -> None:
        if self._watcher.progress:
            self._watcher.progress(self._result.status())


def _run(path: Path, plan: Plan, retry: bool, watcher: _Watcher) -> Crawl:
    result = Crawl(path)
    with ExitStack() as stack:
        stack.callback(result.close)
        store = stack.enter_context(Writer(path))
        if plan.tree is not None:
            store.meta.tree = plan.tree
        build = coordinate if plan.settings.cluster else assemble
        engine = stack.enter_context(build(store, plan.settings, plan.parts))
        if plan.seeds:
            engine.commands.add_seeds(plan.seeds)
        if retry or store.meta.ended == "seeds":
            engine.commands.retry()
        engine.extensions.append(_Reporter(engine, result, watcher))
        with interruptible(watcher.cancelled):
            ending = engine.run()
        if ending in ("exhausted", "max_pages") and (problem := _seed_problem(store)):
            store.meta.ended = "seeds"
            store.commit()
            raise SeedError(problem)
    if ending == "interrupted":
        raise KeyboardInterrupt
    return result


@contextmanager
def interruptible(cancelled: threading.Event) -> Iterator[None]:
    """Turn the first Ctrl-C or SIGTERM into a request to stop. The second acts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(number: int, frame: object) -> None:
        if cancelled.is_set():
            raise KeyboardInterrupt
        cancelled.set()

    previous = {n: signal.signal(n, on_signal) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _seed_problem(folder: Folder) -> str | None:
    """What went wrong with the seeds, if that goes for every one of them."""
    problems = []
    for seed in folder.meta.seeds:
        row, page = folder.url_row(folder.resolve(url_id(seed))), folder.page(url_id(seed))
        if row is None or row.state in (State.QUEUED, State.HELD):
            return None
        if page:
            problem = "" if 200 <= page.fetch.status < 300 else page.fetch.error
        else:
            problem = (row.note or "").removeprefix("unreachable: ")
        if not problem:
            return None
        if problem.startswith("robots.txt: "):
            problem = f"its robots.txt forbids it ({problem[12:]}). Start from another page"
        problems.append(f"{seed}: {problem.rstrip('.')}.")
    if len(problems) < 2:
        return f"Could not fetch {problems[0]}" if problems else None
    more = [f"and {len(problems) - 5:,} more."] * (len(problems) > 5)
    return "\n  ".join(["No seed could be fetched:", *problems[:5], *more])
