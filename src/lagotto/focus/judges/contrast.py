"""The words that set a crawl's wanted pages apart from the others, for the link model."""

import numpy as np

from lagotto.focus.judges.sketch import Vector
from lagotto.focus.judges.terms import TERMS, Terms

_SMOOTH = 1.0


class WordContrast:
    """Sums over the unwanted pages (row 0) and the wanted ones (row 1)."""

    def __init__(self) -> None:
        self.sums = np.zeros((2, TERMS), np.float32)
        self.pages = np.zeros(2)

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
