"""Running one round of refresh on a folder, and what it did."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from lagotto.core.errors import LagottoError
from lagotto.engine.assembly import assemble
from lagotto.engine.extension import Extension
from lagotto.refresh.budget import Savings, parse_budget, parse_intervals
from lagotto.refresh.plan import RefreshPlan
from lagotto.refresh.spending import Orders, RoundBudget
from lagotto.store.aims import set_tree
from lagotto.store.versions import Outcome
from lagotto.store.writer import Writer

if TYPE_CHECKING:
    from lagotto.refresh.round import Round

PATIENCE = 15.0
"""The most seconds that a round waits for a host. What it skips is the next round's."""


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


def run_round(
    path: Path,
    plan: RefreshPlan,
    stopping: Callable[[], bool],
    progress: Report | None,
    first_seconds: float | None = None,
) -> Refreshed:
    """With a rate, the very first round gets what accrues in `first_seconds`, or a period."""
    from lagotto.refresh.round import Round
    from lagotto.refresh.schedule import Schedule

    routine, budget = plan.routine, plan.budget
    with Writer(path) as store:
        schedule = Schedule.of(store, routine.policy)
        if not len(schedule.ids):
            raise LagottoError(f"{path} has no page to refresh. Crawl some first.")
        amount = budget.allowance(int((~schedule.gone).sum()))
        savings = Savings.accrued(store.meta.savings, budget, amount, time.time(), first_seconds)
        orders = Orders(
            savings.amount,
            budget.unit,
            routine.new_share,
            routine.importance,
            parse_intervals(routine.min_interval, "min_interval"),
            parse_intervals(routine.max_interval, "max_interval"),
        )
        ended, waiting = store.meta.ended, store.meta.next
        if plan.crawl.tree is not None:
            set_tree(store, plan.crawl.tree)
        limits = RoundBudget(store.totals, orders)
        parts = dataclasses.replace(plan.crawl.parts, limits=limits, hurried=PATIENCE)
        with assemble(store, plan.crawl.settings, parts) as engine:
            store.meta.routine = dataclasses.asdict(routine)
            round = Round(engine, schedule, limits)
            keeper = _Keeper(round, savings, routine.budget, stopping, progress)
            engine.extensions += [round.revisits, round, keeper]
            stopped = engine.run() != "exhausted"
        store.meta.ended = ended  # A status says why the crawl ended, not the round.
        store.meta.next = waiting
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
            self.engine.store.meta.rate = budget

    def tick(self) -> None:
        if self._stopping():
            self.engine.stop("interrupted")

    def before_commit(self) -> None:
        if self._savings:
            left = self._savings.amount - self._round.budget.spent()
            self.engine.store.meta.savings = self._savings._replace(amount=left)

    def committed(self) -> None:
        if self._progress:
            self._progress(_summary(self._round, False))


def _summary(round: Round, stopped: bool) -> Refreshed:
    found = round.revisits.outcomes
    return Refreshed(
        round=round.number,
        fetched=round.budget.requests,
        new=found[Outcome.NEW],
        changed=found[Outcome.CHANGED],
        gone=found[Outcome.GONE],
        unchanged=found[Outcome.UNCHANGED] + found[Outcome.STILL_GONE],
        failed=found[Outcome.FAILED] + found[Outcome.MISSING],
        faults=dict(round.revisits.faults.most_common(5)),
        bytes=round.budget.downloaded,
        stopped=stopped,
    )
