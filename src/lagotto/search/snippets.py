"""The stretch of a passage that best shows why it was found."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lagotto.text.terms import Phrase, analyzer_for, fold

Span: TypeAlias = tuple[int, int]

_LENGTH = 220
_LEAD_IN = 60
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Snippet(NamedTuple):
    text: str
    highlights: tuple[Span, ...]
    """The start and end of each match in `text`, in order and not overlapping."""


class _Found(NamedTuple):
    start: int
    end: int
    phrase: Phrase


def make_snippet(text: str, phrases: Sequence[Phrase]) -> Snippet:
    """The stretch with the most of the phrases, or else the text's start."""
    text = " ".join(_CONTROLS.sub(" ", fold(text)).split())
    found = _find(text, phrases)

    def shown_from(first: _Found) -> int:
        end = first.start + _LENGTH - _LEAD_IN
        return len({match.phrase for match in found if first.start <= match.start < end})

    return _cut(text, found, max(found[:50], key=shown_from).start if found else 0)


def _find(passage: str, phrases: Sequence[Phrase]) -> list[_Found]:
    analyzer = analyzer_for(passage)
    terms = tuple(analyzer.analyze(passage))
    present = set(terms)
    places = [
        (at, phrase)
        for phrase in phrases
        if phrase[0] in present
        for at, term in enumerate(terms)
        if term == phrase[0] and terms[at : at + len(phrase)] == phrase
    ]
    tokens = analyzer.pre_tokenize(passage).tokens if places else []
    return sorted(
        _Found(tokens[at].char_offset_from, tokens[at + len(phrase) - 1].char_offset_to, phrase)
        for at, phrase in places
    )


def _cut(passage: str, found: list[_Found], focus: int) -> Snippet:
    """About `_LENGTH` characters around `focus`, cut between words where there are any."""
    start = max(0, min(focus - _LEAD_IN, len(passage) - _LENGTH))
    if start and (space := passage.find(" ", start, focus)) >= 0:
        start = space + 1
    end = start + _LENGTH
    if end < len(passage) and (space := passage.rfind(" ", end - 30, end)) > focus:
        end = space
    opening, closing = "…" * bool(start), "…" * (end < len(passage))
    shift = len(opening) - start
    spans: list[Span] = []
    for match in found:
        if start <= match.start < end:
            first, last = match.start + shift, min(match.end, end) + shift
            if spans and first <= spans[-1][1]:
                first, last = spans[-1][0], max(last, spans.pop()[1])
            spans.append((first, last))
    return Snippet(opening + passage[start:end] + closing, tuple(spans))
