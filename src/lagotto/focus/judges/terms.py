"""Words as small numbers, so that a model of words is an array of one size."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lagotto.analysis import terms as stems

TERMS = 1 << 16
Terms = NDArray[np.uint16]

_WORD = re.compile(r"[^\W_]{1,30}")
_MOST_SPELLINGS = 20_000


@lru_cache(maxsize=50_000)
def _number(stem: str) -> int:
    if stem in stems.stop_terms() or (stem.isdigit() and len(stem) < 4):
        return 0
    return 1 + crc32(stem.encode()) % (TERMS - 1)


def term_list(text: str) -> list[int]:
    """The terms of a text in order, without stop words and small numbers. None is 0."""
    return [*filter(None, map(_number, stems.terms(text)))]


def terms_of(text: str) -> Terms:
    return np.array(term_list(text), np.uint16)


class Spellings:
    """A word for each term, so that what was learned can be told."""

    def __init__(self) -> None:
        self._words: dict[int, str] = {}

    def note(self, text: str) -> None:
        if len(self._words) < _MOST_SPELLINGS:
            for word in _WORD.findall(text.lower()):
                self._words.setdefault(_term_of(word), word)

    def known(self) -> Terms:
        return np.array([term for term in self._words if term], np.uint16)

    def spell(self, terms: Iterable[int]) -> list[str]:
        return [self._words[term] for term in terms if term in self._words]

    def state(self) -> NDArray[Any]:
        return np.frombuffer(" ".join(self._words.values()).encode(), np.uint8)

    def load(self, state: NDArray[Any]) -> None:
        self.note(state.tobytes().decode())


@lru_cache(maxsize=_MOST_SPELLINGS)
def _term_of(word: str) -> int:
    return next(iter(term_list(word)), 0)
