import random

import pytest

from lagotto.extract import alignment
from lagotto.extract.alignment import Edit, edits
from lagotto.extract.changes import differences


def applied(old, new):
    lines = list(old)
    for edit in reversed(edits(old, new)):
        lines[edit.a : edit.a_end] = new[edit.b : edit.b_end]
    return lines


@pytest.mark.parametrize("most_pairs", [0, 20_000, 2_000_000])
def test_the_edits_turn_the_old_version_into_the_new(monkeypatch, most_pairs):
    monkeypatch.setattr(alignment, "_MOST_PAIRS", most_pairs)
    rng = random.Random(most_pairs)
    for _ in range(60):
        kinds = rng.choice([2, 20, 2000])
        old, new = ([str(rng.randrange(kinds)) for _ in range(rng.randrange(300))] for _ in "ab")
        assert applied(old, new) == new


@pytest.mark.parametrize("kinds", [1, 7, 20_000])
def test_a_new_line_in_a_long_page_is_the_only_edit(kinds):
    old = [f"row {number % kinds}" for number in range(20_000)]
    assert edits(old, [*old[:5000], "new", *old[5000:]]) == [Edit(5000, 5000, 5000, 5001)]


def test_the_slow_matcher_sees_a_bounded_part_of_a_page_that_repeats_itself(monkeypatch):
    pairs, matcher = [], alignment.SequenceMatcher
    monkeypatch.setattr(alignment, "_MOST_PAIRS", 50_000)
    monkeypatch.setattr(
        alignment,
        "SequenceMatcher",
        lambda junk, a, b, auto: pairs.append(len(a) * len(b)) or matcher(junk, a, b, auto),
    )
    old, new = (random.Random(seed).choices("abc", k=30_000) for seed in (1, 2))
    assert applied(old, new) == new and 0 < sum(pairs) <= 60_000


def test_a_large_page_shows_its_change_and_not_its_clock():
    rows = [f"Row {number} of a long table of this and that" for number in range(30_000)]
    old, new = ["Visitors: 17", *rows, "Price 5"], ["Visitors: 18", *rows, "Price 6"]
    hunk = ["@@ -30001,2 +30001,2 @@", f" {rows[-1]}", "-Price 5", "+Price 6"]
    assert differences(old, new, 0, 60) == hunk
