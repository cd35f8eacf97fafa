"""Running rounds of refresh: once, or for good."""

from __future__ import annotations

import dataclasses
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

from lagotto.core.errors import FolderBusyError, LagottoError, UsageError
from lagotto.core.options import checked
from lagotto.core.units import parse_duration
from lagotto.engine.assembly import assemble
from lagotto.engine.extension import Extension
from lagotto.refresh.budget import Budget, Savings, parse_budget, parse_intervals
from lagotto.refresh.changes import Changing
from lagotto.refresh.plan import RefreshOptions, RefreshPlan, plan_refresh
from lagotto.store.versions import Outcome
from lagotto.store.writer import Writer

if TYPE_CHECKING:
    from lagotto.refresh.round import Round

log = logging.getLogger("lagotto")
_DAY = 86400.0
_USUAL_RATE = "10%/day"
_LARGEST_ROUND = 100


@dataclass(frozen=True)
class Refreshed:
    """What a round did."""

    round: int
    fetched: int
    """Revisits and new pages. Sitemaps, feeds, robots.txt and retries are not counted."""
    new: int
    changed: int
    gone: int
    unchanged: int
    failed: int
    """Pages that keep their last version, since the answer said nothing about them."""
    faults: dict[str, int]
    """The commonest causes of those failures, and how many pages each one struck."""
    bytes: int
    stopped: bool
    """Whether the round was told to stop before its end."""


Report = Callable[[Refreshed], None]


class Refreshing(Changing):
    def refresh(
        self,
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
        from lagotto.api.running import interruptible

        plan, signalled = plan_refresh(self._folder, budget, options), threading.Event()
        with interruptible(signalled):
            done = self._round(plan, _either(stop, signalled), progress)
        if signalled.is_set():
            raise KeyboardInterrupt
        return done

    def watch(
        self,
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
        from lagotto.api.running import interruptible
        from lagotto.refresh.webhook import Webhook

        rate = self._rate(budget)
        pause = None if every is None else max(1.0, checked("every", parse_duration, every))
        first, signalled = plan_refresh(self._folder, rate, options), threading.Event()
        if pause and pause > (first.budget.period or 0):
            raise UsageError("--every is longer than the budget's period.", "every")
        hook = Webhook(self._folder, webhook, first.crawl.settings) if webhook else None
        stopping, waiting = _either(stop, signalled), False
        with interruptible(signalled):
            while not stopping():
                began, seconds = time.monotonic(), pause or self._pause(first.budget)
                try:
                    # Planned anew, so that settings that were changed in between are kept.
                    plan = plan_refresh(self._folder, rate, options)
                    done = self._round(plan, stopping, None, seconds)
                except FolderBusyError:
                    if not waiting:
                        log.warning("Another process is writing to %s. Waiting for it.", self.path)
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

    def _rate(self, budget: int | str | None) -> str:
        if budget is None:
            return str(self._folder.meta("rate", _USUAL_RATE))
        if "/" in str(budget):
            return str(budget)
        # A share may exceed the whole once it is for a day.
        if not str(budget).endswith("%"):
            parse_budget(budget)
        return f"{budget}/day"

    def _pause(self, budget: Budget) -> float:
        """The time between rounds: long enough to be worth reading the sitemaps for."""
        period, pages = budget.period or _DAY, max(1, self._folder.tally().pages)
        if not budget.counts_pages:
            return max(1.0, period / 24)
        round_size = min(max(1, pages // 10), _LARGEST_ROUND)
        return max(1.0, period * min(1, round_size / budget.allowance(pages)))

    def _round(
        self,
        plan: RefreshPlan,
        stopping: Callable[[], bool],
        progress: Report | None,
        first_seconds: float | None = None,
    ) -> Refreshed:
        """With a rate, the very first round gets what accrues in `first_seconds`, or a period."""
        from lagotto.refresh.round import Orders, Round
        from lagotto.refresh.schedule import Schedule

        routine, budget = plan.routine, plan.budget
        with Writer(self.path) as store:
            schedule = Schedule.of(store, routine.policy)
            if not len(schedule.ids):
                raise LagottoError(f"{self.path} has no page to refresh. Crawl some first.")
            amount = budget.allowance(int((~schedule.gone).sum()))
            savings = Savings.accrued(
                store.meta("savings"), budget, amount, time.time(), first_seconds
            )
            orders = Orders(
                savings.amount,
                budget.unit,
                routine.new_share,
                routine.importance,
                parse_intervals(routine.min_interval, "min_interval"),
                parse_intervals(routine.max_interval, "max_interval"),
            )
            ended, waiting = store.meta("ended"), store.meta("next", [])
            if plan.crawl.tree is not None:
                store.set_meta("tree", plan.crawl.tree)
            with assemble(store, plan.crawl.settings, plan.crawl.parts) as engine:
                store.set_meta("routine", dataclasses.asdict(routine))
                round = Round(engine, schedule, orders)
                engine.extensions.append(
                    _Keeper(round, savings, routine.budget, stopping, progress)
                )
                stopped = engine.run() != "exhausted"
            store.set_meta("ended", ended)  # A status says why the crawl ended, not the round.
            store.set_meta("next", waiting)
            store.commit()
            schedule.catch_up()
            schedule.save()
        return _summary(round, stopped)


class _Keeper(Extension):
    """Passes on a request to stop, keeps the savings in step with the spending, and reports."""

    def __init__(
        self,
        round: Round,
        savings: Savings,
        budget: str,
        stopping: Callable[[], bool],
        progress: Report | None,
    ) -> None:
        super().__init__(round.engine)
        self._round, self._stopping, self._progress = round, stopping, progress
        self._savings = savings if parse_budget(budget).period else None
        if self._savings:
            self.engine.store.set_meta("rate", budget)

    def tick(self) -> None:
        if self._stopping():
            self.engine.stop("interrupted")

    def before_commit(self) -> None:
        if self._savings:
            left = self._savings.amount - self._round.purse.spent()
            self.engine.store.set_meta("savings", self._savings._replace(amount=left))

    def committed(self) -> None:
        if self._progress:
            self._progress(_summary(self._round, False))


def _either(*events: threading.Event | None) -> Callable[[], bool]:
    return lambda: any(event.is_set() for event in events if event)


def _summary(round: Round, stopped: bool) -> Refreshed:
    found = round.revisits.outcomes
    return Refreshed(
        round=round.number,
        fetched=round.purse.requests,
        new=found[Outcome.NEW],
        changed=found[Outcome.CHANGED],
        gone=found[Outcome.GONE],
        unchanged=found[Outcome.UNCHANGED] + found[Outcome.STILL_GONE],
        failed=found[Outcome.FAILED] + found[Outcome.MISSING],
        faults=dict(round.revisits.faults.most_common(5)),
        bytes=round.purse.downloaded,
        stopped=stopped,
    )
