"""How often each page changes by itself, pooling the evidence of its site, folder and family."""

from typing import Any

import numpy as np

from lagotto.revisit.arrays import Floats, Ints, Stored, grown
from lagotto.revisit.formulas import unchanged_share
from lagotto.revisit.groups import FAMILY, FOLDER, SITE
from lagotto.revisit.history import History, Visits

USUAL_LIFETIME = 300.0
"""Days between changes, as assumed before any visit. It weighs as much as one change."""
HALF_LIFE = 730.0
"""Days after which evidence counts half."""
SIZE_POWER = 0.25
"""A page with more text has more to edit."""
YOUTH_BOOST, YOUTH = 8.0, 20.0
"""At age t, a page changes 1 + YOUTH_BOOST / (1 + t / YOUTH) times as often as when it is old."""
SPREAD, SPREAD_WEIGHT = 0.5, 10.0
"""The variance of a factor as assumed at first, and how many groups' evidence that is worth."""


class Rates(Stored):
    """A rate is a product of gamma-Poisson factors, from the whole collection down to the page.

    Each factor is (changes + k) / (expected changes + k), so it stays near 1 until the evidence
    says otherwise. k is the inverse of the variance among the groups of its kind.
    """

    def __init__(self) -> None:
        self.changes = np.zeros(0)
        self.exposure = np.zeros(0)
        """The time in which a change would have been noticed, with youth counting for more."""
        self.dated = 0.0

    def settled(self, history: History, hunch: Floats) -> Floats:
        """Each page's rate once it is old. `hunch` is a factor from other knowledge."""
        self.changes = grown(self.changes, len(history))
        self.exposure = grown(self.exposure, len(history))
        size = np.log(history.size + 200)
        rates: Floats = hunch * np.exp(SIZE_POWER * (size - size.mean()).clip(-4, 4))
        rates *= (self.changes.sum() + 1) / (self.exposure @ rates + USUAL_LIFETIME)
        for kind in (SITE, FOLDER, FAMILY):
            groups = history.groups[:, kind]
            sums: list[Any] = [
                np.bincount(groups, n) for n in (self.changes, self.exposure * rates)
            ]
            rates *= _factors(*sums)[groups]
        return rates * _factors(self.changes, self.exposure * rates)

    def observe(self, history: History, visits: Visits, own: Floats, share: Floats) -> None:
        """`own` changes were expected, and this `share` of a change found is the page's own."""
        now = float(visits.times.max())
        kept = 0.5 ** (max(0, now - self.dated) / HALF_LIFE)
        self.changes *= kept
        self.exposure *= kept
        self.dated = now
        # Only the first change of an interval is noticed, so the time after it is no exposure.
        before_change = (unchanged_share(own) - np.exp(-own)) / -np.expm1(-own)
        found = visits.changed * share
        span = aged_time(history, visits.times, visits.pages)
        self.changes[visits.pages] += found
        self.exposure[visits.pages] += span * (1 - found * (1 - before_change.clip(0, 0.5)))


def youth(history: History, now: float) -> Floats:
    """How many times as often each page changes now as it will when it is old."""
    return 1 + YOUTH_BOOST / (1 + np.maximum(now - history.born, 0) / YOUTH)


def aged_time(history: History, now: float | Floats, pages: Ints | slice = slice(None)) -> Floats:
    """The integral of `youth` since the last visit."""
    waited = history.waited(now, pages)
    age = np.maximum(history.visited[pages] - history.born[pages], 0)
    return waited + YOUTH_BOOST * YOUTH * np.log1p(waited / (age + YOUTH))


def _factors(changes: Floats, expected: Floats) -> Floats:
    # The method of moments, with weights that keep one large group from deciding alone.
    weights = 1 / (1 + expected) ** 2
    excess = weights @ ((changes - expected) ** 2 - expected)
    variance = (excess + SPREAD_WEIGHT * SPREAD) / (weights @ expected**2 + SPREAD_WEIGHT)
    k = 1 / np.clip(variance, 0.1, 2)
    factors: Floats = (changes + k) / (expected + k)
    return factors
