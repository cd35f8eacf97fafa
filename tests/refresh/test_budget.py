import pytest

from lagotto.core.errors import UsageError
from lagotto.refresh.budget import Budget, parse_budget, parse_intervals


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        (15, Budget(15, "pages")),
        ("2,000 pages", Budget(2000, "pages")),
        ("2.5%", Budget(0.025, "share")),
        ("50MB", Budget(50e6, "bytes")),
        ("1h30m", Budget(5400, "seconds")),
        ("2000/day", Budget(2000, "pages", 86400)),
        ("200% / 6h", Budget(2, "share", 21600)),
    ],
)
def test_budgets_in_each_unit(text, budget):
    assert parse_budget(text) == budget


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "is not a number of pages") for text in ("", "lots", "-5", "1.5", "nan", "2k")),
        ("0", "allows no visit"),
        ("0%", "allows no visit"),
        ("150%", "more than all"),
        ("5/fortnight", "'fortnight' is not a period"),
        ("5/", "is not a period"),
    ],
)
def test_a_bad_budget_names_the_cause(text, cause):
    with pytest.raises(UsageError, match=f"--budget: .*{cause}"):
        parse_budget(text)


def test_a_rule_for_a_pattern_comes_after_the_general_one():
    rules = parse_intervals(["*?page=*=1h", "7d"], "max_interval")
    assert rules == [("", 604800), ("*?page=*", 3600)]
    with pytest.raises(UsageError, match="--max-interval: 'soon' is not a duration"):
        parse_intervals(["*/news/*=soon"], "max_interval")
