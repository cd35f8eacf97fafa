"""Depth-first: the newest page's links first, in the order of the page."""

from collections.abc import Sequence

from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Blind


class DepthFirst(Blind):
    resight = False

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        # A page's new links swap their places in the order of finding, so its first is newest.
        new = [sighting.candidate for sighting in sightings if sighting.new]
        for candidate, mirror in zip(new, reversed(new), strict=True):
            notes.write(candidate, mirror.order)

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"it was link number {candidate.order}, and the newest page's links go first"]
