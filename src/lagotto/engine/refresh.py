"""One round of refresh: read the listings, revisit the pages worth most, and crawl new links."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lagotto.engine.extension import Extension
from lagotto.engine.limits import Ending, Limits
from lagotto.engine.refresh_listings import Listings
from lagotto.engine.refresh_outcomes import Revisits
from lagotto.revisit.arrays import DAY, Floats
from lagotto.revisit.budget import Unit
from lagotto.revisit.rounds import Terms, intervals, ranking
from lagotto.store.schedule import Schedule

if TYPE_CHECKING:
    from lagotto.core.records import Response, Visit
    from lagotto.engine.loop import Engine

_WINDOW = 20_000
"""The most revisits handed to the engine at a time."""
_SPARE = 4
"""Candidates for each page of the budget, since a revisit that is refused costs nothing."""
_HEADER_BYTES = 400
_FEWEST_LISTINGS = 50
_LEAST_RELEVANCE = 0.02
_GOLDEN = (math.sqrt(5) - 1) / 2
_LEFT_OVER = "SELECT id FROM urls WHERE state < 2 AND found > ? ORDER BY score DESC LIMIT 20000"


@dataclass(frozen=True)
class Orders:
    allowance: float
    unit: Unit
    new_share: float
    importance: str
    shortest: Sequence[tuple[str, float]]
    longest: Sequence[tuple[str, float]]


class _Purse(Limits):
    """The round's budget, in place of the crawl's limits."""

    def __init__(self, engine: Engine, revisits: Revisits, orders: Orders) -> None:
        super().__init__(engine.settings, engine.store.totals)
        self._clock, self._revisits, self._orders = engine.clock, revisits, orders
        self._began, self._bytes = engine.clock.now(), self.totals.bytes
        self.new_pages = 0
        self.ending: Ending | None = None

    @property
    def requests(self) -> int:
        return self._revisits.sent + self.new_pages

    @property
    def downloaded(self) -> int:
        return self.totals.bytes - self._bytes

    def spent(self) -> float:
        if self._orders.unit == "seconds":
            return self._clock.now() - self._began
        if self._orders.unit == "bytes":
            return self.downloaded + _HEADER_BYTES * self.requests
        return self.requests

    def has_room(self) -> bool:
        """Whether a new page may be begun. Its size is not known, so those go one by one."""
        left = self._orders.allowance - self.spent()
        if self._orders.unit == "bytes":
            return left > 0 and not self.taken
        return left > 0 if self._orders.unit == "seconds" else left >= self.taken + 1

    def reached(self, seconds: float) -> Ending | None:
        return self.ending


class Round(Extension):
    def __init__(self, engine: Engine, schedule: Schedule, orders: Orders) -> None:
        super().__init__(engine)
        self._store, self._schedule, self._orders = engine.store, schedule, orders
        self.number: int = self._store.meta("round", 0) + 1
        self.revisits = Revisits(engine, self.number)
        self.purse = engine.limits = _Purse(engine, self.revisits, orders)
        engine.extensions += [self.revisits, self]
        self._discovering = False
        self._queue: deque[int] = deque()
        self._costs: Floats = np.zeros(0)
        self._steps = self._run()
        # What a crawl has queued is left to `resume`. What a round has queued waits for the next.
        mark, found = self._store.meta("found_by_refresh", (0, None))
        self._mark = mark if found == self._store.totals.found else self._store.totals.found

    def tick(self) -> None:
        next(self._steps, None)

    def holds_back(self) -> bool:
        return not self._discovering

    def busy(self) -> bool:
        return self.purse.ending is None

    def visited(self, visit: Visit, response: Response) -> None:
        self.purse.new_pages += visit.candidate.purpose not in ("revisit", "listing")

    def before_commit(self) -> None:
        self._store.set_meta("round", self.number)
        self._store.set_meta("found_by_refresh", (self._mark, self._store.totals.found))

    def _run(self) -> Iterator[None]:
        """The whole round. It goes on to its next `yield` at each turn of the engine's loop."""
        orders, counted = self._orders, self._orders.unit in ("pages", "share")
        if self._mark < self._store.totals.found:
            left_over = self._store.db.execute(_LEFT_OVER, (self._mark,))
            self.engine.frontier.hold([id for (id,) in left_over])
        listings = Listings(self.engine, self.number)
        listings.start(max(_FEWEST_LISTINGS, int(orders.allowance) if counted else 0))
        while listings.pending and not self._out_of_time(orders.allowance / 2):
            yield
        self._plan()
        reserve = orders.new_share * orders.allowance
        if counted:
            # Rounded up in some rounds and down in others, so that small budgets share fairly.
            reserve = int(reserve + self.number * _GOLDEN % 1)
        for limit in (orders.allowance - reserve, orders.allowance):
            yield from self._revisit(limit)
            if orders.new_share:
                yield from self._discover()
        self.purse.ending = "exhausted"

    def _plan(self) -> None:
        schedule, orders = self._schedule, self._orders
        schedule.catch_up()
        counted = orders.unit in ("pages", "share")
        rows, self._costs = plan_round(
            schedule,
            orders,
            self.engine.clock.wall() / DAY,
            self.engine.settings.delay,
            _SPARE * int(orders.allowance) + 100 if counted else len(schedule.ids),
        )
        self._queue.extend(rows)

    def _revisit(self, limit: float) -> Iterator[None]:
        """Go down the ranking until `limit` is spent, passing over the pages that do not fit."""
        revisits, ids = self.revisits, self._schedule.ids
        timed = self._orders.unit == "seconds"
        rows: dict[int, int] = {}
        too_dear: list[int] = []
        while not self._out_of_time(limit):
            if len(revisits.pending) <= len(rows) // 2 or not revisits.under_way():
                rows = {id: rows[id] for id in revisits.pending if id in rows}
                left = limit - self.purse.spent() - self._costs[list(rows.values())].sum()
                while self._queue and revisits.under_way() < _WINDOW and (timed or left >= 1):
                    if not timed and self._costs[self._queue[0]] > left:
                        if revisits.under_way():
                            break
                        too_dear.append(self._queue.popleft())
                    elif revisits.submit(id := int(ids[row := self._queue.popleft()])):
                        rows[id], left = row, left - self._costs[row]
                if not revisits.under_way():
                    break
            yield
        unsent = revisits.withdraw()
        self._queue.extendleft(reversed(too_dear + [rows[id] for id in rows if id in unsent]))
        while revisits.under_way() and not self._out_of_time(self._orders.allowance):
            yield
        revisits.settle()

    def _discover(self) -> Iterator[None]:
        """Let the engine crawl the new links, as it would any, while the budget lasts."""
        engine, purse = self.engine, self.purse
        self._discovering = True
        while (purse.has_room() or purse.taken) and not self._out_of_time(self._orders.allowance):
            if engine.traffic.idle() and not engine.readers.pending and not purse.taken:
                break
            yield
        self._discovering = False

    def _out_of_time(self, limit: float) -> bool:
        return self._orders.unit == "seconds" and self.purse.spent() >= limit


def plan_round(
    schedule: Schedule, orders: Orders, now: float, delay: float, most: int
) -> tuple[list[int], Floats]:
    """The rows of the `most` pages best worth a revisit, best first, and every row's cost."""
    history = schedule.history
    # After the clock has been put back, no page may be left waiting for its last visit to come.
    np.minimum(history.visited, now, out=history.visited)
    costs: Floats = np.ones(len(history))
    if orders.unit == "bytes":
        costs = history.size.astype(float) + _HEADER_BYTES
    elif orders.unit == "seconds":
        costs = np.maximum(schedule.elapsed, max(delay, 0.01))
    terms = Terms(
        importance=_importance(schedule, orders.importance) * 0.5 ** schedule.misses.astype(float),
        costs=costs,
        shortest=intervals(orders.shortest, schedule.urls(), 0),
        longest=np.where(schedule.misses, np.inf, intervals(orders.longest, schedule.urls())),
    )
    return ranking(schedule.policy, history, now, terms, most).tolist(), costs


def _importance(schedule: Schedule, kind: str) -> Floats | float:
    if kind == "pagerank":
        from lagotto.store.ranks import ranks_of

        return ranks_of(schedule.folder).of(schedule.ids)[0] * len(schedule.ids)
    return schedule.relevance + _LEAST_RELEVANCE if kind == "relevance" else 1.0
