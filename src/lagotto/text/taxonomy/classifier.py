"""Sorts pages into a category tree, with no labels but the file's own words and examples.

A page's fit with a category is first read off the file: the meaning of the category's name and
description, its words, and its examples. The pages that plainly fit then show what else a
category's pages share, and that corrects the fit of the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from lagotto.core.protocols import Arrays, Embedder
from lagotto.core.records import Document
from lagotto.text.taxonomy.examples import Examples
from lagotto.text.taxonomy.features import BUCKETS, Features, Rows, hashed_terms, rarity_in, rows_of
from lagotto.text.taxonomy.feedback import Profiles
from lagotto.text.taxonomy.keywords import KeywordMatcher, Wording
from lagotto.text.taxonomy.tree import Tree, lineage
from lagotto.text.vectors import Matrix, embed_texts, gist, unit

CONFIDENCE = 0.5
"""The score from which a page belongs to a category, unless the file sets another."""

# A fit is on the scale of a cosine between a name and a page: 0.1 is chance and 0.5 is plain.
_PLAIN_FIT = 0.3
_NEEDED_FIT = 0.35
_COVERAGE_ALLOWANCE = 0.23
"""How much less fit is needed when the tree covers the crawl, so that `none` is unlikely."""
_SCORE_SCALE = 0.1
_RIVALRY = 4.0
"""How far a category's lag behind the best one counts against it."""
_UNRIVALLED_FIT = 0.45
"""A fit this good earns a place however well another category fits."""
_TITLE_WEIGHT = 0.5
_FEEDBACK = {"meaning": 0.5, "terms": 2.0}


class Assignment(NamedTuple):
    """A page's place in a category."""

    path: str
    score: float
    evidence: str


class Sorting(NamedTuple):
    categories: tuple[Assignment, ...]
    """Best first, without the parents that they imply."""
    nearness: float
    """The best score, even if it is too low for a place."""


class _Fit(NamedTuple):
    """For each page and category, what the file alone says."""

    total: Matrix
    meaning: Matrix
    example: Matrix
    keywords: Matrix


class Classifier:
    def __init__(self, tree: Tree, embedder: Embedder | None) -> None:
        self.tree, self._embedder = tree, embedder
        self._paths = [category.path for category in tree]
        self._confidence = np.array(
            [CONFIDENCE if c.confidence is None else c.confidence for c in tree]
        )
        self._matcher = KeywordMatcher(tree)
        self._meanings = _meanings(tree, embedder) if embedder else np.zeros((len(tree), 0))
        self._examples = Examples(self._paths)
        self._rarity: Matrix = np.ones(BUCKETS, np.float32)
        self._profiles: dict[str, Profiles] = {}
        self._learned: set[str] = set()

    @property
    def learned_from(self) -> int:
        """The number of pages that the last `learn` saw."""
        return int(self._profiles["terms"].size) if self._profiles else 0

    def read(self, url: str, document: Document, vector: Matrix | None = None) -> Features:
        """A page's features. `vector` is the embedding of its gist, if that is at hand."""
        if not self._embedder:
            vector = np.zeros(0, np.float32)
        else:
            if vector is None:
                vector = embed_texts(self._embedder, [gist(document)])[0]
            title = embed_texts(self._embedder, [document.title[:200]])[0]
            vector = unit(vector + _TITLE_WEIGHT * title)
        wording = Wording.of(document)
        return Features(url, vector, *hashed_terms(wording), self._matcher.match(wording))

    def teach(self, page: Features, path: str, belongs: bool = True) -> None:
        """Take a page as an example of a category, or keep it out of one."""
        self._examples.add(page, path, belongs)

    def learn(self, pages: Sequence[Features]) -> None:
        """Learn from a sample of the crawl, in place of any earlier one."""
        if not pages:
            return
        self._rarity = rarity_in(pages)
        rows = rows_of(pages, self._rarity)
        membership = _membership(self._fit(pages, rows).total)
        self._profiles = {kind: Profiles.learn(rows[kind], membership) for kind in rows}
        self._learned = {page.url for page in pages}

    def sort(self, pages: Sequence[Features]) -> list[Sorting]:
        if not pages:
            return []
        rows = rows_of(pages, self._rarity)
        fit = self._fit(pages, rows)
        likeness = self._likeness(pages, rows, fit)
        margin = fit.total + likeness - self._needed_fit()
        lag = margin.max(axis=1, keepdims=True) - margin
        margin -= np.minimum(_RIVALRY * lag, np.maximum(margin - fit.total + _UNRIVALLED_FIT, 0))
        # The user's own keywords place a page whatever else it is about.
        scores = np.maximum(expit(margin.astype(np.float64) / _SCORE_SCALE), fit.keywords)
        sortings = []
        for row, page in enumerate(pages):
            told = self._examples.told(page.url)
            scores[row, list(told)] = list(told.values())
            empty = not len(page.buckets) and not told
            placed = tuple(
                Assignment(
                    self._paths[number],
                    round(float(scores[row, number]), 4),
                    "; ".join(self._evidence(page, number, fit, likeness, row)),
                )
                for number in ([] if empty else self._places(scores[row]))
            )
            sortings.append(Sorting(placed, 0.0 if empty else float(scores[row].max())))
        return sortings

    def state(self) -> Arrays:
        parts = {kind: profiles._asdict() for kind, profiles in self._profiles.items()}
        parts["examples"] = dict(self._examples.state())
        arrays = {f"{part}.{name}": parts[part][name] for part in parts for name in parts[part]}
        return {"identity": self._identity(), "rarity": self._rarity, **arrays}

    def load(self, state: Arrays) -> None:
        """Go on from `state`. Of another tree's or model's, only the examples are taken."""
        parts: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, array in state.items():
            part, _, name = key.rpartition(".")
            parts[part][name] = array
        same_tree, same_model = state["identity"] == self._identity()
        if "examples" in parts:
            blank = None if same_model else np.zeros(self._meanings.shape[1], np.float32)
            self._examples.load(parts["examples"], blank)
        if same_tree and same_model:
            self._rarity = state["rarity"]
            self._profiles = {kind: Profiles(**parts[kind]) for kind in _FEEDBACK if kind in parts}

    def _identity(self) -> NDArray[np.int64]:
        names = (repr(self.tree), self._embedder.name if self._embedder else "")
        return np.array([crc32(name.encode()) for name in names], np.int64)

    def _fit(self, pages: Sequence[Features], rows: Rows) -> _Fit:
        keywords, names, meaning = np.zeros((3, len(pages), len(self.tree)), np.float32)
        for row, page in enumerate(pages):
            for number, match in page.matches.items():
                keywords[row, number], names[row, number] = match.keywords, match.name
        example = self._examples.fit(rows, self._rarity)
        words = np.maximum(keywords, names)
        if self._embedder:
            meaning = rows["meaning"] @ self._meanings.T
            total = np.maximum(meaning, example) + 0.15 * (words + keywords)
        else:
            total = np.maximum(2 * _NEEDED_FIT * words, example)
        return _Fit(total, meaning, example, keywords)

    def _likeness(self, pages: Sequence[Features], rows: Rows, fit: _Fit) -> Matrix:
        membership = _membership(fit.total)
        learned = np.array([[page.url in self._learned] for page in pages], np.float32)
        likeness = np.zeros_like(fit.total)
        for kind, profiles in self._profiles.items():
            likeness += _FEEDBACK[kind] * profiles.likeness(rows[kind], membership, learned)
        return likeness

    def _needed_fit(self) -> float:
        if not self._embedder:
            return _NEEDED_FIT
        members = float(self._profiles["terms"].members.sum()) if self._profiles else 0
        return _NEEDED_FIT - _COVERAGE_ALLOWANCE * (members + 1) / (self.learned_from + 2)

    def _places(self, scores: NDArray[np.float64]) -> list[int]:
        passed = np.flatnonzero((scores >= self._confidence) & (scores > 0)).tolist()
        implied = {path for number in passed for path in lineage(self._paths[number])[:-1]}
        return sorted(
            (n for n in passed if self._paths[n] not in implied), key=lambda n: -scores[n]
        )

    def _evidence(
        self, page: Features, number: int, fit: _Fit, likeness: Matrix, row: int
    ) -> Iterator[str]:
        if number in self._examples.told(page.url):
            yield "given as an example"
            return
        if number in page.matches:
            yield f"words: {', '.join(page.matches[number].found)}"
        if fit.example[row, number] >= max(fit.meaning[row, number], _PLAIN_FIT / 2):
            yield "like its examples"
        elif self._embedder:
            yield f"meaning: {fit.meaning[row, number]:.2f}"
        if likeness[row, number] > 0.01:
            yield "like its other pages"


def _meanings(tree: Tree, embedder: Embedder) -> Matrix:
    """A vector for each category. Its top level only tells apart the senses of its name."""
    parts = (
        (1.0, [category.name for category in tree]),
        (0.3, [category.path.partition("/")[0] for category in tree]),
        (1.0, [category.description for category in tree]),
        (1.0, [", ".join((*category.keywords, *category.synonyms)) for category in tree]),
    )
    return unit(np.sum([weight * embed_texts(embedder, texts) for weight, texts in parts], axis=0))


def _membership(fit: Matrix) -> Matrix:
    """How far each page teaches each category: if it fits plainly, and fits no other better."""
    return np.asarray(softmax(fit / 0.05, axis=1) * expit((fit - _PLAIN_FIT) / 0.03), np.float32)
