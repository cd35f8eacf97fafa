"""A link is as good as naive Bayes finds its page (Chakrabarti, van den Berg and Dom, 1999)."""

from collections.abc import Sequence

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, is_find, relevance
from lagotto.focus.strategies.parts.bayes import Bayes
from lagotto.focus.strategies.parts.terms import page_terms

HALF_TRUST = 3
"""The classifier trains on the crawl's own verdicts. With this many finds it counts for half."""


class PageBayes(Focused):
    hard_floor = 0.5

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._bayes = Bayes("page")

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        terms = page_terms(visit.document.title, visit.document.text)
        if terms and not visit.document.listing:
            self._bayes.learn(terms, is_find(visit, sightings))
        trust = self._bayes.finds / (self._bayes.finds + HALF_TRUST)
        chance = trust * self._bayes.probability(terms) + (1 - trust) * relevance(visit, sightings)
        for sighting in sightings:
            notes.keep_best(sighting, chance)

    def explain(self, candidate: Candidate) -> list[str]:
        chance = self.score([candidate])[0]
        return [f"the best page that links to it is relevant with probability {chance:.2f}"]

    def evidence(self) -> list[str]:
        return [f"relevant pages have the word {term!r}" for term in self._bayes.best_terms()]

    def state(self) -> Arrays:
        return self._bayes.state()

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._bayes.load(state)
