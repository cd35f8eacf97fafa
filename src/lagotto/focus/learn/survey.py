"""What the links met so far are like, against which the next one is measured."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from lagotto.focus.judges.terms import TERMS
from lagotto.focus.learn.ranker import Floats

_RARE = 6.0
"""The inverse frequency at which a word counts in full: one name in 400 has it."""


class Survey:
    def __init__(self) -> None:
        self.uses = np.zeros(TERMS, np.float32)
        """The names that have each term. Term 0, which is none, counts all names."""
        self.likeness = np.zeros(2)
        """The number of embedded names, and the sum of their nearness to what was asked for."""
        self.best_list = np.zeros(())
        """The nearest name of a list that has been read."""

    def count(self, names: Sequence[Sequence[int]]) -> None:
        np.add.at(self.uses, np.fromiter(chain.from_iterable(map(set, names)), np.uint16), 1)
        self.uses[0] += len(names)

    def mentions(self, texts: Sequence[Sequence[int]], asked: Floats) -> Floats:
        """How much of what was asked for each text says. Among recipes, "recipe" says nothing."""
        distinct = [set(text) for text in texts]
        terms = np.fromiter(chain.from_iterable(distinct), np.uint16)
        rows = np.repeat(np.arange(len(texts)), [len(text) for text in distinct])
        names = self.uses[0] + math.exp(_RARE)
        rarity = np.minimum(np.log(names / (self.uses[terms] + 1)) / _RARE, 1)
        said: Floats = np.minimum(np.bincount(rows, asked[terms] * rarity, len(texts)), 1)
        return said

    @property
    def usual_likeness(self) -> float:
        return float(self.likeness[1] / (self.likeness[0] + 1))
