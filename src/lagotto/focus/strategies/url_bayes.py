"""Naive Bayes on the terms of URLs, with a find's reward passed back along the path to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lagotto.core.protocols import Arrays, Brief, Judge, Stale
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, is_find
from lagotto.focus.strategies.parts.bayes import Bayes
from lagotto.focus.strategies.parts.memory import Recent, Rescoring
from lagotto.focus.strategies.parts.terms import terms, url_terms

DECAY = 0.5
PATIENCE = 5
"""The steps with no find after which a branch is given up. Also how far back reward goes."""


@dataclass(slots=True)
class Fetched:
    terms: list[str]
    parent: int | None
    reward: float = 0.0


class UrlBayes(Focused):
    hard_floor = 0.0
    """Only the links of a branch that was given up score below 0."""

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._bayes = Bayes("url")
        self._fetched: Recent[Fetched] = Recent()
        self._rescoring = Rescoring()
        for term in terms(brief.settings.topic or ""):
            self._bayes.learn([term], 1)

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        dull = 0.0
        if not visit.document.listing:
            page = Fetched(url_terms(visit.url), visit.candidate.parent)
            self._fetched[visit.id] = page
            self._bayes.learn(page.terms, 0)
            if is_find(visit, sightings):
                self._reward(page)
            else:
                dull = notes.numbers(visit.candidate, 1)[0] + 1
        for sighting in sightings:
            if sighting.new or dull < notes.numbers(sighting.candidate, 1)[0]:
                notes.write(sighting.candidate, dull, words=url_terms(sighting.link.url))

    def _reward(self, page: Fetched) -> None:
        for back in range(PATIENCE):
            if (more := DECAY**back - page.reward) > 0:
                self._bayes.credit(page.terms, more)
                page.reward += more
            if page.parent is None or page.parent not in self._fetched:
                return
            page = self._fetched[page.parent]

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [self._score(candidate) for candidate in candidates]

    def _score(self, candidate: Candidate) -> float:
        chance = self._bayes.probability(notes.words(candidate))
        return chance - 1 if _given_up(candidate) else chance

    def stale(self, in_memory: int) -> Stale:
        return self._rescoring.stale(in_memory)

    def explain(self, candidate: Candidate) -> list[str]:
        weights = {term: self._bayes.weight(term) for term in notes.words(candidate)}
        ranked = sorted(weights, key=lambda term: -abs(weights[term]))[:5]
        reasons = [f"its branch had no find for {PATIENCE} steps"] if _given_up(candidate) else []
        return reasons + [f"{term!r} in its URL counts {weights[term]:+.2f}" for term in ranked]

    def evidence(self) -> list[str]:
        return [f"URLs with {term!r} lead to finds" for term in self._bayes.best_terms()]

    def state(self) -> Arrays:
        return self._bayes.state()

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._bayes.load(state)


def _given_up(candidate: Candidate) -> bool:
    return notes.numbers(candidate, 1)[0] >= PATIENCE
