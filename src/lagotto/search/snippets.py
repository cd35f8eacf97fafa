"""The passage of a page that best shows why it was found."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from lagotto.text.prose import is_prose, split_prose
from lagotto.text.terms import Phrase, analyzer_for, fold

Span: TypeAlias = tuple[int, int]

_LENGTH = 220
_LEAD_IN = 60
_PASSAGES_TRIED = 25
_LONGEST_PASSAGE = 3000
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Snippet(NamedTuple):
    text: str
    highlights: tuple[Span, ...]
    """The start and end of each match in `text`, in order and not overlapping."""


class _Found(NamedTuple):
    start: int
    end: int
    phrase: Phrase


def make_snippet(text: str, phrases: Sequence[Phrase]) -> Snippet:
    """The stretch with the most of the phrases, or else the page's first sentences."""
    text = _CONTROLS.sub(" ", fold(text))
    best, most = None, 0.0
    for passage, found in islice(_matching_passages(text, phrases), _PASSAGES_TRIED):
        for number, first in enumerate(found[:50]):
            end = first.start + _LENGTH - _LEAD_IN
            shown = {f.phrase for f in found[number : number + 50] if f.start < end}
            if (worth := len(shown) + 0.5 * is_prose(passage)) > most:
                best, most = (passage, found, first.start), worth
        if most > len(phrases):
            break
    passage, found, focus = best or ("", [], 0)
    if len(passage) < _LEAD_IN and not is_prose(passage):  # A heading or a menu says too little.
        sentences, others = split_prose(text)
        opening = " ".join((sentences or others)[: 2 * _LENGTH].split())
        if (at := opening.find(passage)) < 0:
            opening, at = f"{passage} … {opening}", 0
        passage, focus = opening, focus + at
        found = [_Found(f.start + at, f.end + at, f.phrase) for f in found]
    return _cut(passage, found, focus)


def _matching_passages(text: str, phrases: Sequence[Phrase]) -> Iterator[tuple[str, list[_Found]]]:
    # A stem begins as its word does, which rules out most passages without stemming them.
    beginnings = {phrase[0][: max(1, len(phrase[0]) - 2)] for phrase in phrases}
    for line in text.split("\n") if phrases else ():
        for start in range(0, len(line), _LONGEST_PASSAGE):
            passage = line[start : start + _LONGEST_PASSAGE + _LENGTH].strip()
            lower = passage.lower()
            likely = not lower.isascii() or any(beginning in lower for beginning in beginnings)
            if likely and (found := _find(passage, phrases)):
                yield passage, found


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
