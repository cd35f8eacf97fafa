"""Guesses from a page's words how it would be judged with the embedding model, at far less cost."""

import numpy as np

from lagotto.focus.judges.terms import TERMS, Terms

_APPRENTICESHIP = 150
_AUDIT_EVERY = 64
_RATE = 0.7
_CERTAIN = 5.0
"""Log-odds past this need not be told apart."""
_FAMILIAR = 0.55
"""The share of a page's words that must have been met before, for a guess to mean anything."""
_SURE = 2.0
"""Standard errors between a guess and the decision."""


class Screen:
    """A linear model, trained by normalised least mean squares on the pages that were embedded."""

    def __init__(self) -> None:
        self.weights = np.zeros(TERMS, np.float32)
        self.progress = np.zeros(3)  # Lessons, mean squared error, mean log-odds.
        self._skipped = 0

    def guess(self, terms: Terms) -> float:
        return float(self.progress[2] + self.weights[terms].sum() / (len(terms) + 10))

    def settles(self, terms: Terms, margin: float) -> bool:
        """Whether a guess this far from the decision may stand. Some are checked regardless."""
        lessons, variance, _ = self.progress.tolist()
        if lessons < _APPRENTICESHIP or margin**2 < _SURE**2 * variance:
            return False
        if np.count_nonzero(self.weights[terms]) < _FAMILIAR * len(terms):
            return False
        self._skipped += 1
        return self._skipped % _AUDIT_EVERY > 0

    def learn(self, terms: Terms, odds: float) -> None:
        error = min(max(odds, -_CERTAIN), _CERTAIN) - self.guess(terms)
        self.weights[terms] += _RATE * error
        lessons = self.progress[0] + 1
        self.progress += 1, (error**2 - self.progress[1]) / min(lessons, 50), 0.02 * error

    def doubt(self) -> None:
        """What is wanted has changed, so the guesses must prove themselves again."""
        self.progress[0] = min(self.progress[0], _APPRENTICESHIP * 2 // 3)
