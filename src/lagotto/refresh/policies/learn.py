"""The default policy: the visits worth most, by pooled rates, bursts and the sites' own claims."""

from typing import NamedTuple

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Stored
from lagotto.refresh.policies.bursts import Bursts
from lagotto.refresh.policies.formulas import visit_value
from lagotto.refresh.policies.history import History, Visits
from lagotto.refresh.policies.policy import Policy
from lagotto.refresh.policies.rates import Rates
from lagotto.refresh.policies.trust import Trust

OWN_SHARE = 0.2
"""At least this much of every change is put down to the page. Otherwise bursts could go on
explaining a rate that was guessed too low."""


class Outlook(NamedTuple):
    hazards: Floats
    """The changes expected since the last visit. A copy is fresh with chance exp(-hazard)."""
    rates: Floats
    """The changes a day expected from now on."""


class Learn(Stored, Policy):
    def __init__(self) -> None:
        self.rates = Rates()
        self.bursts = Bursts()
        self.trust = Trust()

    def values(self, history: History, now: float) -> Floats:
        return visit_value(*self.outlook(history, now))

    def outlook(self, history: History, now: float) -> Outlook:
        settled = self._settled(history) * history.restlessness()
        hazards = settled * self.rates.aged_time(history, now) + self.bursts.hazards(history, now)
        rates = settled * self.rates.youth(history, now) + self.bursts.rates(history)
        return Outlook(self.trust.hazards(history, hazards), rates)

    def observe(self, history: History, visits: Visits) -> None:
        own = self._settled(history)[visits.pages] * self.rates.aged_time(
            history, visits.times, visits.pages
        )
        # A page that was visited because it was flagged is no fair sample of its neighbours.
        explained = own + self.trust.alarms(history, visits.pages)
        hazards = own + self.bursts.observe(history, visits, explained)
        share = OWN_SHARE + (1 - OWN_SHARE) * np.expm1(-own) / np.expm1(-hazards)
        self.rates.observe(history, visits, own, share)
        self.trust.observe(history, visits, hazards)

    def _settled(self, history: History) -> Floats:
        return self.rates.settled(history, self.trust.hunch(history))
