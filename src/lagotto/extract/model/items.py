"""The items of a list page, and its next page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from lagotto.core.records import Block, Item, Span, Style
from lagotto.extract.model.spans import links_in, plain_text, spans_of
from lagotto.extract.model.walk import Outline

_LONGEST_SUMMARY = 1_000
_NEXT = re.compile(
    r"\W*(?:next|older|more|load more|weiter|nächste|suivante?|siguiente|próxima|volgende"
    r"|次へ|下一页)"
    r"(?: \d+)?(?: (?:page|posts?|entries|articles|results|seite))?\W*|[›»→>]",
    re.I,
)
_READ_ON = re.compile(
    r"(?:read|learn|view|see) (?:more|on|details)|continue reading|weiterlesen", re.I
)
_PAGE_NUMBER = re.compile(r"(?:[/?&_-](?:page|paged|p|pg)[/=-]?|/)(\d{1,4})(?:/|\.html?)?(?=$|&)")


class Entry(NamedTuple):
    """A line that could be an item's title."""

    block: int
    url: str
    title: str
    rest: str


def _lines(block: Block) -> Iterator[Sequence[Span]]:
    if block.rows:
        for row in block.rows:
            yield [span for cell in row for span in (*cell, Span(" "))]
    elif "\n" in block.text:
        runs = groupby(block.spans, lambda span: span.style == Style.BREAK)
        yield from (list(run) for is_break, run in runs if not is_break)
    else:
        yield block.spans


def series_of(
    url: str, blocks: Sequence[Block], among: Sequence[int], chances: Sequence[float]
) -> list[list[Entry]]:
    """The runs of links that stand in one place, the likeliest to be a list's titles first."""
    by_place: dict[str, list[Entry]] = defaultdict(list)
    for number in among:
        block = blocks[number]
        for line in _lines(block):
            links = [link for link in links_in(line) if link[0] != url and "://" in link[0]]
            if not links:
                continue
            text = block.text if line is block.spans else plain_text(line)
            target, title = max(links, key=lambda link: len(link[1]))
            if title and (text.startswith(title) or 4 * len(title) > len(text)):
                rest = text.replace(title, "", 1).strip(" -–—:|·,")
                entry = Entry(number, target, title, rest)
                if _READ_ON.match(title):
                    entry = _under_heading(entry, blocks)
                by_place[blocks[entry.block].place].append(entry)
    return sorted(
        by_place.values(),
        key=lambda series: -_weight(series, blocks) * (0.1 + _mean(series, chances)),
    )


def _under_heading(entry: Entry, blocks: Sequence[Block]) -> Entry:
    """A link such as "Read more" is the link of the heading above it, if that has none."""
    for number in range(entry.block - 1, max(entry.block - 6, -1), -1):
        if blocks[number].level > 1 and not any(span.url for span in blocks[number].spans):
            return Entry(number, entry.url, blocks[number].text, "")
        if blocks[number].level:
            break
    return entry


def _mean(series: list[Entry], chances: Sequence[float]) -> float:
    return sum(chances[entry.block] for entry in series) / len(series)


def _weight(series: list[Entry], blocks: Sequence[Block]) -> float:
    """Titles differ from each other, where tags, authors and "Read more" come again."""
    titles = {entry.title for entry in series}
    distinct = min(len(titles), len({entry.url for entry in series})) / len(series)
    size = sum(min(len(title), 60) for title in titles) * distinct
    return size * (4 if blocks[series[0].block].level else 1)


def extents(series: list[Entry], outline: Outline) -> list[range]:
    """Each entry's blocks: the largest box that holds no other, or else up to the next entry."""
    numbers = sorted({entry.block for entry in series})
    marks = [0] * (len(outline.blocks) + 1)
    for number in numbers:
        marks[number + 1] = 1
    before = list(accumulate(marks))
    own = {number: range(number, number + 1) for number in numbers}
    whole = len(outline.blocks)
    for start, end, _ in outline.boxes:
        held = before[end] - before[start]
        if held == 1 and (len(numbers) > 1 or end - start < 10):
            own[numbers[before[start]]] = range(start, end)
        elif held == len(numbers):
            whole = min(whole, end)
    if all(len(extent) == 1 for extent in own.values()):
        first = outline.blocks[numbers[0]]
        if first.level or first.place.rpartition(" ")[2].startswith("dt"):
            own = {
                n: range(n, min(end, n + 6))
                for n, end in zip(numbers, [*numbers[1:], whole], strict=True)
            }
    return [own[entry.block] for entry in series]


def items_of(found: list[list[Entry]], outline: Outline, chances: Sequence[float]) -> list[Item]:
    """The first series, and those others that are like it and lie outside its items."""
    blocks, items, taken = outline.blocks, dict[str, Item](), set[int]()
    for series in found[:20]:
        first, model = blocks[series[0].block], blocks[found[0][0].block]
        is_alike = bool(first.level) if model.level else first.kind == model.kind == "list"
        is_alike = is_alike and _mean(series, chances) > _mean(found[0], chances) / 2
        free = [entry for entry in series if entry.block not in taken]
        if series is not found[0] and not (is_alike and len(free) == len(series)):
            continue
        for entry, extent in zip(series, extents(series, outline), strict=True):
            others = (blocks[number].text for number in extent if number != entry.block)
            text = " ".join(" ".join([entry.rest, *others]).split())[:_LONGEST_SUMMARY]
            items.setdefault(entry.url, Item(entry.url, entry.title, text, extent))
            taken.update(extent)
    return sorted(items.values(), key=lambda item: item.blocks.start)


def next_page_of(url: str, blocks: Sequence[Block]) -> str:
    """The link that is called the next, or else the one that bears the next page's number."""
    numbered = _PAGE_NUMBER.search(url)
    wanted = str(int(numbered[1]) + 1 if numbered else 2)
    host, by_number = url.split("/")[2:3], ""
    for block in reversed(blocks):
        for target, text in links_in(spans_of(block)):
            if len(text) > 25 or target == url or target.split("/")[2:3] != host:
                continue
            number = _PAGE_NUMBER.search(target)
            if number and number[1] == wanted and (text == wanted or not text.isdigit()):
                by_number = by_number or (target if wanted in text or not text else "")
            is_paged = number[1] == wanted if number else "more" not in text.lower()
            if _NEXT.fullmatch(text) and is_paged:
                return target
    return by_number
