"""How often each page changes by itself, pooling the evidence of its site, folder and family."""

from typing import Any

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Ints, Stored, grown
from lagotto.refresh.policies.formulas import unchanged_share
from lagotto.refresh.policies.groups import FAMILY, FOLDER, SITE
from lagotto.refresh.policies.history import History, Visits

USUAL_LIFETIME = 300.0
"""Days between changes, as assumed before any visit. It weighs as much as one change."""
HALF_LIFE = 730.0
"""Days after which evidence counts half."""
SIZE_POWER = 0.25
"""A page with more text has more to edit. A factor for each class of size corrects this."""
YOUTH = 20.0
"""At age t, a page changes 1 + boost / (1 + t / YOUTH) times as often as when it is old."""
FIRST_BOOST, BOOST_WEIGHT = 8.0, 4.0
"""The boost as assumed at first, and how many changes' evidence that is worth."""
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
        """The time in which a change would have been noticed."""
        self.young_exposure = np.zeros(0)
        """The same, counted by how young the page was."""
        self.young_changes = self.young_expected = 0.0
        """The changes that were put down to youth, and those that a boost of 1 would bring."""
        self.dated = 0.0

    @property
    def boost(self) -> float:
        expected = self.young_expected + BOOST_WEIGHT / FIRST_BOOST
        return (self.young_changes + BOOST_WEIGHT) / expected

    def youth(self, history: History, now: float) -> Floats:
        """How many times as often each page changes now as it will when it is old."""
        return 1 + self.boost / (1 + np.maximum(now - history.born, 0) / YOUTH)

    def aged_time(
        self, history: History, now: float | Floats, pages: Ints | slice = slice(None)
    ) -> Floats:
        """The integral of `youth` since the last visit."""
        waited = history.waited(now, pages)
        return waited + self.boost * _young_time(history, waited, pages)

    def settled(self, history: History, hunch: Floats) -> Floats:
        """Each page's rate once it is old. `hunch` is a factor from other knowledge."""
        self.changes = grown(self.changes, len(history))
        self.exposure = grown(self.exposure, len(history))
        self.young_exposure = grown(self.young_exposure, len(history))
        exposure = self.exposure + self.boost * self.young_exposure
        size = np.log(history.size + 200)
        rates: Floats = hunch * np.exp(SIZE_POWER * (size - size.mean()).clip(-4, 4))
        rates *= (self.changes.sum() + 1) / (exposure @ rates + USUAL_LIFETIME)
        site, folder, family = (history.groups[:, kind] for kind in (SITE, FOLDER, FAMILY))
        for groups in (site, size.astype(np.intp), folder, family):
            sums: list[Any] = [np.bincount(groups, n) for n in (self.changes, exposure * rates)]
            rates *= _factors(*sums)[groups]
        return rates * _factors(self.changes, exposure * rates)

    def observe(self, history: History, visits: Visits, own: Floats, share: Floats) -> None:
        """`own` changes were expected, and this `share` of a change found is the page's own."""
        now = float(visits.times.max())
        kept = 0.5 ** (max(0, now - self.dated) / HALF_LIFE)
        self.changes *= kept
        self.exposure *= kept
        self.young_exposure *= kept
        self.young_changes *= kept
        self.young_expected *= kept
        self.dated = now
        # Only the first change of an interval is noticed, so the time after it is no exposure.
        before_change = (unchanged_share(own) - np.exp(-own)) / -np.expm1(-own)
        found = visits.changed * share
        noticed = 1 - found * (1 - before_change.clip(0, 0.5))
        waited = history.waited(visits.times, visits.pages)
        young = _young_time(history, waited, visits.pages)
        self.changes[visits.pages] += found
        self.exposure[visits.pages] += waited * noticed
        self.young_exposure[visits.pages] += young * noticed
        # A step of expectation maximisation for the boost.
        for_each_boost = young / (waited + self.boost * young)
        self.young_changes += float(found @ for_each_boost) * self.boost
        self.young_expected += float((own * noticed) @ for_each_boost)


def _young_time(history: History, waited: Floats, pages: Ints | slice) -> Floats:
    """The integral of 1 / (1 + age / YOUTH) over the time since the last visit."""
    age = np.maximum(history.visited[pages] - history.born[pages], 0)
    return YOUTH * np.log1p(waited / (age + YOUTH))


def _factors(changes: Floats, expected: Floats) -> Floats:
    # The method of moments, with weights that keep one large group from deciding alone.
    weights = 1 / (1 + expected) ** 2
    excess = weights @ ((changes - expected) ** 2 - expected)
    variance = (excess + SPREAD_WEIGHT * SPREAD) / (weights @ expected**2 + SPREAD_WEIGHT)
    k = 1 / np.clip(variance, 0.1, 2)
    return (changes + k) / (expected + k)
