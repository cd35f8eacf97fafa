"""Breadth-first: the oldest link first."""

from collections.abc import Sequence

from lagotto.core.records import Candidate
from lagotto.focus.strategies.parts.base import Blind


class BreadthFirst(Blind):
    resight = False
    sequential = False

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [-candidate.order for candidate in candidates]

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"it was link number {candidate.order}, and the oldest goes first"]
