"""Boosted trees, run in NumPy. `scripts/fit_page_model.py` makes them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
LEAVES = 16
_COLUMNS_AT_ONCE = 512


@cache
def _lowest_bit() -> NDArray[np.uint8]:
    numbers = np.arange(1 << LEAVES)
    return np.asarray(np.log2(np.maximum(numbers & -numbers, 1)), np.uint8)


class Forest(NamedTuple):
    """Every test of every tree is made at once, as in QuickScorer (Lucchese and others, 2015).

    A test that sends a sample right rules out the leaves to its left. The first leaf that no test
    rules out is the sample's.
    """

    features: NDArray[np.int16]
    """A row for each test and a column for each tree, as in `thresholds` and `left_leaves`."""
    thresholds: Floats
    left_leaves: NDArray[np.uint16]
    values: Floats
    """A row for each tree and a column for each leaf."""

    def chances(self, table: Floats) -> Floats:
        """`table` has a row for each feature and a column for each sample."""
        firsts = np.arange(0, self.values.size, LEAVES)[:, None]
        sums = np.zeros(table.shape[1], np.float32)
        for start in range(0, len(sums), _COLUMNS_AT_ONCE):
            part = np.ascontiguousarray(table[:, start : start + _COLUMNS_AT_ONCE])
            goes_right = part[self.features] > self.thresholds[:, :, None]
            ruled_out = np.bitwise_or.reduce(goes_right * self.left_leaves[:, :, None])
            leaves = _lowest_bit().take(~ruled_out)
            sums[start : start + _COLUMNS_AT_ONCE] = self.values.take(firsts + leaves).sum(axis=0)
        chances: Floats = 1 / (1 + np.exp(-sums))
        return chances
