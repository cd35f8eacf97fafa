"""Naive Bayes on the presence of terms, trained one example at a time."""

import math

from lagotto.core.protocols import Arrays
from lagotto.focus.strategies.parts.table import TermTable

SMOOTHING = 2.0
"""Imagined examples at the base rate for each term, so that an unknown term says nothing."""
INDEPENDENT_TERMS = 8
"""A page's terms repeat each other's evidence. More than this many are averaged, not added."""


class Bayes:
    def __init__(self, name: str) -> None:
        self._name = name
        self._seen, self._wanted = TermTable(), TermTable()
        self._weights: dict[str, float] = {}

    def learn(self, terms: list[str], wanted: float) -> None:
        """Count an example that is wanted to a degree from 0 to 1."""
        self._seen.add(["", *terms], 1)
        self.credit(terms, wanted)

    def credit(self, terms: list[str], more: float) -> None:
        """An example that was counted before has turned out to be wanted more."""
        if more:
            self._wanted.add(["", *terms], more)
        self._weights.clear()

    @property
    def finds(self) -> float:
        return self._wanted.get("", 0.0)

    @property
    def _base_rate(self) -> float:
        return (self.finds + 0.5) / (self._seen.get("", 0.0) + 2)

    def weight(self, term: str) -> float:
        """log P(term | wanted) / P(term | unwanted)."""
        if (weight := self._weights.get(term)) is None:
            base, wanted = self._base_rate, self._wanted.get(term, 0.0)
            unwanted = max(self._seen.get(term, 0.0) - wanted, 0.0)
            weight = math.log((wanted / base + SMOOTHING) / (unwanted / (1 - base) + SMOOTHING))
            self._weights[term] = weight
        return weight

    def probability(self, terms: list[str]) -> float:
        evidence = sum(map(self.weight, terms)) / max(len(terms) / INDEPENDENT_TERMS, 1)
        base = self._base_rate
        return base / (base + (1 - base) * math.exp(-evidence))

    def best_terms(self) -> list[str]:
        return self._wanted.best(lambda term: self.weight(term) * math.log1p(self._wanted[term]))

    def state(self) -> Arrays:
        name = self._name
        return {**self._seen.state(f"{name}_seen"), **self._wanted.state(f"{name}_wanted")}

    def load(self, state: Arrays) -> None:
        self._seen.load(state, f"{self._name}_seen")
        self._wanted.load(state, f"{self._name}_wanted")
        self._weights.clear()
