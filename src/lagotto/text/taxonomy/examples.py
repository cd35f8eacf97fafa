"""The pages that the user has put into categories, or kept out of them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lagotto.core.protocols import Arrays
from lagotto.text.taxonomy.features import Features, Rows, rows_of
from lagotto.text.vectors import Matrix, unit

# These put a cosine with a category's mean example on the scale of a fit.
_SCALES = {"meaning": 0.8, "terms": 0.5}
_SCALE_OF_TERMS_ALONE = 2.5


class Examples:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = list(paths)
        self._pages: dict[str, Features] = {}
        self._told: dict[str, dict[int, bool]] = {}
        self._means: tuple[Matrix, dict[int, Rows]] | None = None

    def add(self, page: Features, path: str, belongs: bool) -> None:
        """A later word on a page replaces an earlier one. A path not in the tree is ignored."""
        if path in self._paths:
            self._pages[page.url] = page
            self._told.setdefault(page.url, {})[self._paths.index(path)] = belongs
            self._means = None

    def told(self, url: str) -> dict[int, bool]:
        """Whether a page belongs, by the number of each category for which the user has said."""
        return self._told.get(url, {})

    def fit(self, pages: Rows, rarity: Matrix) -> Matrix:
        """How well each page fits each category by its likeness to the examples."""
        if not (self._means and self._means[0] is rarity):
            self._means = rarity, self._mean_examples(rarity)
        scales = _SCALES if "meaning" in pages else {"terms": _SCALE_OF_TERMS_ALONE}
        fit = np.zeros((pages["terms"].shape[0], len(self._paths)), np.float32)
        for number, mean in self._means[1].items():
            fit[:, number] = sum(scales[kind] * (pages[kind] @ mean[kind]) for kind in mean)
        return fit

    def state(self) -> Arrays:
        told = [(url, *word) for url, words in self._told.items() for word in words.items()]
        if not (pages := [self._pages[url] for url, _, _ in told]):
            return {}
        return {
            "urls": np.array([page.url for page in pages]),
            "paths": np.array([self._paths[number] for _, number, _ in told]),
            "belongs": np.array([belongs for _, _, belongs in told]),
            "vectors": np.stack([page.vector for page in pages]),
            "ends": np.cumsum([len(page.buckets) for page in pages]),
            "buckets": np.concatenate([page.buckets for page in pages]),
            "weights": np.concatenate([page.weights for page in pages]),
        }

    def load(self, state: Arrays, blank: Matrix | None = None) -> None:
        """`blank` stands in for the stored vectors if they are another model's."""
        buckets, weights = (np.split(state[name], state["ends"]) for name in ("buckets", "weights"))
        for row, url in enumerate(state["urls"].tolist()):
            vector = state["vectors"][row] if blank is None else blank
            page = Features(url, vector, buckets[row], weights[row], {})
            self.add(page, str(state["paths"][row]), bool(state["belongs"][row]))

    def _mean_examples(self, rarity: Matrix) -> dict[int, Rows]:
        members = defaultdict(list)
        for url, words in self._told.items():
            for number in filter(words.get, words):
                members[number].append(self._pages[url])
        return {
            number: {kind: unit(rows.mean(axis=0)) for kind, rows in rows_of(pages, rarity).items()}
            for number, pages in members.items()
        }
