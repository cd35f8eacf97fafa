"""Starting and resuming crawls, blocking or async."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Unpack

from lagotto.api.cluster import build_engine, collect
from lagotto.api.facade import Crawl
from lagotto.core.keywords import File, Options
from lagotto.engine.launch import StatusCallback, Watcher, run, start
from lagotto.engine.plan import Seeds, make_plan
from lagotto.store.schema import DATABASE
from lagotto.store.status import Status


def crawl(
    seeds: Seeds = (),
    out: File | None = None,
    *,
    progress: StatusCallback | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """Crawl from `seeds` into the new folder `out`, until a limit or the frontier's end.

    Ctrl-C raises KeyboardInterrupt once everything is saved. If no seed can be fetched,
    this raises SeedError.
    """
    return _crawl(seeds, out, options, Watcher(progress))


def resume(
    path: File,
    seeds: Seeds = (),
    *,
    retry: bool = False,
    progress: StatusCallback | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """Go on with a crawl, which keeps its settings unless told otherwise.

    Parked URLs and failures that may have passed are tried again. `retry` adds the pages that
    were cut at the size limit, and missing sitemaps and feeds.
    """
    return _resume(path, seeds, retry, options, Watcher(progress))


async def crawl_async(
    seeds: Seeds = (),
    out: File | None = None,
    *,
    progress: StatusCallback | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """`crawl`, without blocking the event loop. Cancelling it stops the crawl cleanly."""
    return await _in_thread(lambda watcher: _crawl(seeds, out, options, watcher), progress)


async def resume_async(
    path: File,
    seeds: Seeds = (),
    *,
    retry: bool = False,
    progress: StatusCallback | None = None,
    **options: Unpack[Options],
) -> Crawl:
    """`resume`, without blocking the event loop. Cancelling it stops the crawl cleanly."""
    return await _in_thread(lambda watcher: _resume(path, seeds, retry, options, watcher), progress)


async def _in_thread(work: Callable[[Watcher], Crawl], progress: StatusCallback | None) -> Crawl:
    import asyncio

    loop = asyncio.get_running_loop()

    def report(status: Status) -> None:
        if progress:
            loop.call_soon_threadsafe(progress, status)

    watcher = Watcher(progress and report)
    task = loop.run_in_executor(None, work, watcher)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        watcher.cancelled.set()
        await asyncio.gather(task, return_exceptions=True)
        raise


def _crawl(seeds: Seeds, out: File | None, options: Mapping[str, Any], watcher: Watcher) -> Crawl:
    # Closed, since this may be a thread that the caller never sees. It opens again on use.
    with Crawl(start(seeds, out, options, watcher, build_engine)) as result:
        return result


def _resume(
    path: File, seeds: Seeds, retry: bool, options: Mapping[str, Any], watcher: Watcher
) -> Crawl:
    cluster, store = options.get("cluster"), options.get("store")
    if cluster and store and not (Path(path).expanduser() / DATABASE).exists():
        collect(path, cluster=cluster, store=store)
    with Crawl(path) as earlier:
        settings = earlier._folder.settings()
    plan = make_plan(seeds, options, settings, quiet=watcher.progress is None)
    run(earlier.path, plan, retry, watcher, build_engine)
    return earlier
