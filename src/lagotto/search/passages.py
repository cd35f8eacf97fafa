"""A page's main content as passages, which are what a search ranks and shows."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lagotto.core.records import Block
from lagotto.core.urls import with_fragment
from lagotto.text.terms import fold

LONGEST_TEXT = 2_000_000
_LENGTH = 700
"""In characters. It is about as much as the embedding model reads."""
_SHORTEST = 100
_LONGEST_HEADING = 200


class Passage(NamedTuple):
    text: str = ""
    heading: str = ""
    """That of its section."""
    above: str = ""
    """The headings of the sections that its own lies in, a line each."""
    anchor: str = ""
    """The fragment that leads to its section."""

    def url_on(self, page: str) -> str:
        return with_fragment(page, self.anchor)


def passages_of(blocks: list[Block]) -> list[Passage]:
    """None crosses a heading. A heading with no text below it is a passage too."""
    passages: list[Passage] = []
    for headings, body in _sections(blocks):
        titles = [fold(heading.text[:_LONGEST_HEADING]) for heading in headings] or [""]
        own = headings[-1].anchor if headings else ""
        anchor = next((heading.anchor for heading in reversed(headings) if heading.anchor), "")
        for text, start in list(_pieces(body)) or [("", "")]:
            # A section of a PDF may run over many pages, each of which can be linked to.
            if start and (not own or start.startswith("page=")):
                anchor = start
            passages.append(Passage(fold(text), titles[-1], "\n".join(titles[:-1]), anchor))
    return passages


def text_of(passages: list[Passage]) -> str:
    """The content as a whole again, so that a phrase may run from one passage into the next."""
    lines, section = [], None
    for passage in passages:
        if (passage.heading, passage.above) != section:
            lines.append(passage.heading)
        section = (passage.heading, passage.above)
        lines.append(passage.text)
    return "\n".join(lines)


def spread_over(passages: list[Passage], count: int) -> list[tuple[int, Passage]]:
    """Up to `count` passages with their numbers: those that begin a section first, then evenly.

    A page that is one passage gives none, since the page's own vector says as much.
    """
    numbers = [number for number, passage in enumerate(passages) if passage.text]
    if len(numbers) < 2:
        return []
    starts = [next(run) for _, run in groupby(numbers, lambda number: passages[number].heading)]
    chosen = _evenly(starts, count)
    chosen += _evenly(sorted({*numbers} - {*starts}), count - len(chosen))
    return [(number, passages[number]) for number in chosen]


def _evenly(numbers: list[int], most: int) -> list[int]:
    count = min(most, len(numbers))
    return [numbers[step * len(numbers) // count] for step in range(count)]


def _sections(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """The headings above each run of other blocks, the outermost first, and that run."""
    headings: list[Block] = []
    body: list[Block] = []
    room = LONGEST_TEXT
    for block in blocks:
        if not block.text or room <= 0:
            continue
        if block.level:
            if headings or body:
                yield headings, body
            headings, body = [*(h for h in headings if h.level < block.level), block], []
        else:
            body.append(
                block if len(block.text) <= room else block._replace(text=block.text[:room])
            )
        room -= len(block.text)
    if headings or body:
        yield headings, body


def _pieces(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    """Runs of whole lines, each with the anchor at its start.

    A block with a new anchor, such as an entry of a reference, begins a run.
    """
    text = anchor = latest = ""
    for block in blocks:
        is_entry = block.anchor not in ("", latest)
        latest = block.anchor or latest
        for line in _lines(block.text):
            is_full = len(text) + len(line) > _LENGTH
            if len(text) >= _SHORTEST and (is_entry or is_full):
                yield text, anchor
                text = ""
            if text:
                text += f"\n{line}"
            else:
                text, anchor = line, latest
            is_entry = False
    if text:
        yield text, anchor


def _lines(text: str) -> Iterator[str]:
    """A line that is too long is cut after a sentence, or else between words."""
    for line in text.split("\n"):
        start = 0
        while len(line) - start > _LENGTH:
            low, high = start + _LENGTH // 2, start + _LENGTH
            ends = (line.rfind(mark, low, high) + len(mark) for mark in (". ", "。", " "))
            end = next((end for end in ends if end > low), high)
            yield line[start:end]
            start = end
        yield line[start:]
