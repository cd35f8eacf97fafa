"""Best-first: a link is as good as the most relevant page that holds it."""

from collections.abc import Sequence

from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, relevance


class Parent(Focused):
    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self.hard_floor = brief.settings.min_relevance

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        score = relevance(visit, sightings)
        for sighting in sightings:
            notes.keep_best(sighting, score)

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"the best page that links to it has relevance {self.score([candidate])[0]:.2f}"]
