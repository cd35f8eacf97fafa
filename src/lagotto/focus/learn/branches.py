"""Shares a crawl's budget among the branches of a category tree."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.analysis.tree import Tree, lineage
from lagotto.focus.learn.ranker import Floats

_PRESSURE, _MOST = 4.0, 3.0
_HEAD_START = 2


class Branches:
    """Counts finds by category. Branches count from 1, since 0 stands for none."""

    def __init__(self, tree: Tree) -> None:
        self.paths = [category.path for category in tree]
        self.wishes = [
            " ".join([each.name, each.description, *each.keywords]).strip() for each in tree
        ]
        self._numbers = {path: number for number, path in enumerate(self.paths, 1)}
        self._finds = np.zeros(len(self.paths) + 1, np.float32)
        self._shares = np.array([1, *_fair_shares(tree)], np.float32)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"finds": self._finds}

    def of(self, categories: Sequence[str]) -> int:
        return next((self._numbers[path] for path in categories if path in self._numbers), 0)

    def found(self, branch: int) -> None:
        self._finds[branch] += branch > 0

    def crowding(self, branches: NDArray[np.uint16]) -> Floats:
        """What to take off the log-odds of links into branches that have had over their share."""
        branches = np.where(branches < len(self._finds), branches, 0)
        fair = self._shares[branches] * self._finds.sum()
        excess = np.log((self._finds[branches] + _HEAD_START) / (fair + _HEAD_START))
        crowding: Floats = np.clip(_PRESSURE * excess, 0, _MOST)
        return crowding


def _fair_shares(tree: Tree) -> list[float]:
    """Each category's share, when every level splits its own evenly among its children."""
    listed = {category.path for category in tree}
    children = Counter(path.rpartition("/")[0] for path in tree.paths)
    claims = {path: children[path] + (path in listed) for path in ["", *tree.paths]}
    return [1 / float(np.prod([float(claims[p]) for p in ["", *lineage(c.path)]])) for c in tree]
