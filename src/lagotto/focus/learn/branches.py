"""Shares a crawl's budget among the branches of a category tree."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lagotto.focus.learn import notes as n
from lagotto.focus.learn.ranker import Floats
from lagotto.text.taxonomy.tree import Tree, lineage

_PRESSURE = 4.0
_LEAST_CAP, _MOST_CAP = 3.0, 10.0
_PATIENCE = 20
_LISTS = 4093


class Branches:
    """Counts finds by category. Branches count from 1, since 0 stands for none."""

    def __init__(self, tree: Tree) -> None:
        self.paths = [category.path for category in tree]
        self.wishes = [
            " ".join([each.name, each.description, *each.keywords]).strip() for each in tree
        ]
        self._numbers = {path: number for number, path in enumerate(self.paths, 1)}
        self.finds = np.zeros(len(self.paths) + 1, np.float32)
        self.dull = np.zeros(())
        self.lists = np.zeros((_LISTS, 2), np.uint32)
        """Lists of links that have led to a find: each one's key, and the branch of its last."""
        self._shares = np.array([1, *_fair_shares(tree)], np.float32)

    def of(self, categories: Sequence[str]) -> int:
        return next((self._numbers[path] for path in categories if path in self._numbers), 0)

    def fetched(self, note: n.Notes, branch: int) -> None:
        if branch:
            key = note["groups"][n.SIBLINGS]
            self.lists[key % _LISTS] = key, branch
            self.finds[branch] += 1
        elif self.finds.any():
            self.dull += 1

    def crowding(self, notes: n.Notes) -> Floats:
        """What to take off the log-odds of links into branches that have had over their share.

        At first that is enough to send the crawl in search of the others. The more fetches
        find nothing, the less it can be, since a branch may not be there to find.
        """
        keys = notes["groups"][:, n.SIBLINGS]
        known, of_list = self.lists[keys % _LISTS].T
        branches = np.where(notes["branch"], notes["branch"], of_list * (known == keys))
        branches = np.where(branches < len(self.finds), branches, 0)
        total = float(self.finds.sum())
        excess = (self.finds[branches] - self._shares[branches] * total) / math.sqrt(total + 4)
        hope = math.exp(-float(self.dull) / (total + _PATIENCE))
        cap = _LEAST_CAP + hope * (_MOST_CAP - _LEAST_CAP)
        return np.clip(_PRESSURE * excess, 0, cap)


def _fair_shares(tree: Tree) -> list[float]:
    """Each category's share, when every level splits its own evenly among its children."""
    listed = {category.path for category in tree}
    children = Counter(path.rpartition("/")[0] for path in tree.paths)
    claims = children + Counter(listed)
    return [1 / float(np.prod([float(claims[p]) for p in ["", *lineage(c.path)]])) for c in tree]
