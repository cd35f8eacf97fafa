"""A page's meaning as one vector, for categories and for search."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Embedder
from lagotto.text.prose import gist

Matrix: TypeAlias = NDArray[np.float32]


def unit(rows: Matrix) -> Matrix:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), np.float32)


def embed_texts(embedder: Embedder, texts: Sequence[str]) -> Matrix:
    """Like `embed`, but a blank text means nothing and gets a row of zeros."""
    filled = np.array([bool(text.strip()) for text in texts], np.float32)
    return embedder.embed(texts) * filled[:, None]


def embed_pages(embedder: Embedder, pages: Sequence[tuple[str, str]]) -> Matrix:
    """A unit vector for each (title, text)."""
    return embed_texts(embedder, [gist(title, text) for title, text in pages])
