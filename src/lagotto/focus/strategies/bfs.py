"""Breadth-first: the oldest link first."""

from collections.abc import Sequence

from lagotto.core.protocols import Brief, Judge, Strategy
from lagotto.core.records import Candidate


class BreadthFirst(Strategy):
    resight = False
    sequential = False

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        pass

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [-candidate.order for candidate in candidates]

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"it was link number {candidate.order}, and the oldest goes first"]
