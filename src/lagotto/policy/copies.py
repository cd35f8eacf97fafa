"""Endless duplicates: copies of a few pages, or error pages, that keep linking to new URLs."""

from collections.abc import Iterable
from dataclasses import dataclass

from lagotto.policy.recent import Recent

PATIENCE = 100
"""Barren pages in a row that any family of URLs is allowed. Each real page earns it one more."""
COPIES_EACH = 25
"""A translation or an older version copies a page a few times. A trap does so without end."""
_MOST_ORIGINALS = 5_000


@dataclass(slots=True)
class Family:
    """URLs that look alike, and how their pages turned out."""

    dated: bool = False
    """Whether the first of them had a date. In a run of ids, some look like dates by chance."""
    fresh: int = 0
    streak: int = 0
    originals: set[int] | None = None

    def saw_fresh(self) -> None:
        self.fresh += 1
        self.streak, self.originals = 0, None

    def saw_copy(self, original: int) -> None:
        """Count a barren page that led to more URLs of this family."""
        self.streak += 1
        self.originals = self.originals or set()
        if len(self.originals) < _MOST_ORIGINALS:
            self.originals.add(original)

    def is_spent(self) -> bool:
        return self.streak >= max(PATIENCE + self.fresh, COPIES_EACH * len(self.originals or ()))


class Offspring:
    """The URLs that barren pages link to. Copies that lead nowhere new end by themselves."""

    def __init__(self) -> None:
        self._parents: Recent[int, Family] = Recent(100_000)

    def __contains__(self, url: str) -> bool:
        return hash(url) in self._parents

    def credit_parent(self, url: str) -> None:
        """The page at `url` is real, so the family of the page that led to it is of use."""
        if parent := self._parents.get(hash(url)):
            parent.streak = 0

    def adopt(self, urls: Iterable[str], parent: Family) -> list[str]:
        """Remember a barren page's links, and return those that are new."""
        new = [url for url in urls if url not in self]
        for url in new:
            self._parents.put(hash(url), parent)
        return new
