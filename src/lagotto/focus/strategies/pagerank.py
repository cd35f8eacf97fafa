"""The highest PageRank on the graph seen so far first (Cho, Garcia-Molina and Page, 1998)."""

from array import array
from collections.abc import Sequence

import numpy as np

from lagotto.core.protocols import Arrays, Brief, Judge, Stale
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.core.urls import url_id
from lagotto.focus.pagerank import DAMPING, link_graph, pagerank
from lagotto.focus.strategies.parts.base import Blind

GROWTH = 1.03
"""The ranks are solved again when the graph has this many times its links at the last solving."""


class PageRank(Blind):
    """Ranks are scaled so that a page with no in-links has 1 - d, however large the graph.

    Between solvings, each new page passes its rank one step on.
    """

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._places: dict[int, int] = {}
        self._ranks: list[float] = []
        self._sources, self._targets = array("i"), array("i")
        self._solved_links = 0

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        if visit.id != visit.candidate.id:
            self._link(visit.candidate.id, {visit.id})
        linked = {url_id(link.url) for link in visit.document.links if link.role == "page"}
        known = {page for page in linked if page in self._places}
        self._link(visit.id, (known | {s.candidate.id for s in sightings}) - {visit.id})

    def _link(self, page: int, targets: set[int]) -> None:
        source = self._place(page)
        for target in map(self._place, targets):
            self._sources.append(source)
            self._targets.append(target)
            self._ranks[target] += DAMPING * self._ranks[source] / len(targets)

    def _place(self, page: int) -> int:
        if page not in self._places:
            self._places[page] = len(self._ranks)
            self._ranks.append(1 - DAMPING)
        return self._places[page]

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [self._ranks[self._place(candidate.id)] for candidate in candidates]

    def stale(self, in_memory: int) -> Stale:
        if len(self._sources) <= GROWTH * self._solved_links:
            return Stale()
        self._solve()
        return Stale(everything=True)

    def _solve(self) -> None:
        graph = link_graph(np.array(self._sources), np.array(self._targets), len(self._places))
        ranks = pagerank(graph, tolerance=1e-4)
        # What reaches every page alike: the jump, and the rank of pages with no known links.
        dangling = ranks[np.diff(graph.indptr) == 0].sum()
        floor = (1 - DAMPING + DAMPING * dangling) / len(ranks)
        self._ranks = (ranks * (1 - DAMPING) / floor).tolist()
        self._solved_links = len(self._sources)

    def explain(self, candidate: Candidate) -> list[str]:
        return [f"its PageRank on the links seen so far is {self.score([candidate])[0]:.3g}"]

    def state(self) -> Arrays:
        return {
            "graph_pages": np.fromiter(self._places, np.int64),
            "graph_sources": np.array(self._sources),
            "graph_targets": np.array(self._targets),
        }

    def load(self, state: Arrays, warm: bool = False) -> None:
        if not warm and len(state.get("graph_sources", ())):
            self._places = {page: n for n, page in enumerate(state["graph_pages"].tolist())}
            self._sources = array("i", state["graph_sources"].tolist())
            self._targets = array("i", state["graph_targets"].tolist())
            self._solve()
