"""Content or furniture, and the page's kind, from one page alone."""

from lagotto.core.records import Item, PageKind
from lagotto.extract.model.items import items_of, series_of
from lagotto.extract.model.names import bits
from lagotto.extract.model.walk import Outline

_FURNITURE = bits(
    "<nav>", "<aside>", "<footer>", "<dialog>", "nav", "footer", "sidebar", "breadcrumb", "share"
)


def judge(url: str, title: str, outline: Outline) -> tuple[list[bool], PageKind, list[Item]]:
    sizes = [len(block.text) for block in outline.blocks]
    content, total = [True] * len(sizes), sum(sizes)
    for start, end, hints in outline.boxes:
        is_small = 2 * sum(sizes[start:end]) < total
        if (hints & _FURNITURE and is_small) or (
            hints & bits("consent") and end - start < len(sizes)
        ):
            content[start:end] = [False] * (end - start)
    kept = [number for number, flag in enumerate(content) if flag]
    items = items_of(series_of(url, outline.blocks, kept), outline)
    listed = sum(len(item.title) + len(item.text) for item in items)
    if len(items) > 2 and 2 * listed > sum(sizes[number] for number in kept):
        return content, "list", items
    return content, "article", []
