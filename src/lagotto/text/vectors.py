"""A page's meaning as one vector, for categories and for search."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Embedder
from lagotto.core.records import Block, Document

Matrix: TypeAlias = NDArray[np.float32]

_GIST = 900
_SENTENCE_END = re.compile(r"[.!?。！？।؟]\W{0,3}$")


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
    """The content's paragraphs, and its headings, labels, lists and tables: `length` of each.

    The model calls any loose text a paragraph, such as a cell of a fact box. Those end no sentence.
    """
    lines = () if document.blocks else document.main_text[:length].split("\n")
    paragraphs: list[str] = []
    rest: list[str] = []
    for block in document.content or [Block("paragraph", line) for line in lines]:
        if block.kind == "paragraph" and _SENTENCE_END.search(block.text[-4:]):
            paragraphs.append(block.text[:length])
        elif block.text:
            rest.append(block.text[:length])
    return "\n".join(paragraphs)[:length], "\n".join(rest)[:length]
