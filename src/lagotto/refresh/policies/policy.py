"""The contract of a revisit policy, and the policies by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from lagotto.core import plugins

if TYPE_CHECKING:
    from lagotto.core.protocols import Arrays
    from lagotto.refresh.policies.arrays import Floats
    from lagotto.refresh.policies.history import History, Visits

POLICIES = {
    "round-robin": "lagotto.refresh.policies.classic:RoundRobin",
    "proportional": "lagotto.refresh.policies.classic:Proportional",
    "weighted": "lagotto.refresh.policies.classic:Weighted",
    "automata": "lagotto.refresh.policies.automata:Automata",
    "automata-plain": "lagotto.refresh.policies.automata:PlainAutomata",
    "optimal": "lagotto.refresh.policies.classic:Optimal",
    "learn": "lagotto.refresh.policies.learn:Learn",
}


class Policy(Protocol):
    """Says what a visit to each page is worth. Subclass it to inherit the defaults."""

    weighs: bool = True
    """Whether importance and cost may change the order."""

    def values(self, history: History, now: float) -> Floats:
        """One number of zero or more for each row of `history`."""

    def observe(self, history: History, visits: Visits) -> None:
        """Learn from visits, just before `history` records them."""

    def state(self) -> Arrays:
        return {}

    def load(self, state: Arrays, prefix: str = "") -> None:
        """Go on from the arrays of `state` whose names begin with `prefix`."""


def make_policy(name: str) -> Policy:
    policy: Policy = plugins.load("policies", name, POLICIES, "policy")()
    return policy
