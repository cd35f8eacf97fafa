"""All that `learn` knows about what links are worth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Arrays
from lagotto.focus.arrays import Part, gather, restore
from lagotto.focus.judges.contrast import WordContrast
from lagotto.focus.judges.terms import Spellings
from lagotto.focus.learn import notes as n
from lagotto.focus.learn import signals
from lagotto.focus.learn.goal import Goal
from lagotto.focus.learn.names import Names
from lagotto.focus.learn.ranker import Floats, Ranker, logistic
from lagotto.focus.learn.yields import Yields

FLOOR, SUBJECT_FLOOR = 0.02, 0.15
HUNT_STIFF = 30
_RECENT = 500
_BORROWED_FETCHES = 5.0
"""The most that a group counts for, when it comes from a crawl that was after something else."""


class LinkModel:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.yields, self.words, self.spellings = Yields(), WordContrast(), Spellings()
        priors = np.array([signal[:2] for signal in signals.SIGNALS.values()], np.float32)
        priors[:, 0] = list((signals.PRIOR if goal.has_subject else signals.HUNT).values())
        self.ranker = Ranker(priors[:, 0], priors[:, 1] * (1 if goal.has_subject else HUNT_STIFF))
        self.names: Names | None = None
        self._floor = SUBJECT_FLOOR if goal.has_subject else FLOOR
        self._means = np.array([0, self._floor, self._floor])

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"means": self._means}

    @property
    def mean(self) -> float:
        """The mean worth of the latest fetches."""
        return float(self._means[1])

    @property
    def usual(self) -> float:
        """That mean as of the last refresh, so that scores stay comparable until the next."""
        return float(self._means[2])

    def signals(self, notes: n.Notes, ids: list[int]) -> Floats:
        words = notes["words"]
        vocabulary = self.words.weights(words)
        rows = signals.measure(notes, self.yields, self.usual, self.goal.asked[words], vocabulary)
        if self.names:
            rows[:, signals.GUESS] = self.names.guess(ids, rows[:, signals.GUESS])
        return rows

    def score(self, notes: n.Notes, ids: list[int]) -> Floats:
        log_odds = self.ranker.log_odds(self.signals(notes, ids))
        if self.goal.branches:
            log_odds -= self.goal.branches.crowding(notes["branch"])
        return logistic(log_odds)

    def names_for(self, vectors: Floats) -> Names:
        """The model of names, begun afresh if it was learned on another embedding model."""
        assert self.goal.model
        if not self.names or self.names.model != self.goal.model.name:
            self.names = Names(self.goal.model.name, vectors.shape[1])
        return self.names

    def count(self, keys: n.Keys, worth: float, weight: float) -> None:
        """Record a fetch. With no weight, `worth` is what an earlier one has gained."""
        if weight:
            self.yields.count(keys, worth, weight)
        else:
            self.yields.credit(keys, worth)
        self._means[0] += weight
        surplus = weight * (worth - self.mean) if weight else worth
        self._means[1] += surplus / min(self._means[0] + 3, _RECENT)

    def refresh(self) -> None:
        self._means[2] = max(self.mean, self._floor)
        self.ranker.fit()

    def state(self) -> dict[str, NDArray[Any]]:
        return {
            **gather(self._parts()),
            **(self.names.state() if self.names else {}),
            "goal": np.array(self.goal.signature),
            "yields": self.yields.state(),
            "spellings": self.spellings.state(),
        }

    def resume(self, state: Arrays) -> None:
        restore(self._parts(), state)
        self.yields.load(state["yields"])
        self.spellings.load(state["spellings"])
        if "names.model" in state:
            self.names = Names.restored(state, with_links=True)

    def borrow(self, state: Arrays, same_goal: bool) -> None:
        """Take from another crawl what holds on any site, where it knows more than this one."""
        self.yields.borrow(state["yields"], np.inf if same_goal else _BORROWED_FETCHES)
        self.spellings.load(state["spellings"])
        if (weights := state["ranker.weights"]).shape == self.ranker.prior.shape:
            self.ranker.prior[:] = weights
            if not self.ranker.count:
                self.ranker.weights[:] = weights
        if not self._means[0]:
            self._means[1:] = state["model.means"][1:]
        if same_goal and state["words.pages"].sum() > self.words.pages.sum():
            restore({"words": self.words}, state)
            if "names.model" in state and not self.names:
                self.names = Names.restored(state, with_links=False)

    def _parts(self) -> dict[str, Part]:
        parts: dict[str, Part] = {"model": self, "ranker": self.ranker, "words": self.words}
        return parts | ({"branches": self.goal.branches} if self.goal.branches else {})
