"""What a link's name means: its nearness to what is wanted, and to the names that have paid."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Arrays, Embedder
from lagotto.core.records import Link
from lagotto.focus.judges.terms import term_list
from lagotto.focus.learn.address import Address

Floats = NDArray[np.float32]

_CACHED = 16_384
_TOKENS = 16
_SCALE = 400
"""Vectors are cached as bytes. The parts of a unit vector are small, so they are scaled up."""
RIDGE = 1.0
CENTRE = 0.7


def name_of(link: Link) -> str:
    """The anchor and the URL's title, or only one if it has all the words of the other."""
    title, anchor = Address(link.url).title(), link.anchor[:150]
    in_title, in_anchor = set(term_list(title)), set(term_list(anchor))
    if in_anchor <= in_title:
        return title
    return anchor if in_title <= in_anchor else f"{anchor} {title}"


def embed_names(model: Embedder, names: Sequence[str]) -> Floats:
    distinct = {name: row for row, name in enumerate(dict.fromkeys(names))}
    return model.embed(list(distinct), _TOKENS)[[distinct[name] for name in names]]


class Names:
    """A ridge regression from names to rewards, and the latest names to score again with it."""

    def __init__(self, model: str, width: int) -> None:
        self.model = model
        self.rows: dict[int, int] = {}
        self._vectors = np.zeros((_CACHED + 1, width), np.int8)
        self._owners = [0] * _CACHED
        self._next = 0
        self._weights = np.zeros(width, np.float32)
        self._spread = np.eye(width, dtype=np.float32) / RIDGE
        self._direction = np.zeros(width, np.float32)

    def keep(self, ids: Sequence[int], vectors: NDArray[Any], scale: int = _SCALE) -> None:
        small = np.clip(np.rint(vectors * scale), -127, 127)
        for link, vector in zip(ids, small, strict=True):
            row, self._next = self._next, (self._next + 1) % _CACHED
            if self.rows.get(self._owners[row]) == row:
                del self.rows[self._owners[row]]
            self._owners[row], self.rows[link], self._vectors[row] = link, row, vector

    def take(self, link: int) -> Floats | None:
        """The vector of a link that has left the frontier."""
        row = self.rows.pop(link, None)
        return None if row is None else self._vectors[row].astype(np.float32) / _SCALE

    def learn(self, vector: Floats, surplus: float, weight: float = 1.0) -> None:
        """Recursive least squares, on how much more a link was worth than the usual one."""
        spread = self._spread @ vector
        gain = spread / (1 / weight + vector @ spread)
        self._weights += gain * (surplus - vector @ self._weights)
        self._spread -= np.outer(gain, spread)

    def refresh(self, wanted_pages: Floats | None) -> None:
        """Score with what has been learned, and with the meaning of the wanted pages."""
        self._direction = self._weights + (0 if wanted_pages is None else CENTRE * wanted_pages)

    def guess(self, ids: Sequence[int], otherwise: Floats) -> Floats:
        rows = np.array([self.rows.get(link, _CACHED) for link in ids])
        guesses = otherwise.copy()
        cached = rows < _CACHED
        guesses[cached] = self._vectors[rows[cached]].astype(np.float32) @ self._direction / _SCALE
        return guesses

    def state(self) -> dict[str, NDArray[Any]]:
        return {
            "names.model": np.array(self.model),
            "names.weights": self._weights.copy(),
            "names.spread": self._spread.copy(),
            "names.direction": self._direction.copy(),
            "names.ids": np.array(list(self.rows), np.int64),
            "names.vectors": self._vectors[list(self.rows.values())],
        }

    @classmethod
    def restored(cls, state: Arrays, with_links: bool) -> "Names":
        names = cls(str(state["names.model"]), len(state["names.weights"]))
        names._weights[:], names._spread[:] = state["names.weights"], state["names.spread"]
        names._direction[:] = state["names.direction"]
        if with_links:
            names.keep(state["names.ids"].tolist(), state["names.vectors"], 1)
        return names
