"""How fresh a collection probably is, from what the model expects of each page."""

import numpy as np

from lagotto.refresh.policies import formulas
from lagotto.refresh.policies.arrays import Floats
from lagotto.refresh.policies.history import History

_SAMPLE = 200


def mean_age(hazards: Floats, waited: Floats) -> float:
    """The expected time since the first unseen change, which is zero for a fresh copy."""
    return float(np.mean(waited * (1 - formulas.unchanged_share(hazards))))


def currency(hazards: Floats, waited: Floats, grace: float) -> float:
    """α of (α, β)-currency: the chance that a copy was fresh at some time in the last `grace`."""
    return float(np.mean(np.exp(-hazards * np.maximum(1 - grace / waited, 0))))


def missed_updates(history: History, rates: Floats) -> float:
    """The versions that probably came and went between two visits."""
    changes = rates * history.watched / np.maximum(history.visits, 1)
    return float(history.changes @ (1 / formulas.unchanged_share(changes) - 1))


def visits_needed(rates: Floats, wanted: float) -> float:
    """The visits a day with which the best schedule reaches the `wanted` freshness."""
    sample = np.quantile(rates, (np.arange(_SAMPLE) + 0.5) / _SAMPLE)

    def enough(inverse_level: Floats) -> bool:
        frequencies = formulas.frequencies_at(1 / inverse_level, sample)
        return bool(formulas.freshness(sample, frequencies).mean() >= wanted)

    return float(formulas.frequencies_at(1 / formulas.solve(enough), sample).mean() * len(rates))
