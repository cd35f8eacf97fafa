"""What sets the clearly wanted pages of a crawl apart from the clearly unwanted ones.

This is pseudo-relevance feedback (Rocchio, 1971): a description names few of a topic's words,
and the pages that match it beyond doubt supply the rest.
"""

import numpy as np

from lagotto.focus.judges.sketch import Vector
from lagotto.focus.judges.terms import TERMS, Spellings, Terms

_MEMORY = 0.98
_DOUBT = 2.0
_SMOOTH = 1.0
_REACH = 1.5


class Contrast:
    """Sums over the unwanted pages (row 0) and the wanted ones (row 1)."""

    def __init__(self, width: int) -> None:
        self.sums = np.zeros((2, width), np.float32)
        self.pages = np.zeros(2)
        # The weight and the sum of each side's leanings, taken before the page was learned.
        self.gauge = np.zeros((2, 2))

    def opinion(self, leaning: float) -> float:
        """About 1 for a typical wanted page and -1 for a typical other, once both are known."""
        (unwanted, low), (wanted, high) = self.gauge.tolist()
        if min(unwanted, wanted) <= 0 or (gap := high / wanted - low / unwanted) <= 0:
            return 0.0
        side = 2 * (leaning - low / unwanted) / gap - 1
        trust = wanted / (wanted + _DOUBT) * unwanted / (unwanted + _DOUBT)
        return float(trust * max(-_REACH, min(_REACH, side)))

    def calibrate(self, leaning: float, wanted: bool, weight: float) -> None:
        if self.pages.min() > 0.5:
            side = self.gauge[int(wanted)]
            side *= _MEMORY**weight
            side += weight, weight * leaning


class MeaningContrast(Contrast):
    def direction(self) -> Vector:
        means = self.sums / np.maximum(self.pages, 0.5)[:, None].astype(np.float32)
        direction: Vector = means[1] - means[0]
        return direction

    def leaning(self, vector: Vector) -> float:
        return float(vector @ self.direction())

    def add(self, vector: Vector, wanted: bool, weight: float) -> None:
        self.sums[int(wanted)] += weight * vector
        self.pages[int(wanted)] += weight


class WordContrast(Contrast):
    def __init__(self) -> None:
        super().__init__(TERMS)

    def telling(self, spellings: Spellings, most: int) -> list[str]:
        """The words that mark wanted pages best."""
        terms = spellings.known()
        weights = self.weights(terms)
        strength = weights * np.sqrt(np.abs(self.sums[1, terms])) * (weights > 0.3)
        best = np.argsort(-strength)[:most]
        return spellings.spell(terms[best[strength[best] > 0]].tolist())

    def weights(self, terms: Terms) -> Vector:
        """From -1 for a term of unwanted pages alone to 1 for one of wanted pages alone."""
        unwanted, wanted = self.sums.take(terms, axis=1)
        others, finds = (max(pages, 0.5) for pages in self.pages.tolist())
        rare, common = unwanted / others, wanted / finds
        weights: Vector = (common - rare) / (common + rare + _SMOOTH / min(others, finds, 20))
        return weights

    def leaning(self, terms: Terms) -> float:
        return float(self.weights(terms).sum()) / (len(terms) + 20)

    def add(self, terms: Terms, wanted: bool, weight: float) -> None:
        self.sums[int(wanted), terms] += weight
        self.pages[int(wanted)] += weight

    def rarity(self, terms: Terms) -> Vector:
        """Inverse document frequency among the unwanted pages, from 0 to 1."""
        pages = float(self.pages[0]) + 2
        rarity: Vector = np.log(pages / (np.abs(self.sums[0].take(terms)) + 1))
        return rarity / float(np.log(pages))
