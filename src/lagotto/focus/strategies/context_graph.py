"""Context graphs (Diligenti and others, 2000): first the links of pages that look near a find."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.core.urls import url_id
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, is_find, relevance
from lagotto.focus.strategies.parts.bayes import Bayes
from lagotto.focus.strategies.parts.memory import Recent
from lagotto.focus.strategies.parts.terms import page_terms

LAYERS = 3
"""Layer 0 holds the finds, and layer n the pages that are n links before one."""
MAX_BACKLINKS = 10
TIE_BREAK = 0.05
"""The weight of the judge's figure, which orders the pages while there are no layers yet."""


@dataclass(slots=True)
class Page:
    terms: list[str] | None = None
    """None until it is fetched."""
    layer: int = LAYERS
    backlinks: list[int] = field(default_factory=list)


class ContextGraph(Focused):
    """Classifier n gives the chance that a page is within n links of a find.

    Where the page's own links settle that, it is 1. The mean of these chances is 1 for layer 0
    and falls with the layer to be expected.
    """

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._within = [Bayes(f"layer{layer}") for layer in range(LAYERS)]
        self._pages: Recent[Page] = Recent()

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        page = self._pages.pop(visit.candidate.id, None) or Page()
        if not page.backlinks and visit.candidate.parent is not None:
            page.backlinks.append(visit.candidate.parent)
        document = visit.document
        terms = page.terms = [] if document.listing else page_terms(document.title, document.text)
        self._pages[visit.id] = page
        chances = [bayes.probability(terms) for bayes in self._within]
        if terms:
            for bayes in self._within:
                bayes.learn(terms, 0)
        linked = (self._pages.get(url_id(link.url)) for link in document.links)
        nearest = min((other.layer for other in linked if other), default=LAYERS)
        self._lift(page, 0 if is_find(visit, sightings) else nearest + 1)
        chance = (sum(chances[: page.layer]) + LAYERS - page.layer) / LAYERS
        score = (1 - TIE_BREAK) * chance + TIE_BREAK * relevance(visit, sightings)
        for sighting in sightings:
            notes.keep_best(sighting, score, LAYERS * (1 - chance))
            if not sighting.new:
                self._add_backlink(sighting.candidate, visit.id)

    def _add_backlink(self, candidate: Candidate, source: int) -> None:
        if candidate.id not in self._pages:
            first = [] if candidate.parent is None else [candidate.parent]
            self._pages[candidate.id] = Page(backlinks=first)
        backlinks = self._pages[candidate.id].backlinks
        if len(backlinks) < MAX_BACKLINKS:
            backlinks.append(source)

    def _lift(self, start: Page, start_layer: int) -> None:
        """Move a page to a nearer layer, and with it the pages that lead to it."""
        queue = deque([(start, start_layer)])
        while queue:
            page, layer = queue.popleft()
            if layer < page.layer:
                if page.terms:
                    for bayes in self._within[layer : page.layer]:
                        bayes.credit(page.terms, 1)
                page.layer = layer
                queue += [(self._pages[b], layer + 1) for b in page.backlinks if b in self._pages]

    def explain(self, candidate: Candidate) -> list[str]:
        layer = notes.numbers(candidate, 2)[1]
        return [f"the best page that links to it looks {layer:.1f} links away from a find"]

    def evidence(self) -> list[str]:
        return [
            f"pages in layer {layer} or nearer have the words {', '.join(terms)}"
            for layer, bayes in enumerate(self._within)
            if (terms := bayes.best_terms())
        ]

    def state(self) -> Arrays:
        return {name: array for bayes in self._within for name, array in bayes.state().items()}

    def load(self, state: Arrays, warm: bool = False) -> None:
        for bayes in self._within:
            bayes.load(state)
