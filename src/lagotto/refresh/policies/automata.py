"""Learning automata, which move a page's share of the visits without estimating a rate."""

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Stored, grown
from lagotto.refresh.policies.history import History, Visits
from lagotto.refresh.policies.policy import Policy

STATES = 500
CURVE = 1.3
STEP = 0.1


class Automata(Stored, Policy):
    """The knapsack game of Granmo and Oommen. A page in state s has the share (s / N) ** γ."""

    def __init__(self) -> None:
        self.states = np.zeros(0, np.int16)

    def values(self, history: History, now: float) -> Floats:
        if not len(self.states):
            return history.waited(now)
        return self._shares(history) * history.waited(now)

    def observe(self, history: History, visits: Visits) -> None:
        capacity = len(visits.pages)
        if not len(self.states):
            equal_share = min(1, capacity / max(1, history.live.sum()))
            self.states = grown(self.states, 1, max(1, round(STATES * equal_share ** (1 / CURVE))))
        full = self._shares(history)[history.live].sum() >= capacity
        moved = visits.pages[visits.changed != full]
        self.states[moved] = np.clip(self.states[moved] + (-1 if full else 1), 1, STATES)

    def _shares(self, history: History) -> Floats:
        self.states = grown(self.states, len(history), round(self.states.mean()))
        return (self.states / STATES) ** CURVE


class PlainAutomata(Stored, Policy):
    """A change raises a page's visit probability by a tenth, and no change lowers it."""

    def __init__(self) -> None:
        self.chances = np.zeros(0, np.float32)

    def values(self, history: History, now: float) -> Floats:
        return self._chances(history) * history.waited(now)

    def observe(self, history: History, visits: Visits) -> None:
        moved = self._chances(history)[visits.pages] + np.where(visits.changed, STEP, -STEP)
        self.chances[visits.pages] = moved.clip(STEP, 1)

    def _chances(self, history: History) -> Floats:
        self.chances = grown(self.chances, len(history), 0.5)
        return self.chances
