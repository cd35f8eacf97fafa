"""Blocks as CommonMark, with GitHub's tables and struck text, and TeX between dollar signs."""

import re
from collections.abc import Iterable

from lagotto.core.records import Block, Nest, Span, Style
from lagotto.extract.markdown_inline import inert_tex, inline

_BREAK = Span("\n", Style.BREAK)


def escape(text: str) -> str:
    """Plain text on one line, which Markdown will show as it is, also as a heading."""
    return inline([Span(text)], "heading")


def to_markdown(blocks: Iterable[Block]) -> str:
    """Any run of blocks, whether content or not. A table has a line for each row."""
    pieces: list[str] = []
    before: tuple[Nest, ...] = ()
    was_item = False
    for block in blocks:
        if not (text := _bare(block)):
            continue
        nesting = block.nesting
        shared = 0
        while shared < min(len(before), len(nesting)) and before[shared] == nesting[shared]:
            shared += 1
        indents = ["> " if nest.marker == "> " else " " * len(nest.marker) for nest in nesting]
        outer, markers = "".join(indents[:shared]), [nest.marker for nest in nesting[shared:]]
        if pieces:
            # A list can interrupt a paragraph only with a bullet or with the number 1.
            follows = markers[:1] in (["- "], ["1. "]) or _is_sibling(before, nesting, shared)
            pieces.append("\n" if was_item and follows else f"\n{outer.rstrip()}\n")
        if nesting:
            indent = "".join(indents)
            first, *rest = text.split("\n")
            lines = (indent + line if line else indent.rstrip() for line in rest)
            text = "\n".join([outer + "".join(markers) + first, *lines])
        pieces.append(text)
        before, was_item = nesting, block.kind == "list" and bool(nesting)
    return "".join(pieces)


def _is_sibling(before: tuple[Nest, ...], nesting: tuple[Nest, ...], shared: int) -> bool:
    if shared >= min(len(before), len(nesting)):
        return False
    return before[shared].marker.endswith(". ") and nesting[shared].marker.endswith(". ")


def _bare(block: Block) -> str:
    """Without the marks of the lists and quotations around it."""
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", block.text))])
        language = re.sub(r"[^\w+#.-]", "", block.language)
        return "\n".join([fence + language, *re.split("\r\n?|\n", block.text), fence])
    if block.kind == "formula":
        return f"$${inert_tex(block.text)}$$"
    if block.rows:
        return _table(block)
    spans = block.spans or [s for line in block.text.split("\n") for s in (Span(line), _BREAK)]
    if block.kind == "heading":
        return f"{'#' * min(max(block.level, 1), 6)} {inline(spans, 'heading')}"
    return inline(spans, "paragraph")


def _table(block: Block) -> str:
    header, *body = ([inline(cell, "cell") for cell in row] for row in block.rows)
    width = max(map(len, block.rows))
    rows = [header, ["---"] * width, *filter(any, body)]
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)
