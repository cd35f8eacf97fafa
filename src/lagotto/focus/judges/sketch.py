"""The little that the topic judge keeps of a page: enough to judge it again."""

import struct
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lagotto.core.records import Document
from lagotto.focus.judges.terms import Terms, terms_of
from lagotto.text.prose import is_prose

Vector = NDArray[np.float32]

_LEAD = 1500
"""Characters. A page says what it is at its start, and what it only mentions further down."""
_SEARCHED = 12_000
_PARAGRAPH = 80
_BEFORE_PROSE = 300
_HEAD = struct.Struct("<cqeeH")
_MARK = b"\x01"


class Opening(NamedTuple):
    """The start of a page's own text, past its menus."""

    gist: str
    """The title and the first paragraphs, for the embedding model."""
    lead: str
    rest: str
    counted: Terms
    """The terms of the title, twice, and of the lead."""
    terms: Terms
    """Each of those once."""


def opening_of(document: Document) -> Opening:
    return _opening(document.title[:200], document.text[:_SEARCHED])


@lru_cache(maxsize=1)  # The judge and the strategy read the same page in turn.
def _opening(title: str, text: str) -> Opening:
    paragraphs = (line for line in text.split("\n") if len(line) > _PARAGRAPH and is_prose(line))
    first = [line for _, line in zip(range(4), paragraphs, strict=False)]
    start = max(0, text.find(first[0]) - _BEFORE_PROSE) if first else 0
    lead = text[start : start + _LEAD]
    counted = terms_of(f"{title} {title} {lead}")
    gist = f"{title}. {' '.join(first)} {lead}"[:_LEAD]
    return Opening(gist, lead, text[start + _LEAD :], counted, np.unique(counted))


@dataclass(slots=True)
class Sketch:
    id: int
    terms: Terms
    mention: float = 0.0
    """How much it uses the description's own words, from 0 to 1."""
    likeness: float = 0.0
    """The nearness in meaning to what is wanted: measured, or without `vector` guessed."""
    vector: Vector | None = None

    def pack(self) -> bytes:
        head = _HEAD.pack(_MARK, self.id, self.mention, self.likeness, len(self.terms))
        packed = head + self.terms.astype("<u2").tobytes()
        if self.vector is None:
            return packed
        scaled = self.vector * (127 / max(float(np.abs(self.vector).max()), 1e-9))
        return packed + scaled.round().astype(np.int8).tobytes()

    @classmethod
    def unpack(cls, data: bytes, width: int) -> "Sketch | None":
        """None if another judge wrote it. A vector that is not `width` long is left out."""
        if len(data) < _HEAD.size or not data.startswith(_MARK):
            return None
        _, page, mention, likeness, count = _HEAD.unpack_from(data)
        if len(data) < (end := _HEAD.size + 2 * count):
            return None
        sketch = cls(page, np.frombuffer(data, "<u2", count, _HEAD.size), mention, likeness)
        if width and len(data) - end == width:
            sketch.vector = unit(np.frombuffer(data[end:], np.int8).astype(np.float32))
        return sketch


def unit(vector: Vector) -> Vector:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
