"""Shark-search (Hersovici and others, 1998): inherited relevance, the anchor and its context."""

from collections.abc import Sequence

from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import is_find, relevance
from lagotto.focus.strategies.parts.query import QueryDriven

MATCH = 0.3
"""The likeness from which an anchor matches the query."""


class Shark(QueryDriven):
    delta = 0.5
    """The share of a page's relevance that its links inherit."""
    beta = 0.8
    """The anchor's weight against its context."""
    gamma = 0.5
    """The inheritance's weight against the anchor and the context."""
    hard_floor = 0.3
    """More than a link can get by inheritance alone."""

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        self.refine(visit, sightings)
        if is_find(visit, sightings):
            inherited = self.delta * relevance(visit, sightings)
        else:
            inherited = self.delta * notes.numbers(visit.candidate, 2)[1]
        for sighting, anchor in zip(sightings, self.by_name(sightings), strict=True):
            context = 1.0 if anchor >= MATCH else self.by_words(sighting.link.context)
            nearby = self.beta * anchor + (1 - self.beta) * context
            score = self.gamma * inherited + (1 - self.gamma) * nearby
            notes.keep_best(sighting, score, inherited, nearby)

    def explain(self, candidate: Candidate) -> list[str]:
        _, inherited, nearby = notes.numbers(candidate, 3)
        return [f"its anchor and context score {nearby:.2f}", f"it inherits {inherited:.2f}"]
