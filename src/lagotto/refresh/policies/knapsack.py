"""A round as a knapsack: each visit has a value and a weight, and the budget is the capacity."""

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Ints

REFILLS = 8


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
