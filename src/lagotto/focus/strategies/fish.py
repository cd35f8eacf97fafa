"""Fish-search (De Bra and Post, 1994): links breed where there is food, and starve without it."""

from collections.abc import Sequence

import numpy as np

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Focused, is_find

FRONT, MIDDLE, LAST = 1.0, 0.5, 0.0
NEWER = 1e-12
"""What a later page adds to its links' scores, to put them at the head of their part."""


class Fish(Focused):
    width = 20
    depth = 3

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._pages = 0

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        self._pages += 1
        if is_find(visit, sightings):
            part, chosen, dull = FRONT, int(1.5 * self.width), 0.0
        else:
            part, chosen, dull = MIDDLE, self.width, notes.numbers(visit.candidate, 2)[1] + 1
        for place, sighting in enumerate(s for s in sightings if not s.target):
            lives = place < chosen and dull < self.depth
            score = part + NEWER * self._pages if lives else LAST
            old_score, old_dull = notes.numbers(sighting.candidate, 2)
            least_dull = dull if sighting.new else min(dull, old_dull)
            notes.write(sighting.candidate, max(score, old_score), least_dull)

    def explain(self, candidate: Candidate) -> list[str]:
        score, dull = notes.numbers(candidate, 2)
        part = "front" if score >= FRONT else "middle" if score >= MIDDLE else "end"
        return [f"it went to the {part} of the queue, with depth {max(self.depth - dull, 0):.0f}"]

    def state(self) -> Arrays:
        return {"fish_pages": np.array([self._pages])}

    def load(self, state: Arrays, warm: bool = False) -> None:
        if not warm and "fish_pages" in state:
            self._pages = int(state["fish_pages"][0])
