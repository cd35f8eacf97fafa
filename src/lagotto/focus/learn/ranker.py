"""Weighs the signals of a link against each other, by logistic regression."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MEMORY = 2000
_STEPS = 4


class Ranker:
    """Fitted to the latest fetches, and held near `prior` until they say otherwise."""

    def __init__(self, prior: Floats, stiffness: Floats) -> None:
        self.prior, self.weights, self._stiffness = prior.copy(), prior.copy(), stiffness
        self.cases = np.zeros((MEMORY, len(prior) + 2), np.float32)
        """A ring of fetches: the signals that each had, then its worth and its weight."""
        self.n = np.zeros((), np.int64)

    @property
    def count(self) -> int:
        return int(self.n)

    def lean_on(self, weights: Floats) -> None:
        """Take another ranker's weights as the prior."""
        if weights.shape == self.prior.shape:
            self.prior[:] = weights
            if not self.count:
                self.weights[:] = weights

    def remember(self, signals: Floats, worth: float, weight: float) -> int:
        """Keep a fetch for the next fit, and return its number."""
        number = self.count
        case = self.cases[number % MEMORY]
        case[:-2], case[-2:] = signals, (worth, weight)
        self.n += 1
        return number

    def correct(self, number: int, worth: float) -> None:
        if max(0, self.count - MEMORY) <= number:
            self.cases[number % MEMORY, -2] = worth

    def fit(self) -> None:
        """Damped Newton steps toward the most probable weights."""
        cases = self.cases[: self.count]
        signals, worth, weight = cases[:, :-2], cases[:, -2], cases[:, -1]
        for _ in range(_STEPS):
            chance = logistic(signals @ self.weights)
            slope = signals.T @ (weight * (chance - worth))
            slope += self._stiffness * (self.weights - self.prior)
            curve = (signals.T * (weight * chance * (1 - chance))) @ signals
            step = np.linalg.solve(curve.astype(float) + np.diag(self._stiffness), slope)
            reach = float(np.abs(signals @ step).max(initial=0))
            self.weights -= step / max(1.0, reach / 2)
            if reach < 0.2:
                break


def logistic(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-np.minimum(np.maximum(log_odds, -60), 15)))
    return chance
