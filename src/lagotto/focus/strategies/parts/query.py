"""How much a link's few words resemble what is wanted, from 0 to 1."""

import math
from collections.abc import Sequence

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Sighting, Visit
from lagotto.focus.strategies.parts.base import Focused, is_find
from lagotto.focus.strategies.parts.table import TermTable
from lagotto.focus.strategies.parts.terms import terms, url_terms

MAX_REMEMBERED = 100_000


class QueryDriven(Focused):
    """A strategy that compares texts with a query.

    The query is the topic, matched by words and by meaning. Without a topic it is made of the
    words that are commoner in the titles and URLs of finds than in those of other pages.
    """

    detail = True

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._topic = brief.settings.topic or ""
        self._topic_terms = set(terms(self._topic))
        self._embedder = brief.embedder() if self._topic else None
        if self._embedder:
            self._topic_vector = self._embedder.embed([self._topic])[0]
        self._meanings: dict[str, float] = {}
        self._seen, self._found = TermTable(), TermTable()

    def refine(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        """Learn the query from a visit, unless the user gave one."""
        if not self._topic:
            words = list(dict.fromkeys(["", *terms(visit.document.title), *url_terms(visit.url)]))
            self._seen.add(words, 1)
            if is_find(visit, sightings):
                self._found.add(words, 1)

    def _weight(self, term: str) -> float:
        if self._topic:
            return 0.7 if term in self._topic_terms else 0.0
        if not (found := self._found.get(term)):
            return 0.0
        seen = max(self._seen.get(term, 0.0), found)
        expected = seen * self._found[""] / self._seen[""]
        return max(found - expected, 0.0) / (seen + 2)

    def by_words(self, text: str) -> float:
        """Each query term in the text closes a part of the gap to 1."""
        return 1 - math.prod(1 - self._weight(term) for term in terms(text))

    def by_name(self, sightings: Sequence[Sighting]) -> list[float]:
        """The likeness of each link's anchor, or without one of the words of its URL."""
        names = [s.link.anchor or " ".join(url_terms(s.link.url)) for s in sightings]
        if len(self._meanings) > MAX_REMEMBERED:
            self._meanings.clear()
        if self._embedder and (new := sorted(set(names) - self._meanings.keys())):
            cosines = self._embedder.embed(new, max_tokens=16) @ self._topic_vector
            for name, cosine in zip(new, cosines.tolist(), strict=True):
                # Unrelated texts have a cosine near 0.1, and related ones 0.4 or more.
                self._meanings[name] = 1 / (1 + math.exp((0.45 - cosine) / 0.1))
        return [max(self.by_words(name), self._meanings.get(name, 0.0)) for name in names]

    def evidence(self) -> list[str]:
        return [f"finds have the word {term!r}" for term in self._found.best(self._weight)]

    def state(self) -> Arrays:
        return {**self._seen.state("query_seen"), **self._found.state("query_found")}

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._seen.load(state, "query_seen")
        self._found.load(state, "query_found")
