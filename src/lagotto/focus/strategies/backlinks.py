"""The link with the most known in-links first (Cho, Garcia-Molina and Page, 1998)."""

from collections.abc import Sequence

from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Blind


class Backlinks(Blind):
    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        for candidate in {sighting.candidate for sighting in sightings}:
            notes.write(candidate, notes.numbers(candidate, 1)[0] + 1)

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"fetched pages that link to it: {notes.numbers(candidate, 1)[0]:.0f}"]
