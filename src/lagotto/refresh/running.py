"""Running rounds of refresh: once, or for good."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Unpack

from lagotto.core.errors import FolderBusyError, UsageError
from lagotto.core.interrupts import interruptible
from lagotto.core.options import checked
from lagotto.core.units import parse_duration
from lagotto.refresh.budget import Budget, parse_budget
from lagotto.refresh.plan import RefreshOptions, plan_refresh
from lagotto.refresh.runner import Refreshed, Report, run_round
from lagotto.store.folder import Folder

log = logging.getLogger("lagotto")
_DAY = 86400.0
_USUAL_RATE = "10%/day"
_LARGEST_ROUND = 100


def refresh(
    folder: Folder,
    /,
    budget: int | str | None = None,
    *,
    progress: Report | None = None,
    stop: threading.Event | None = None,
    **options: Unpack[RefreshOptions],
) -> Refreshed:
    """Revisit the pages that are worth it most, and crawl the new links that turn up.

    `budget` is a number of pages, a share (`3%`), a size (`50MB`) or a time (`10m`). A rate,
    such as `2000/day`, spends what has accrued since the last round. Setting `stop` ends the
    round early. Ctrl-C raises KeyboardInterrupt once everything is saved.
    """

    plan, signalled = plan_refresh(folder, budget, options), threading.Event()
    with interruptible(signalled):
        done = run_round(folder.path, plan, _either(stop, signalled), progress)
    if signalled.is_set():
        raise KeyboardInterrupt
    return done


def watch(
    folder: Folder,
    /,
    budget: int | str | None = None,
    *,
    every: float | str | None = None,
    webhook: str | None = None,
    on_round: Report | None = None,
    stop: threading.Event | None = None,
    **options: Unpack[RefreshOptions],
) -> None:
    """Refresh in rounds until `stop` is set. A budget without a period is for a day.

    The folder is locked only during a round. Changes are posted to `webhook` as JSON.
    """
    from lagotto.refresh.webhook import Webhook

    rate = _rate(folder, budget)
    pause = None if every is None else max(1.0, checked("every", parse_duration, every))
    first, signalled = plan_refresh(folder, rate, options), threading.Event()
    if pause and pause > (first.budget.period or 0):
        raise UsageError("--every is longer than the budget's period.", "every")
    hook = Webhook(folder, webhook, first.crawl.settings) if webhook else None
    stopping, waiting = _either(stop, signalled), False
    with interruptible(signalled):
        while not stopping():
            began, seconds = time.monotonic(), pause or _pause(folder, first.budget)
            try:
                # Planned anew, so that settings that were changed in between are kept.
                plan = plan_refresh(folder, rate, options)
                done = run_round(folder.path, plan, stopping, None, seconds)
            except FolderBusyError:
                if not waiting:
                    log.warning("Another process is writing to %s. Waiting for it.", folder.path)
                seconds, waiting = min(seconds, 5.0), True
            else:
                waiting = False
                if on_round:
                    on_round(done)
                if hook:
                    hook.deliver()
                if done.stopped:
                    break
            while not stopping() and time.monotonic() < began + seconds:
                time.sleep(0.1)
    if signalled.is_set():
        raise KeyboardInterrupt


def _rate(folder: Folder, budget: int | str | None) -> str:
    if budget is None:
        return folder.meta.rate or _USUAL_RATE
    if "/" in str(budget):
        return str(budget)
    # A share may exceed the whole once it is for a day.
    if not str(budget).endswith("%"):
        parse_budget(budget)
    return f"{budget}/day"


def _pause(folder: Folder, budget: Budget) -> float:
    """The time between rounds: long enough to be worth reading the sitemaps for."""
    period, pages = budget.period or _DAY, max(1, folder.tally().pages)
    if not budget.counts_pages:
        return max(1.0, period / 24)
    round_size = min(max(1, pages // 10), _LARGEST_ROUND)
    return max(1.0, period * min(1, round_size / budget.allowance(pages)))


def _either(*events: threading.Event | None) -> Callable[[], bool]:
    return lambda: any(event.is_set() for event in events if event)
