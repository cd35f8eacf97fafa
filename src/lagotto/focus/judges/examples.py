"""The pages that the user has passed a verdict on: examples, and later labels."""

from dataclasses import dataclass

import numpy as np

from lagotto.focus.judges.contrast import WordContrast
from lagotto.focus.judges.description import Description
from lagotto.focus.judges.sketch import Sketch, Vector, unit
from lagotto.focus.judges.terms import TERMS, Terms

_MOST_COMPARED = 200
_STRANGER, _TWIN = 0.25, 0.8
"""The likeness of two pages below which a label says nothing, and above which it says all."""


@dataclass(slots=True)
class Example:
    sketch: Sketch
    wanted: bool
    error: float = 0.0
    """How far the judge's log-odds for it would fall short, were it not an example."""


class Examples:
    def __init__(self) -> None:
        self.by_id: dict[int, Example] = {}
        self.recent: list[Example] = []
        self.liked = 0
        self.centre: Vector | None = None
        """The mean meaning of the liked pages."""
        self._uses = np.zeros(TERMS, np.float32)
        self._used: Terms = np.zeros(0, np.uint16)

    def add(self, examples: list[Example]) -> None:
        for example in examples:
            self.by_id.pop(example.sketch.id, None)
            self.by_id[example.sketch.id] = example
        self.recent = list(self.by_id.values())[-_MOST_COMPARED:]
        liked = [each.sketch for each in self.by_id.values() if each.wanted][-_MOST_COMPARED:]
        self.liked = len(liked)
        vectors = [sketch.vector for sketch in liked if sketch.vector is not None]
        self.centre = unit(np.sum(vectors, axis=0)) if vectors else None
        self._uses[:] = 0
        for sketch in liked:
            self._uses[sketch.terms] += 1
        self._used = np.flatnonzero(self._uses).astype(np.uint16)

    def overlap(self, terms: Terms, words: WordContrast) -> float:
        """The cosine of a page's terms and those of the liked pages, weighted by rarity."""
        rarity = words.rarity(terms)
        liked = self._uses[self._used] * words.rarity(self._used)
        size = float(np.linalg.norm(rarity) * np.linalg.norm(liked))
        return float(self._uses[terms] @ rarity**2) / max(size, 1e-9)

    def correction(self, sketch: Sketch, description: Description) -> float:
        """The judge's errors on the examples, in so far as this page resembles them."""
        if not any(example.error for example in self.recent):
            return 0.0
        closeness = np.array([_closeness(sketch, each.sketch, description) for each in self.recent])
        errors = np.array([example.error for example in self.recent])
        return float(closeness @ errors) / max(1.0, float(closeness.sum()))


def _closeness(one: Sketch, other: Sketch, description: Description) -> float:
    if one.vector is not None and other.vector is not None:
        alike = description.rescale(float(one.vector @ other.vector))
    else:
        common = len(np.intersect1d(one.terms, other.terms, assume_unique=True))
        # Texts on one subject share far fewer words than meanings, hence the root.
        alike = float(np.sqrt(common / np.sqrt(len(one.terms) * len(other.terms) + 1)))
    return float(min(1.0, max(0.0, (alike - _STRANGER) / (_TWIN - _STRANGER))) ** 1.5)
