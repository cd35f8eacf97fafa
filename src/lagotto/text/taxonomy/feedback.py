"""Learns what a category's pages have in common from the pages that plainly belong to it."""

from typing import Any, NamedTuple

import numpy as np

from lagotto.text.vectors import Matrix

_HALF_TRUSTED = 3.0
"""The number of members at which what they share counts half."""
_BOUNDARY = 0.55
"""Where members begin, on the way from the mean page to the mean member."""


class Profiles(NamedTuple):
    """Rocchio's classifier: each category's direction away from the mean page.

    `pages` are rows of unit length, dense or sparse. `membership` says, for each page and
    category, how far the page counts as a member.
    """

    mean: Matrix
    sums: Matrix
    """For each category, a column with the sum of its members' offsets from the mean."""
    squares: Matrix
    """The squared length of each column."""
    members: Matrix
    typical: Matrix
    """How far a member lies along its category's direction."""
    size: Matrix

    @classmethod
    def learn(cls, pages: Any, membership: Matrix) -> "Profiles":
        mean = np.asarray(pages.mean(axis=0), np.float32)
        members = membership.sum(axis=0)
        sums = np.asarray(pages.T @ membership) - np.outer(mean, members)
        size = np.array(len(membership), np.float32)
        draft = cls(mean, sums, np.square(sums).sum(axis=0), members, members * 0, size)
        along = draft._along(pages, membership, np.ones((len(membership), 1), np.float32))
        typical = (membership * along).sum(axis=0) / np.maximum(members, 1e-9)
        return draft._replace(typical=np.maximum(typical, 0))

    def likeness(self, pages: Any, membership: Matrix, learned: Matrix) -> Matrix:
        """Above zero where a page is like a category's members, and below where it is not.

        `learned` is a column with 1 for each page that `learn` saw. Such a page is compared
        with the others only, or it would vouch for itself.
        """
        others = np.maximum(self.members - membership * learned, 0)
        # With few members the direction is noise, and so it is with few pages that are not.
        outsiders = 1 - others / np.maximum(self.size - learned, 1)
        trust = others / (others + _HALF_TRUSTED) * outsiders**2
        along = self._along(pages, membership, learned)
        return np.asarray(trust * (along - _BOUNDARY * self.typical), np.float32)

    def _along(self, pages: Any, membership: Matrix, learned: Matrix) -> Matrix:
        """Each page's offset along each direction, with its own share taken out of both."""
        dot = np.asarray(pages @ self.sums) - self.mean @ self.sums
        square = (1 - 2 * (pages @ self.mean) + self.mean @ self.mean)[:, None]
        own = learned * (membership - (self.members - membership) / max(float(self.size) - 1, 1))
        length = np.sqrt(np.maximum(self.squares - 2 * own * dot + own**2 * square, 1e-4))
        return np.asarray((dot - own * square) / length, np.float32)
