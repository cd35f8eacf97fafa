"""Freshness and age of pages that change as Poisson processes.

The source is Cho and Garcia-Molina: "Effective page refresh policies for web crawlers" and
"Estimating frequency of change", both of 2003.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lagotto.refresh.policies.arrays import Floats


def unchanged_share(changes: Floats) -> Floats:
    """The share of an interval before its first change, if it expects this many changes."""
    changes = np.maximum(changes, 1e-12)
    return -np.expm1(-changes) / changes


def freshness(rates: Floats, frequencies: Floats) -> Floats:
    """The share of time that a copy is fresh, under evenly spaced visits."""
    with np.errstate(divide="ignore"):
        return unchanged_share(rates / frequencies)


def visit_value(changes: Floats, rates: Floats) -> Floats:
    """The fresh time gained by visiting a page that is expected to have changed so often.

    It is the derivative of freshness by frequency, so the best schedule visits every page when
    this reaches one common level. It never exceeds 1 / rate: a fast page is not worth much.
    """
    exact = -np.expm1(-changes) - changes * np.exp(-changes)
    return np.where(changes < 1e-4, changes * changes / 2, exact) / rates


def frequencies_at(
    level: Floats, rates: Floats, value: Callable[[Floats, Floats], Floats] = visit_value
) -> Floats:
    """The visits a day that each page gets, if it is visited whenever that is worth `level`."""
    changes = solve(lambda changes: value(changes, rates) > level, rates.shape)
    return np.where(changes < 1e11, rates / changes, 0)


def rate_from_even_visits(visits: Any, changes: Any) -> Any:
    """Changes for each interval between visits, with the bias of the plain count removed."""
    return -np.log((visits - changes + 0.5) / (visits + 0.5))


def solve(enough: Callable[[Floats], Any], shape: tuple[int, ...] = ()) -> Floats:
    """The least positive numbers that are `enough`, by bisection from 1e-12 to 1e12."""
    low, high = np.full(shape, 1e-12), np.full(shape, 1e12)
    for _ in range(32):
        middle = np.sqrt(low * high)
        above = enough(middle)
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return high
