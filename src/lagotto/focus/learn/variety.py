"""Keeps a crawl that is finding nothing from trying only one kind of page."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.focus.learn import notes as n
from lagotto.focus.learn.ranker import Floats
from lagotto.focus.learn.yields import Yields

_SHAPES = 4096
_HALF_LIFE = 2048
_DRY_FROM, _DRY_AFTER = 300, 700
"""Fetches since the last find, at which variety begins to count and counts in full."""
_PRESSURE = 3.0
_LOST_FROM, _LOST_AFTER = 3, 8
"""The same for a subject, which names alone should have led to by then."""
_OPTIMISM, _HUNT_OPTIMISM = np.array([4, 2.5], np.float32), np.array([0, 0.5], np.float32)
"""The log-odds that an untried shelf, and an untried tag path, have over one that is well known."""


class Variety:
    """Until something is found, nothing says whether home pages, lists or items hold it.

    So each shape of URL is held back by its recent fetches, and all of them get their turn:
    in proportion to the root of the links that have that shape.
    """

    def __init__(self) -> None:
        self.recent = np.zeros((2, _SHAPES), np.float32)
        """The fetches of each shape, and the new links, since the last find."""
        self.dry = np.zeros((), np.int64)

    def offered(self, notes: n.Notes) -> None:
        np.add.at(self.recent[1], _shapes(notes), 1)

    def fetched(self, note: n.Notes, found: bool) -> None:
        if found:
            self.recent[:], self.dry[...] = 0, 0
            return
        self.recent[0, _shapes(note)] += 1
        self.dry += 1
        if not self.dry % _HALF_LIFE:
            self.recent /= 2

    def familiarity(self, notes: n.Notes, yields: Yields, has_subject: bool) -> Floats | float:
        """What to take off the log-odds of links whose shelf or tag path has been tried.

        That is the confidence bound of a bandit with those groups for arms, whose mean yields are
        among the signals (Gauquier, Manolescu and Senellart). With a subject it counts only while
        nothing is found, and then leads to parts of a site that few links go to, like an archive.
        """
        lost = min(1.0, (int(self.dry) - _LOST_FROM) / (_LOST_AFTER - _LOST_FROM))
        if has_subject and lost <= 0:
            return 0.0
        fetches = yields.read(notes["groups"][:, [n.SHELF, n.TAG_PATH]])[0]
        optimism = np.float32(lost) * _OPTIMISM if has_subject else _HUNT_OPTIMISM
        return np.asarray((1 - 1 / np.sqrt(1 + fetches)) @ optimism, np.float32)

    def weariness(self, notes: n.Notes) -> Floats | float:
        """What to take off each link's log-odds."""
        dryness = min(1.0, (int(self.dry) - _DRY_FROM) / (_DRY_AFTER - _DRY_FROM))
        if dryness <= 0:
            return 0.0
        fetches, links = self.recent[:, _shapes(notes)]
        weariness: Floats = _PRESSURE * dryness * np.log1p(fetches / (5 + np.sqrt(links)))
        return weariness


def _shapes(notes: n.Notes) -> NDArray[Any]:
    shapes: NDArray[Any] = notes["kinds"][:, n.SHAPE - n.FOLDER_NAME] % _SHAPES
    return shapes
