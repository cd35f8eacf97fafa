import numpy as np
import pytest

from lagotto.refresh.policies import estimates, formulas
from lagotto.refresh.policies.rounds import best_first, divisible_shares, pack

RATES = np.arange(1.0, 6)


# These build the worked examples of Cho and Garcia-Molina on the formulas that the policies use.
def age_under(rates, frequencies):
    """The mean time since the first unseen change, under evenly spaced visits."""
    with np.errstate(divide="ignore"):
        changes = rates / frequencies
        return (0.5 - (1 - formulas.unchanged_share(changes)) / changes) / frequencies


def age_value(changes, rates):
    """What `visit_value` is to freshness, for age."""
    return (changes * changes / 2 - formulas.visit_value(changes, rates) * rates) / rates**2


def best_frequencies(rates, budget, value=formulas.visit_value):
    """How to share `budget` visits a day for the best freshness, or by `age_value` for age."""
    level = formulas.solve(
        lambda level: formulas.frequencies_at(level, rates, value).sum() <= budget
    )
    return formulas.frequencies_at(level, rates, value)


def rate_from_intervals(changed, unchanged):
    """The likeliest rate, from the lengths of the intervals with and without a change."""
    with np.errstate(over="ignore"):
        return float(
            formulas.solve(lambda rate: sum(changed / np.expm1(rate * changed)) < sum(unchanged))
        )


@pytest.mark.parametrize(
    ("frequencies", "expected", "freshness", "age"),
    [
        (np.ones(5), [1] * 5, 0.3651, 0.2543),
        (RATES / 3, RATES / 3, 0.3167, 0.3730),
        (best_frequencies(RATES, 5), [1.150, 1.358, 1.354, 1.138, 0], 0.3739, np.inf),
        (
            best_frequencies(RATES, 5, age_value),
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
    assert age_under(RATES, frequencies).mean() == pytest.approx(age, abs=6e-5)


def test_rate_from_even_visits():
    assert formulas.rate_from_even_visits(10, 6) == pytest.approx(0.8473, abs=5e-5)


def test_rate_from_uneven_visits():
    rate = rate_from_intervals(np.array([6.0, 3]), np.array([4.0, 7]))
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
