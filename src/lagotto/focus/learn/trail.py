"""The latest pages fetched, and the paths between them, along which reward flows back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.focus.learn.notes import FIRST_NOTE, NOTE, Keys, carry_over, keys_of
from lagotto.focus.strategies.parts.memory import Recent

_STORED = np.dtype(
    [
        ("id", "<i8"),
        ("note", f"V{NOTE.itemsize}"),
        ("parent", "<i8"),
        ("case", "<i8"),
        ("relevance", "<f4"),
        ("files", "<i4"),
        ("reward", "<f4"),
        ("worth", "<f4"),
        ("beyond", "<f4"),
    ]
)


@dataclass(slots=True)
class TrailEntry:
    note: bytes
    parent: int
    case: int
    """Its number with the ranker, or -1."""
    relevance: float
    files: int
    """The new target files that it links to, less those that turned out to be none."""
    reward: float
    worth: float
    """Its reward, and a part of `beyond`."""
    beyond: float = 0.0
    """The discounted worth of the pages that were found through it."""

    @property
    def keys(self) -> Keys:
        return keys_of(np.frombuffer(self.note, NOTE)[0])

    @property
    def site(self) -> bytes:
        """The key of its host, with which a note begins."""
        return self.note[:4]


class Trail(Recent[TrailEntry]):
    def state(self) -> NDArray[Any]:
        rows = [
            (page, s.note, s.parent, s.case, s.relevance, s.files, s.reward, s.worth, s.beyond)
            for page, s in self.items()
        ]
        return np.array(rows, _STORED)

    def load(self, rows: NDArray[Any]) -> None:
        if rows.dtype["note"].itemsize == FIRST_NOTE.itemsize:
            rows = _from_first_format(rows)
        self.update((page, TrailEntry(*fields)) for page, *fields in rows.tolist())


def _from_first_format(old: NDArray[Any]) -> NDArray[Any]:
    rows, notes = np.zeros(len(old), _STORED), np.zeros(len(old), NOTE)
    carry_over(np.frombuffer(old["note"].tobytes(), FIRST_NOTE), notes)
    for field in _STORED.names or ():
        rows[field] = notes.view(_STORED["note"]) if field == "note" else old[field]
    # Its ranker weighed other signals, and is not loaded.
    rows["case"] = -1
    return rows
