"""All that a policy may know: the pages, what visits found, and what sites claim."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagotto.refresh.policies.arrays import Flags, Floats, Ints, Stored, grown
from lagotto.refresh.policies.groups import KINDS, group_keys

SITEMAP, FEED, HEADER = SOURCES = range(3)
"""Who says when a page last changed. The Last-Modified header is heard only on a visit."""

LONG_STREAK, SWEEPS_TO_FADE = 10, 4


class Visits(NamedTuple):
    """A batch of answered visits, with no page twice."""

    pages: Ints
    times: Floats
    changed: Flags


class History(Stored):
    """One row for each page, in the order in which they were added."""

    def __init__(self) -> None:
        self.keys = np.zeros(0, np.uint64)
        """The hash of each group. A group's number is its place here."""
        self.groups = np.zeros((0, len(KINDS)), np.int32)
        self.live = np.zeros(0, bool)
        self.size = np.zeros(0, np.float32)
        self.born = np.zeros(0)
        """When the page appeared, or minus infinity if it was there before we looked."""
        self.visited = np.zeros(0)
        self.visits = np.zeros(0, np.int32)
        self.changes = np.zeros(0, np.int32)
        self.streak = np.zeros(0, np.float32)
        """How many visits in a row have found a change that no source announced."""
        self.watched = np.zeros(0, np.float32)
        """The time from the first fetch to the last visit."""
        self.turn = np.zeros(0, np.int64)
        """The value of `turns` when the page was last tried. It is a clock that cannot jump."""
        self.turns = 0
        self.claimed = np.zeros((0, len(SOURCES)))
        """The latest time of change that each source gave, or NaN."""
        self.claimed_before = np.zeros((0, len(SOURCES)))
        """`claimed` as it stood at the last visit."""

    def __len__(self) -> int:
        return len(self.live)

    def add(self, urls: Sequence[str], times: Floats, sizes: Floats, young: Flags) -> None:
        """Add pages at their first fetch. The `young` ones have only just appeared."""
        count = len(self) + len(urls)
        self.groups = np.concatenate([self.groups, self._number(group_keys(urls))])
        self.size = np.concatenate([self.size, sizes], dtype=np.float32)
        self.born = np.concatenate([self.born, np.where(young, times, -np.inf)])
        self.visited = np.concatenate([self.visited, times])
        self.turn = np.concatenate([self.turn, self._take_turns(len(urls))])
        self.live = grown(self.live, count, True)
        self.visits = grown(self.visits, count)
        self.changes = grown(self.changes, count)
        self.streak = grown(self.streak, count)
        self.watched = grown(self.watched, count)
        self.claimed = grown(self.claimed, count, np.nan)
        self.claimed_before = grown(self.claimed_before, count, np.nan)

    def record(self, visits: Visits) -> None:
        pages = visits.pages
        self.visits[pages] += 1
        self.changes[pages] += visits.changed
        announced = self.flagged(SITEMAP, pages) | self.flagged(FEED, pages)
        self.streak[pages] = visits.changed * (self._recent_streak(pages) + ~announced)
        self.watched[pages] += self.waited(visits.times, pages)
        self.visited[pages] = visits.times
        self.claimed_before[pages] = self.claimed[pages]
        self.tried(pages)

    def tried(self, pages: Ints) -> None:
        """Send pages to the back of the line, whether or not they answered."""
        self.turn[pages] = self._take_turns(len(pages))

    def waited(self, now: float | Floats, pages: Ints | slice = slice(None)) -> Floats:
        """The time since the last visit, which is never quite zero."""
        return np.maximum(now - self.visited[pages], 1e-8)

    def flagged(self, source: int, pages: Ints | slice = slice(None)) -> Flags:
        """Whether a source says that a page has changed since its last visit."""
        claimed, before = self.claimed[pages, source], self.claimed_before[pages, source]
        # Where there is an earlier claim, that it moved is enough: it may be a bare date, or the
        # time of an edit that was published later.
        return claimed > np.where(np.isnan(before), self.visited[pages], before)

    def restlessness(self) -> Floats:
        """A factor on the rate of pages that have changed at every visit for long.

        Such visits set no upper bound on a rate. Without this, an estimate would stop growing
        just where the page still seems worth a visit.
        """
        factor: Floats = 1 + 2 ** np.minimum(self._recent_streak(slice(None)) - LONG_STREAK, 6)
        return factor

    def _recent_streak(self, pages: Ints | slice) -> Floats:
        """A streak fades while the page is left alone, so that it gets another chance."""
        sweeps = (self.turns - self.turn[pages]) / len(self)
        streak: Floats = self.streak[pages] - sweeps / SWEEPS_TO_FADE
        return streak.clip(0)

    def _take_turns(self, count: int) -> Ints:
        self.turns += count
        return np.arange(self.turns - count, self.turns)

    def _number(self, keys: Ints) -> Ints:
        distinct, places = np.unique(keys, return_inverse=True)
        numbers = np.full(len(distinct), -1, np.int32)
        found = np.searchsorted(distinct, self.keys).clip(max=len(distinct) - 1)
        known = distinct[found] == self.keys
        numbers[found[known]] = np.flatnonzero(known)
        fresh = numbers < 0
        numbers[fresh] = len(self.keys) + np.arange(fresh.sum())
        self.keys = np.concatenate([self.keys, distinct[fresh]])
        return numbers[places].reshape(keys.shape)
