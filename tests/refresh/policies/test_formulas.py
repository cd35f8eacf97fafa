import numpy as np
import pytest

from lagotto.refresh.policies import estimates, formulas
from lagotto.refresh.policies.knapsack import best_first, divisible_shares, pack

RATES = np.arange(1.0, 6)


@pytest.mark.parametrize(
    ("frequencies", "expected", "freshness", "age"),
    [
        (np.ones(5), [1] * 5, 0.3651, 0.2543),
        (RATES / 3, RATES / 3, 0.3167, 0.3730),
        (formulas.best_frequencies(RATES, 5), [1.150, 1.358, 1.354, 1.138, 0], 0.3739, np.inf),
        (
            formulas.best_frequencies(RATES, 5, formulas.age_value),
            [0.835, 0.968, 1.034, 1.071, 1.093],
            0.3618,
            0.2503,
        ),
    ],
    ids=["uniform", "proportional", "best freshness", "best age"],
)
def test_five_pages_with_five_visits_a_day(frequencies, expected, freshness, age):
    assert frequencies == pytest.approx(expected, abs=6e-4)
    assert formulas.freshness(RATES, frequencies).mean() == pytest.approx(freshness, abs=6e-5)
    assert formulas.age(RATES, frequencies).mean() == pytest.approx(age, abs=6e-5)


def test_rate_from_even_visits():
    assert formulas.rate_from_even_visits(10, 6) == pytest.approx(0.8473, abs=5e-5)


def test_rate_from_uneven_visits():
    rate = formulas.rate_from_intervals(np.array([6.0, 3]), np.array([4.0, 7]))
    assert rate == pytest.approx(0.1333, abs=5e-5)


def test_knapsack_of_divisible_and_of_whole_items():
    values, weights = np.array([10, 20, 13, 14]), np.array([2.5, 6, 5, 5])
    order = best_first(values / weights, 4)
    assert values[order] @ divisible_shares(weights[order], 10) == pytest.approx(34.2)
    assert values[pack(order, weights, 10)].sum() == 30


def test_a_gap_in_the_knapsack_is_filled_with_lighter_items():
    assert pack(np.arange(4), np.array([6.0, 6, 3, 1]), 10).tolist() == [0, 2, 3]


def test_the_budget_needed_is_the_one_that_gives_that_freshness():
    assert estimates.visits_needed(np.repeat(RATES, 200), 0.3739) == pytest.approx(1000, rel=0.01)


def test_currency_grows_from_freshness_to_certainty_with_the_grace():
    hazards, waited = np.array([1.0]), np.array([10.0])
    alphas = [estimates.currency(hazards, waited, grace) for grace in (0, 5, 10)]
    assert alphas == pytest.approx([np.exp(-1), np.exp(-0.5), 1])
    assert estimates.mean_age(hazards, waited) == pytest.approx(10 * np.exp(-1))
