"""From measures to log-odds, by the weights that benchmarks/fit_judge.py has fitted.

It takes rounds, since what is usual and what is wanted can be measured only once the pages have
been judged. The first round takes all of the sample for unwanted.
"""

from functools import cache
from pathlib import Path

import numpy as np

from lagotto.focus.judges.measures import Measures, Survey, mean_of_best
from lagotto.focus.judges.sketch import Floats
from lagotto.focus.judges.wish import Compared, Wish

WEIGHTS = Path(__file__).with_name("weights.tsv")
ROUNDS = 3
Weights = dict[str, float]


@cache
def weights_of(mode: str) -> list[Weights]:
    """Those of each round."""
    rows = [line.split("\t") for line in WEIGHTS.read_text("utf-8").splitlines()]
    return [{r[1]: float(r[2 + n]) for r in rows if r[0] == mode} for n in range(ROUNDS)]


def log_odds(measures: Measures, weights: Weights) -> Floats:
    odds: Floats = np.array([weights[name] for name in measures]) @ np.array([*measures.values()])
    return odds


def chance(odds: Floats | float) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def survey_of(wish: Wish, sample: Compared, labels: Floats, rounds: list[Weights]) -> Survey:
    """The survey after these rounds. `labels` has the user's word on each page, or else NaN."""
    survey, match = Survey(wish, sample, np.nan_to_num(labels), 0.0), None
    for weights in rounds:
        chances = np.where(np.isnan(labels), chance(log_odds(survey.of_sample, weights)), labels)
        match = mean_of_best(chances) if match is None else match
        survey = Survey(wish, sample, chances, match)
    return survey
