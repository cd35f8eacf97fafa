"""A link is as good as its anchor and the words around it."""

from collections.abc import Sequence

from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.query import QueryDriven

ANCHOR_SHARE = 0.8


class Anchor(QueryDriven):
    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        self.refine(visit, sightings)
        for sighting, anchor in zip(sightings, self.by_name(sightings), strict=True):
            context = self.by_words(sighting.link.context)
            score = ANCHOR_SHARE * anchor + (1 - ANCHOR_SHARE) * context
            notes.keep_best(sighting, score, anchor, context)

    def explain(self, candidate: Candidate) -> list[str]:
        _, anchor, context = notes.numbers(candidate, 3)
        return [f"its anchor scores {anchor:.2f}", f"the words around it score {context:.2f}"]
