"""Depth-first: the newest page's links first, in the order of the page."""

from collections.abc import Sequence

from lagotto.core.protocols import Brief, Judge, Strategy
from lagotto.core.records import Candidate, Sighting, Visit


class DepthFirst(Strategy):
    resight = False

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        pass

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        # A page's new links swap their places in the order of finding, so its first is newest.
        new = [sighting.candidate for sighting in sightings if sighting.new]
        for candidate, mirror in zip(new, reversed(new), strict=True):
            candidate.features = mirror.order.to_bytes(6, "little")

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [int.from_bytes(candidate.features, "little") for candidate in candidates]

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"it was link number {candidate.order}, and the newest page's links go first"]
