"""What is learned about each term, within a bound on memory."""

import heapq
from collections.abc import Callable

import numpy as np

from lagotto.core.protocols import Arrays

MAX_TERMS = 200_000


class TermTable(dict[str, float]):
    """A number for each term. The empty term can hold a total or a bias."""

    def add(self, terms: list[str], amount: float) -> None:
        for term in terms:
            self[term] = self.get(term, 0.0) + amount
        if len(self) > MAX_TERMS:
            for term in heapq.nsmallest(MAX_TERMS // 2, self, key=lambda t: abs(self[t])):
                del self[term]

    def best(self, key: Callable[[str], float]) -> list[str]:
        """The eight terms for which `key` is highest, and above 0."""
        ranked = heapq.nlargest(8, filter(None, self), key=key)
        return [term for term in ranked if key(term) > 0]

    def state(self, name: str) -> Arrays:
        text = np.frombuffer("\n".join(self).encode(), np.uint8)
        return {f"{name}_terms": text, f"{name}_values": np.fromiter(self.values(), float)}

    def load(self, state: Arrays, name: str) -> None:
        """Take the table called `name`. Another strategy's state has none, and changes nothing."""
        values = state.get(f"{name}_values", ())
        if len(values):
            terms = state[f"{name}_terms"].tobytes().decode().split("\n")
            self.clear()
            self.update(zip(terms, map(float, values), strict=True))
