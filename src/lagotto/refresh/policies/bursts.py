"""Edits that touch many pages at once, inferred from the visits to a few of them.

Time is cut into slots. In each slot each group of pages may have had a burst, which changed a
share of its pages. A visit speaks about every slot since the page's last one, so a few pages
found changed make their neighbours suspect, and only those not visited since.
"""

import numpy as np

from lagotto.refresh.policies.arrays import Flags, Floats, Ints, Stored, grown
from lagotto.refresh.policies.groups import SITE
from lagotto.refresh.policies.history import History, Visits

REACH = np.array([0, 0.03, 0.1, 0.3, 0.9], np.float32)
"""The shares of a group that a burst may change. The first stands for no burst."""
REACH_ODDS = np.array([0.55, 0.25, 0.12, 0.08])
SITE_BURSTS, GROUP_BURSTS = 0.012, 0.0012
"""Bursts a day, as assumed before any evidence."""
SLOTS = 128
SLOTS_PER_SWEEP = 40
"""A slot lasts at least until this fraction of the pages has been visited."""
SMALLEST_GROUP, MOST_GROUPS = 5, 8192


class Bursts(Stored):
    """A noisy-or network, updated by assumed density filtering."""

    def __init__(self) -> None:
        self.rows = np.zeros(0, np.int32)
        """Each group's row in the arrays below. Groups that are not followed share row 0."""
        self.pace = np.zeros(1)
        """Bursts a day."""
        self.belief = np.zeros((1, 0, len(REACH)), np.float32)
        """Log odds by row, slot and reach."""
        self.hazard = np.zeros((1, 0), np.float32)
        """By row and slot, minus the log of the chance that a page was spared."""
        self.ends = np.zeros(0)
        """When each slot ended. A page visited before then was exposed to it."""
        self.carried = np.zeros(0, np.float32)
        """Each page's hazard from slots that have been dropped."""
        self.unslotted = 0
        """Visits since the last slot was opened."""
        self._of_pages = np.zeros((0, 0), np.int32)

    def rates(self, history: History) -> Floats:
        """The changes a day that bursts to come will bring to each page."""
        rows = self._follow(history)
        rates: Floats = self.pace[rows].sum(0) * (REACH_ODDS @ REACH[1:])
        return rates

    def hazards(self, history: History, now: float) -> Floats:
        """For each page, the hazard of all bursts since its last visit."""
        rows = self._follow(history)
        since = np.zeros((len(self.pace), len(self.ends) + 1), np.float32)
        since[:, :-1] = self.hazard[:, ::-1].cumsum(1)[:, ::-1]
        first = np.searchsorted(self.ends, history.visited, "right")
        open_time = np.minimum(history.waited(now), max(0, now - self.ends.max(initial=0)))
        hazards: Floats = since.take(rows * since.shape[1] + first).sum(0) + self.carried
        return hazards + self.rates(history) * open_time

    def observe(self, history: History, visits: Visits, own: Floats) -> Floats:
        """Learn from visits that expected `own` changes. Returns their hazards from bursts."""
        rows = self._follow(history)[:, visits.pages]
        self.ends = np.minimum(self.ends, visits.times.max())  # The clock may have been put back.
        if not len(self.ends) or self.unslotted * SLOTS_PER_SWEEP >= history.live.sum():
            self._open_slot(history, float(visits.times.min()))
        self.unslotted += len(visits.pages)
        exposed = self.ends > history.visited[visits.pages, None]
        carried = self.carried[visits.pages]
        # In one large step, every slot would take the blame for the same changes. So the steps
        # start small, and the later ones meet little that is still unexplained.
        order = np.random.default_rng(history.turns).permutation(len(own))
        start, step = 0, 8
        while start < len(order):
            part = order[start : start + step]
            known = own[part] + carried[part]
            self._update(rows[:, part], exposed[part], visits.changed[part], known)
            start, step = start + step, min(2 * step, 1024)
        self.carried[visits.pages] = 0
        return carried + sum((self.hazard[row] * exposed).sum(1) for row in rows)

    def _update(self, rows: Ints, exposed: Flags, changed: Flags, known: Floats) -> None:
        total = (known + (self.hazard[rows] * exposed).sum((0, 2))).astype(np.float32)
        kinds, visits = np.nonzero(rows)
        if not len(visits) or not exposed.any():
            return
        order = np.argsort(rows[kinds, visits])
        visits, rows = visits[order], rows[kinds, visits][order]
        first = int(exposed.any(0).argmax())
        found = changed[visits]
        evidence = np.empty((len(rows), len(self.ends) - first, len(REACH)), np.float32)
        evidence[:] = np.log1p(-REACH)
        elsewhere = total[visits[found], None] - self.hazard[rows[found], first:]
        evidence[found] = np.log1p(-np.exp(-elsewhere.clip(1e-6))[..., None] * (1 - REACH))
        evidence *= exposed[visits, first:, None]
        rows, starts = np.unique(rows, return_index=True)
        belief = self.belief[rows, first:] + np.add.reduceat(evidence, starts)
        belief -= belief[..., :1]
        self.belief[rows, first:] = belief
        self.hazard[rows, first:] = _hazard(belief)

    def _open_slot(self, history: History, now: float) -> None:
        began = self.ends[-1] if len(self.ends) else history.visited.min()
        if now <= began:
            return
        dropped = int(len(self.ends) == SLOTS)
        if dropped:
            exposed = history.visited < self.ends[0]
            self.carried += exposed * self.hazard[:, 0][self._of_pages].sum(0)
        prior = _prior(self.pace, now - began)[:, None]
        self.belief = np.concatenate([self.belief[:, dropped:], prior], 1)
        self.hazard = np.concatenate([self.hazard[:, dropped:], _hazard(prior)], 1)
        self.ends = np.append(self.ends[dropped:], now)
        self.unslotted = 0

    def _follow(self, history: History) -> Ints:
        """Give rows to the groups that have grown large enough. Returns rows by kind and page."""
        if self._of_pages.shape[1] == len(history):
            return self._of_pages
        self.rows = grown(self.rows, len(history.keys))
        self.carried = grown(self.carried, len(history))
        sizes = np.bincount(history.groups.ravel())
        new = np.flatnonzero((sizes >= SMALLEST_GROUP) & (self.rows == 0))
        new = new[np.argsort(-sizes[new], kind="stable")][: MOST_GROUPS - len(self.pace)]
        if len(new):
            self.rows[new] = len(self.pace) + np.arange(len(new))
            pace = np.where(np.isin(new, history.groups[:, SITE]), SITE_BURSTS, GROUP_BURSTS)
            prior = _prior(pace[:, None], np.diff(self.ends, prepend=self.ends[:1]))
            self.pace = np.concatenate([self.pace, pace])
            self.belief = np.concatenate([self.belief, prior])
            self.hazard = np.concatenate([self.hazard, _hazard(prior)])
        self._of_pages = np.ascontiguousarray(self.rows[history.groups].T)
        return self._of_pages


def _prior(pace: Floats, days: float | Floats) -> Floats:
    odds: Floats = np.maximum(pace * days, 1e-20)[..., None] * np.append(0, REACH_ODDS)
    odds[..., 0] = 1
    return np.log(odds).astype(np.float32)


def _hazard(belief: Floats) -> Floats:
    top = np.maximum.reduce([belief[..., level] for level in range(len(REACH))])
    odds = np.exp((belief - top[..., None]).clip(-40))
    hazard: Floats = -np.log1p(-(odds @ REACH) / (odds @ np.ones_like(REACH)))
    return hazard
