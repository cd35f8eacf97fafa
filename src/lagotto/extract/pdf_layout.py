"""A PDF's headings, paragraphs and tables, told from the size and place of its lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from lagotto.core.records import Block
from lagotto.extract.datafiles import table_of

_LARGER = 1.15
"""How much taller than the running text a heading is."""
_LONGEST_HEADING, _LONGEST_PARAGRAPH, _FEWEST_ROWS = 200, 1_500, 3
_BULLET = re.compile(r"[•▪◦‣●]")


class Line(NamedTuple):
    cells: list[str]
    """Its text, cut at each gap that is too wide for a space."""
    height: float
    bottom: float

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def largest_text(lines: Sequence[Line]) -> str:
    """What stands out most on a first page, if anything does."""
    worded = [line for line in lines[:40] if sum(map(str.isalpha, line.text)) > 3]
    if len({line.height for line in worded}) < 2:
        return ""
    best = " ".join(line.text for line in max(_runs(worded), key=lambda run: run[0].height))
    return best if len(best) <= _LONGEST_HEADING else ""


def blocks_of(pages: Sequence[Sequence[Line]]) -> list[Block]:
    weights: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        weights[line.height] += len(line.text)
    usual = max(weights, key=weights.__getitem__, default=0)
    larger = sorted((height for height in weights if height > _LARGER * usual), reverse=True)
    levels = {height: min(level, 6) for level, height in enumerate(larger, 1)}
    margins = Counter(text for lines in pages for text in set(map(_masked, _margins(lines))))
    blocks = []
    for number, lines in enumerate(pages, 1):
        running = [
            line
            for line in _margins(lines)
            if margins[_masked(line)] >= max(3, len(pages) / 3) and line.height not in levels
        ]
        own = list(_page_blocks([line for line in lines if line not in running], levels))
        own += [Block("paragraph", line.text, content=False) for line in running]
        blocks += [block._replace(anchor=f"page={number}") for block in own]
    return blocks


def _margins(lines: Sequence[Line]) -> list[Line]:
    """The top and bottom lines, where a running head or a page number would be."""
    ordered = sorted(lines, key=lambda line: line.bottom)
    return [ordered[0], ordered[-1]] if len(lines) > 2 else []


def _masked(line: Line) -> str:
    return re.sub(r"\d+", "0", line.text)


def _page_blocks(lines: Sequence[Line], levels: dict[float, int]) -> Iterator[Block]:
    def is_table(rows: list[Line]) -> bool:
        return len(rows) >= _FEWEST_ROWS and len(rows[0].cells) > 1

    alike = (list(rows) for _, rows in groupby(lines, lambda line: len(line.cells)))
    for tables, groups in groupby(alike, is_table):
        if tables:
            yield from (table_of([line.cells for line in rows]) for rows in groups)
            continue
        for run in _runs([line for rows in groups for line in rows]):
            text = " ".join(line.text for line in run)
            is_heading = len(text) <= _LONGEST_HEADING and any(map(str.isalpha, text))
            level = levels.get(run[0].height, 0) if is_heading else 0
            yield Block("heading" if level else "paragraph", text, level)


def _runs(lines: Sequence[Line]) -> list[list[Line]]:
    """Lines of one size that follow each other at the page's usual spacing."""
    steps = Counter(round(a.bottom - b.bottom) for a, b in pairwise(lines))
    usual_step = steps.most_common(1)[0][0] if steps else 0
    runs: list[list[Line]] = []
    size = 0
    for line in lines:
        last = runs[-1][-1] if runs else line
        widest = max(min(1.2 * usual_step, 2.4 * line.height), 1.5 * line.height)
        is_apart = not 0 < last.bottom - line.bottom <= widest
        is_resized = abs(last.height - line.height) > (_LARGER - 1) * min(last.height, line.height)
        is_long = size > _LONGEST_PARAGRAPH and last.text.endswith((".", "。"))
        if is_apart or is_resized or is_long or _BULLET.match(line.text):
            runs.append([])
            size = 0
        runs[-1].append(line)
        size += len(line.text)
    return runs
