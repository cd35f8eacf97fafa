"""Choosing a round, as a knapsack: each visit has a value and a cost, within a budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lagotto.core.patterns import compile_pattern
from lagotto.refresh.policies.arrays import DAY, Floats, Ints
from lagotto.refresh.policies.history import History
from lagotto.refresh.policies.policy import Policy

REFILLS = 8
LONGEST_SWEEPS = 10
"""No page is given up for longer than it takes to visit every page this many times."""


@dataclass(frozen=True)
class Terms:
    """What the user says about pages. Each is one number for all, or one for each page."""

    importance: Floats | float = 1.0
    costs: Floats | float = 1.0
    """In the unit of the budget."""
    shortest: Floats | float = 0.0
    longest: Floats | float = np.inf

    def first(self, count: int) -> "Terms":
        """The terms of the first `count` pages."""
        return Terms(*(term[:count] if np.ndim(term) else term for term in vars(self).values()))


def intervals(
    rules: Sequence[tuple[str, float]], urls: Iterable[str], default: float = np.inf
) -> Floats | float:
    """Each page's interval in days, from patterns and seconds. The last rule that matches wins."""
    days: Floats | float = default
    if any(pattern for pattern, _ in rules):
        urls = list(urls)
    for pattern, seconds in rules:
        if pattern:
            matches = np.fromiter(map(bool, map(compile_pattern(pattern), urls)), bool)
            days = np.where(matches, seconds / DAY, days)
        else:
            days = seconds / DAY
    return days


def ranking(policy: Policy, history: History, now: float, terms: Terms, most: int) -> Ints:
    """The `most` pages that may be visited, overdue ones first and then by value for cost."""
    waited = history.waited(now)
    pages = np.flatnonzero(history.live & (waited >= terms.shortest))
    if not len(pages) or not most:
        return pages[:0]
    scores = policy.values(history, now)
    if policy.weighs:
        scores = scores * terms.importance / terms.costs
    overdue = waited / np.maximum(terms.longest, 1e-9)
    overdue = np.maximum(overdue, (history.turns - history.turn) / (LONGEST_SWEEPS * len(history)))
    scores = np.where(overdue >= 1, (scores.max() + 1) * (1 + overdue), scores)
    return pages[best_first(scores[pages], most)]


def choose(policy: Policy, history: History, now: float, budget: float, terms: Terms) -> Ints:
    """The pages to visit when costs are known beforehand. They add up to `budget` at most."""
    costs = np.broadcast_to(terms.costs, len(history))
    most = int(min(budget / costs.min(), len(history)))
    return pack(ranking(policy, history, now, terms, most), costs, budget)


def divisible_shares(weights: Floats, capacity: float) -> Floats:
    """How much of each item fits, taking them in order and cutting the last."""
    shares: Floats = (capacity - np.cumsum(weights)) / weights + 1
    return shares.clip(0, 1)


def pack(order: Ints, weights: Floats, capacity: float) -> Ints:
    """Take whole items in `order`, then fill the gap with later ones that still fit.

    In order of value for weight, this is within one item of the best possible.
    """
    taken = [order[:0]]
    for _ in range(REFILLS):
        order = order[weights[order] <= capacity]
        if not len(order):
            break
        count = max(1, np.count_nonzero(divisible_shares(weights[order], capacity) == 1))
        taken.append(order[:count])
        capacity -= float(weights[order[:count]].sum())
        order = order[count:]
    return np.concatenate(taken)


def best_first(scores: Floats, count: int) -> Ints:
    """The places of the `count` highest scores, highest first."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    best = np.argpartition(-scores, count)[:count]
    return best[np.argsort(-scores[best], kind="stable")]
