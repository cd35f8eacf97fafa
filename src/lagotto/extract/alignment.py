"""Which lines of two versions belong together, in time that grows about as the versions do.

Lines that occur once in each are the anchors, as in Bram Cohen's patience diff. `difflib`, which
is quadratic or worse, only sees small windows between them, and only so many.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_WINDOW = 100
_MOST_PAIRS = 2_000_000


class Edit(NamedTuple):
    """The old lines from `a` to `a_end` gave way to the new ones from `b` to `b_end`."""

    a: int
    a_end: int
    b: int
    b_end: int


def edits(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    found, a, b = [], 0, 0
    for next_a, next_b in (*_matches(old, new), (len(old), len(new))):
        if next_a > a or next_b > b:
            found.append(Edit(a, next_a, b, next_b))
        a, b = next_a + 1, next_b + 1
    return found


def _matches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions of lines that stayed, rising in both versions."""
    a, b, pairs = 0, 0, 0
    for a_end, b_end in (*_anchors(old, new), (len(old), len(new))):
        while a < a_end and b < b_end:
            if old[a] == new[b]:
                yield a, b
                a, b = a + 1, b + 1
                continue
            left, right = old[a : min(a + _WINDOW, a_end)], new[b : min(b + _WINDOW, b_end)]
            if set(left).isdisjoint(right):
                a, b = a + len(left), b + len(right)
                continue
            if pairs < _MOST_PAIRS:
                pairs += len(left) * len(right)
                runs = SequenceMatcher(None, left, right, False).get_matching_blocks()[:-1]
                same = [(i + n, j + n) for i, j, size in runs for n in range(size)]
            else:
                same = [(n, n) for n, (x, y) in enumerate(zip(left, right, strict=False)) if x == y]
            yield from ((a + i, b + j) for i, j in same)
            i, j = same[-1] if same and pairs < _MOST_PAIRS else (len(left) - 1, len(right) - 1)
            a, b = a + i + 1, b + j + 1
        if a_end < len(old):
            yield a_end, b_end
        a, b = a_end + 1, b_end + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest series of lines that are unique in both versions and keep their order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: b for b, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    pairs = [(a, places[line]) for a, line in enumerate(old) if line in places]
    # For each length, the series of that length that ends soonest; for each pair, the one before.
    ends: list[int] = []
    lasts: list[int] = []
    before: list[int] = []
    for number, (_, b) in enumerate(pairs):
        length = bisect_left(ends, b)
        before.append(lasts[length - 1] if length else -1)
        ends[length : length + 1], lasts[length : length + 1] = [b], [number]
    series, number = [], lasts[-1] if lasts else -1
    while number >= 0:
        series.append(pairs[number])
        number = before[number]
    return series[::-1]
