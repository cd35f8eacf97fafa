"""A page's meaning as one vector, for categories and for search."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Embedder
from lagotto.core.records import Document

Matrix: TypeAlias = NDArray[np.float32]

_GIST = 900


def unit(rows: Matrix) -> Matrix:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-9), np.float32)


def embed_texts(embedder: Embedder, texts: Sequence[str]) -> Matrix:
    """Like `embed`, but a blank text means nothing and gets a row of zeros."""
    filled = np.array([bool(text.strip()) for text in texts], np.float32)
    return embedder.embed(texts) * filled[:, None]


def gist(document: Document) -> str:
    """The title and the start of the content: as much of a page as an embedding model reads."""
    return f"{document.title[:200]}. {opening(document, _GIST)}".strip(". ")[:_GIST]


def opening(document: Document, length: int) -> str:
    """The start of the main content. Paragraphs come first, since they say what it is about."""
    return "\n".join(filter(None, paragraphs_and_rest(document, length)))[:length]


def paragraphs_and_rest(document: Document, length: int) -> tuple[str, str]:
    """The content's paragraphs, and its headings, lists, tables and code: `length` of each."""
    if not document.blocks:
        return document.main_text[:length], ""
    paragraphs: list[str] = []
    rest: list[str] = []
    for block in document.content:
        if block.text:
            (paragraphs if block.kind == "paragraph" else rest).append(block.text[:length])
    return "\n".join(paragraphs)[:length], "\n".join(rest)[:length]
