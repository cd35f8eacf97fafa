import time
from datetime import UTC, date, datetime

import pytest

from lagotto.core.dates import first_moment, moment_after
from lagotto.core.errors import UsageError


@pytest.mark.parametrize(
    ("value", "start", "end"),
    [
        ("2024", (2024, 1, 1), (2025, 1, 1)),
        ("2024-02", (2024, 2, 1), (2024, 3, 1)),
        ("2024/2/29", (2024, 2, 29), (2024, 3, 1)),
        (date(2024, 12, 31), (2024, 12, 31), (2025, 1, 1)),
        ("2024-03-01T10:00+02:00", (2024, 3, 1, 8), (2024, 3, 1, 8, 0, 1)),
        ("2024-03-01T10:00:00Z", (2024, 3, 1, 10), (2024, 3, 1, 10, 0, 1)),
        (datetime(2024, 3, 1, 10), (2024, 3, 1, 10), (2024, 3, 1, 10, 0, 1)),
    ],
)
def test_a_date_stands_for_its_whole_period(value, start, end):
    assert first_moment(value, "since") == datetime(*start, tzinfo=UTC).timestamp()
    assert moment_after(value, "until") == datetime(*end, tzinfo=UTC).timestamp()


def test_a_duration_counts_back_from_now():
    assert first_moment("7d", "since") == pytest.approx(time.time() - 7 * 86400, abs=600)


@pytest.mark.parametrize("value", ["01/02/2024", "2024-13", "0000", "soon", "", "12"])
def test_an_unclear_date_is_refused(value):
    with pytest.raises(UsageError, match=r"--since: .* is not a date"):
        first_moment(value, "since")
