"""A link's discounted future reward, learned from its words (after Rennie and McCallum, 1999)."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from lagotto.core.protocols import Arrays, Brief, Judge, Stale
from lagotto.core.records import Candidate, Link, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, is_find, relevance
from lagotto.focus.strategies.parts.memory import Recent, Rescoring
from lagotto.focus.strategies.parts.table import TermTable
from lagotto.focus.strategies.parts.terms import terms, url_terms

GAMMA = 0.4
RATE = 0.3
EXPLORE = 0.03
"""The chance that one of a page's links, chosen at random, goes next whatever its value."""
OPTIMISM = 0.02
"""What a link is worth until its words have been tried, so that new words get their turn."""
TOPIC_WEIGHT = 0.3
STEPS_BACK = 4


class Transition(NamedTuple):
    words: list[str]
    reward: float
    parent: int | None


class QLearning(Focused):
    """Q(link) is the sum of its words' weights, and moves toward r + γ·max Q(next link)."""

    detail = True

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._weights = TermTable()
        self._weights.add(terms(brief.settings.topic or ""), TOPIC_WEIGHT)
        self._seed = brief.settings.random_seed
        self._transitions: Recent[Transition] = Recent()
        self._rescoring = Rescoring()

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        links = [sighting for sighting in sightings if not sighting.target]
        future = self._note(links)
        reward = relevance(visit, sightings)
        transition = Transition(notes.words(visit.candidate), reward, visit.candidate.parent)
        self._transitions[visit.id] = transition
        # Replaying the path backwards carries a find to the links before it at once.
        for _ in range(STEPS_BACK if is_find(visit, sightings) else 1):
            future = self._update(transition, future)
            if transition.parent is None or transition.parent not in self._transitions:
                break
            transition = self._transitions[transition.parent]
        random = Random(f"{self._seed} {visit.candidate.order}")
        if links and random.random() < EXPLORE:
            candidate = random.choice(links).candidate
            notes.write(candidate, 1, words=notes.words(candidate))

    def _note(self, links: list[Sighting]) -> float:
        """Keep the best words seen for each link, and return the highest value among them."""
        best = 0.0
        for sighting in links:
            words = _words_of(sighting.link)
            value = self._value(words)
            if sighting.new or value > self._value(notes.words(sighting.candidate)):
                notes.write(sighting.candidate, 0, words=words)
            best = max(best, value)
        return min(best, 1 / (1 - GAMMA))

    def _update(self, transition: Transition, future: float) -> float:
        target = transition.reward + GAMMA * future
        if transition.words:
            error = target - self._value(transition.words)
            self._weights.add(transition.words, RATE * error / len(transition.words))
        return target

    def _value(self, words: list[str]) -> float:
        weight = self._weights.get
        return sum([weight(word, 0.0) for word in words], OPTIMISM)

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [self._value(notes.words(c)) + 2 * notes.numbers(c, 1)[0] for c in candidates]

    def stale(self, in_memory: int) -> Stale:
        return self._rescoring.stale(in_memory)

    def explain(self, candidate: Candidate) -> list[str]:
        known = [word for word in notes.words(candidate) if word in self._weights]
        known.sort(key=lambda word: -abs(self._weights[word]))
        explored = notes.numbers(candidate, 1)[0]
        reasons = ["it was chosen at random, to explore"] if explored else []
        return reasons + [f"the word {w!r} counts {self._weights[w]:+.2f}" for w in known[:5]]

    def evidence(self) -> list[str]:
        best = self._weights.best(self._weights.__getitem__)
        return [f"links with the word {word!r} lead to finds" for word in best]

    def state(self) -> Arrays:
        return self._weights.state("q")

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._weights.load(state, "q")


def _words_of(link: Link) -> list[str]:
    """The most telling first, since a note has room for only a dozen."""
    words = [*terms(link.anchor)[:5], *url_terms(link.url), *terms(link.context)]
    return list(dict.fromkeys(words))[:14]
