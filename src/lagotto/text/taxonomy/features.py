"""As much of a page as the classifier needs, and pages as rows of numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lagotto.text.taxonomy.keywords import Match, Wording
from lagotto.text.terms import stop_terms
from lagotto.text.vectors import Matrix, unit

BUCKETS = 1 << 14
"""Terms are hashed into this many buckets, so that no vocabulary need be kept."""

Rows: TypeAlias = dict[str, Any]
"""Unit rows by kind: `terms` are sparse TF-IDF weights, and `meaning` is there with a model."""

_TERMS_READ = 1000


class Features(NamedTuple):
    url: str
    vector: Matrix
    """Empty without a model."""
    buckets: NDArray[np.int32]
    weights: Matrix
    """For each bucket, how often its terms occur, on a log scale."""
    matches: dict[int, Match]


def hashed_terms(wording: Wording) -> tuple[NDArray[np.int32], Matrix]:
    """The `buckets` and `weights` of a page's first terms."""
    first, common = (wording.title + wording.paragraphs + wording.rest)[:_TERMS_READ], stop_terms()
    counts = Counter(crc32(term.encode()) % BUCKETS for term in first if term not in common)
    return np.fromiter(counts, np.int32), 1 + np.log(np.fromiter(counts.values(), np.float32))


def rarity_in(pages: Sequence[Features]) -> Matrix:
    """Each bucket's inverse document frequency."""
    holders = np.bincount(np.concatenate([page.buckets for page in pages]), minlength=BUCKETS)
    return np.log((len(pages) + 2) / (holders + 1)).astype(np.float32)


def rows_of(pages: Sequence[Features], rarity: Matrix) -> Rows:
    weights = [unit(page.weights * rarity[page.buckets]) for page in pages]
    buckets = np.concatenate([page.buckets for page in pages])
    parts = (np.concatenate(weights), buckets, np.cumsum([0, *map(len, weights)]))
    rows = {"terms": sparse.csr_array(parts, shape=(len(pages), BUCKETS))}
    if len(pages[0].vector):
        rows["meaning"] = np.stack([page.vector for page in pages])
    return rows
