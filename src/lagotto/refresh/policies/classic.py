"""The textbook policies. Each page's rate is estimated from its own visits."""

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Stored, grown
from lagotto.refresh.policies.formulas import rate_from_even_visits, visit_value
from lagotto.refresh.policies.history import History, Visits
from lagotto.refresh.policies.policy import Policy


def own_rates(history: History) -> Floats:
    """Each page's rate. One change at the collection's pace is added, so that none is zero."""
    changes = history.visits * rate_from_even_visits(history.visits, history.changes)
    usual_lifetime = (history.watched.sum(dtype=float) + 100) / (changes.sum() + 1)
    rates: Floats = (changes + 1) / (history.watched + usual_lifetime)
    return rates


class RoundRobin(Policy):
    """Every page in turn."""

    weighs = False

    def values(self, history: History, now: float) -> Floats:
        return (history.turns - history.turn).astype(float)


class Proportional(Stored, Policy):
    """Visits in proportion to the change rate: each page earns its share, and a visit costs 1."""

    def __init__(self) -> None:
        self.credit = np.zeros(0)

    def values(self, history: History, now: float) -> Floats:
        credit: Floats = grown(self.credit, len(history))
        return np.exp(credit)

    def observe(self, history: History, visits: Visits) -> None:
        rates = own_rates(history)
        self.credit = grown(self.credit, len(history))
        self.credit += rates * len(visits.pages) / rates.sum()
        self.credit[visits.pages] -= 1
        self.credit = self.credit.clip(-2, 2)


class Weighted(Policy):
    """Always the pages likeliest to have changed."""

    def values(self, history: History, now: float) -> Floats:
        return -np.expm1(-own_rates(history) * history.waited(now))


class Optimal(Policy):
    """Cho and Garcia-Molina's schedule for the best freshness."""

    def values(self, history: History, now: float) -> Floats:
        rates = own_rates(history) * history.restlessness()
        return visit_value(rates * history.waited(now), rates)
