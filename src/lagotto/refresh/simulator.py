"""Replays a trace through a policy, which sees only its visits and the signals that it is granted.

Visits happen in one batch at the end of each day, and what is left of a day's budget is carried
to the next. A new page is fetched free when it appears, and a deleted one leaves free. Staleness
is measured from the exact time of each change.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lagotto.refresh.budget import Budget
from lagotto.refresh.policies.arrays import Floats, Ints
from lagotto.refresh.policies.history import HEADER, SITEMAP, History, Visits
from lagotto.refresh.policies.policy import Policy
from lagotto.refresh.policies.rounds import Terms, choose
from lagotto.refresh.trace import Trace


class Score(NamedTuple):
    freshness: float
    age_days: float
    downloads: int
    changes_caught: int
    """Visits that found a change."""
    missed_updates: int
    """Versions that were replaced or deleted before any visit saw them."""


def replay(
    trace: Trace, policy: Policy, daily: Budget, signals: str = "none", terms: Terms | None = None
) -> Score:
    terms = terms or Terms()
    if daily.unit == "bytes":
        terms = replace(terms, costs=np.maximum(trace.sizes, 1))
    web, history = _Web(trace), History()
    downloads = caught = 0
    allowance = 0.0
    for day in range(1, trace.days + 1):
        web.advance(day)
        _add_new_pages(web, history, day, signals)
        history.live[:] = trace.deleted[: len(history)] >= day
        history.claimed[:, SITEMAP] = web.sitemap(signals, day)[: len(history)]
        today = terms.first(len(history))
        costs = np.broadcast_to(today.costs, len(history))
        allowance += daily.allowance(int(history.live.sum()))
        # The margin keeps sums such as ten times 0.1 from falling short of a whole visit.
        pages = choose(policy, history, day, allowance + 1e-9, today)
        allowance = min(allowance - costs[pages].sum(), costs.max())
        if len(pages):
            visits = Visits(pages, np.full(len(pages), float(day)), web.unseen[pages] > 0)
            if signals == "last-modified":
                history.claimed[pages, HEADER] = web.modified[pages]
            policy.observe(history, visits)
            history.record(visits)
            web.settle(pages, day)
            downloads, caught = downloads + len(pages), caught + int(visits.changed.sum())
    end = np.minimum(trace.deleted, trace.days)
    pending = int(np.count_nonzero(web.unseen[np.isinf(trace.deleted)]))
    web.settle(np.arange(len(end)), end)
    lifetime = max(float((end - trace.born).sum()), 1e-9)
    missed = len(trace.change_times) - caught - pending
    return Score(1 - web.stale_time / lifetime, web.age_time / lifetime, downloads, caught, missed)


class _Web:
    """The truth, which no policy sees."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.modified = trace.born.copy()
        self.stale_since = np.full(len(trace.born), np.inf)
        self.unseen = np.zeros(len(trace.born), int)
        self.stale_time = self.age_time = 0.0

    def advance(self, day: int) -> None:
        today = slice(*np.searchsorted(self.trace.change_times, [day - 1, day]))
        pages, times = self.trace.change_pages[today], self.trace.change_times[today]
        np.minimum.at(self.stale_since, pages, times)
        np.maximum.at(self.modified, pages, times)
        np.add.at(self.unseen, pages, 1)

    def settle(self, pages: Ints, now: float | Floats) -> None:
        """End the pages' staleness, and add it to the totals."""
        stale = np.maximum(now - self.stale_since[pages], 0)
        self.stale_time += float(stale.sum())
        self.age_time += float(stale @ stale) / 2
        self.stale_since[pages], self.unseen[pages] = np.inf, 0

    def sitemap(self, signals: str, day: float) -> Floats:
        if signals in ("sitemap", "frozen"):
            return self.modified if signals == "sitemap" else self.trace.born
        return np.full(len(self.modified), day if signals == "just-now" else np.nan)


def _add_new_pages(web: _Web, history: History, day: int, signals: str) -> None:
    trace = web.trace
    new = slice(len(history), int(np.searchsorted(trace.born, day)))
    if len(born := trace.born[new]):
        history.add(trace.urls[new], born, trace.sizes[new], young=born > 0)
        if signals != "none":
            source = HEADER if signals == "last-modified" else SITEMAP
            history.claimed[new, source] = history.claimed_before[new, source] = born
