"""How the crawl has fared lately, which sets what counts as a good yield."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_LONG, _SHORT = 500, 12
"""The fetches over which the mean worth, and the rate of finds, are taken."""
_HOT = 0.3
_FETCHES, _MEAN, _FINDS, _USUAL, _HEAT = range(5)


class HarvestRate:
    """`usual` and `heat` change only on `settle`, so scores stay comparable in between."""

    def __init__(self, floor: float) -> None:
        """A group that is new is taken to yield at least `floor`, so that it gets its chance."""
        self._floor = floor
        self.figures = np.array([0, floor, 0, floor, 0])

    @property
    def mean(self) -> float:
        """The mean worth of the latest fetches."""
        return float(self.figures[_MEAN])

    @property
    def usual(self) -> float:
        return float(self.figures[_USUAL])

    @property
    def heat(self) -> float:
        """0 while the crawl is searching for its subject, and 1 while it is gathering."""
        return float(self.figures[_HEAT])

    def count(self, worth: float, weight: float) -> None:
        """Record a fetch. With no weight, `worth` is what an earlier one has gained."""
        figures = self.figures
        figures[_FETCHES] += weight
        surplus = weight * (worth - self.mean) if weight else worth
        figures[_MEAN] += surplus / min(figures[_FETCHES] + 3, _LONG)
        found = 1.0 if worth > 0.5 else 0.0
        figures[_FINDS] += weight * (found - figures[_FINDS]) / _SHORT

    def take_mean(self, figures: NDArray[Any]) -> None:
        """Measure yields by the mean in another's figures."""
        self.figures[_MEAN] = figures[_MEAN]
        self.settle()

    def settle(self) -> None:
        self.figures[_USUAL] = max(self.mean, self._floor)
        self.figures[_HEAT] = min(1.0, self.figures[_FINDS] / _HOT)
