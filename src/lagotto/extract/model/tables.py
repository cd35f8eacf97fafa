"""Tables of data, told from those that only lay out a page."""

from collections.abc import Callable

from selectolax.lexbor import LexborNode

from lagotto.core.records import Span

Grid = tuple[tuple[tuple[Span, ...], ...], ...]
_WIDEST = 100
_LONGEST_CELL = 1_000


def whole_number(node: LexborNode, attribute: str, default: int) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def rows_of(table: LexborNode) -> list[list[LexborNode]]:
    rows = (row for group in table.iter() for row in group.iter() if row.tag == "tr")
    cells = ([cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows)
    return [row for row in cells if row]


def _has_header(rows: list[list[LexborNode]]) -> bool:
    group = rows[0][0].parent and rows[0][0].parent.parent
    return bool(group and group.tag == "thead") or rows[0][-1].tag == "th"


def holds_data(table: LexborNode, rows: list[list[LexborNode]]) -> bool:
    if len(rows) < 2 or not 2 <= max(map(len, rows)) <= _WIDEST:
        return False
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    # No cell of a Markdown table can hold a table, or the lines of code.
    if len(table.css("table")) > 1 or any(
        "\n" in n.text_lexbor().strip() for n in table.css("pre")
    ):
        return False
    if _has_header(rows):
        return True
    if table.css_first("h1, h2, h3, form, nav"):
        return False
    return all(len(cell.text_lexbor()) < _LONGEST_CELL for row in rows for cell in row)


def grid_of(rows: list[list[LexborNode]], read: Callable[[LexborNode], tuple[Span, ...]]) -> Grid:
    """Each cell in its column, with empty ones where another spans. The first row is the header."""
    grid: list[tuple[tuple[Span, ...], ...]] = [] if rows and _has_header(rows) else [()]
    taken_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells: list[tuple[Span, ...]] = []
        for cell in row:
            while taken_until.get(len(cells), 0) > number:
                cells.append(())
            first = len(cells)
            cells.append(read(cell))
            if cell.attributes:
                cells += [()] * (min(whole_number(cell, "colspan", 1), _WIDEST - first) - 1)
                until = number + whole_number(cell, "rowspan", 1)
                taken_until.update(dict.fromkeys(range(first, len(cells)), until))
        grid.append(tuple(cells))
    return tuple(grid)
