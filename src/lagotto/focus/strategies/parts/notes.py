"""A strategy's note on a queued link: a few numbers, then words."""

import struct
from collections.abc import Iterable

from lagotto.core.records import Candidate, Sighting

MAX_WORD_BYTES = 100


def write(candidate: Candidate, *values: float, words: Iterable[str] = ()) -> None:
    text = " ".join(words).encode()
    if len(text) > MAX_WORD_BYTES:
        text = text[: MAX_WORD_BYTES + 1].rpartition(b" ")[0]
    candidate.features = struct.pack(f"<B{len(values)}d", len(values), *values) + text


def keep_best(sighting: Sighting, score: float, *more: float) -> None:
    """Note a score, unless another page has given the link a better one."""
    if sighting.new or score > numbers(sighting.candidate, 1)[0]:
        write(sighting.candidate, score, *more)


def numbers(candidate: Candidate, count: int) -> tuple[float, ...]:
    """The first `count` numbers. They are 0 for a link with no note, such as a seed."""
    note = candidate.features
    if not note or not count <= note[0] < len(note) / 8:
        return (0.0,) * count
    return struct.unpack_from(f"<{count}d", note, 1)


def words(candidate: Candidate) -> list[str]:
    note = candidate.features
    return note[1 + 8 * note[0] :].decode(errors="ignore").split() if note else []
