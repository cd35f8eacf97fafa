"""Furniture that the model cannot be sure of, for those to whom a miss costs a page or a change."""

import re

from lagotto.core.records import Block, Document

_ELSEWHERE = re.compile(r" (?:nav|aside|dialog)\b|side|menu|related|recommend|head|foot")
_LONGEST = 80


def doubtful_in(document: Document) -> list[Block]:
    """Lines of a few words, such as a price or a colour, with no link and in no part set aside."""
    if document.selected:
        return []
    return [
        block
        for block in document.blocks
        if not block.content
        and len(block.text) <= _LONGEST
        and not any(span.url for span in block.spans)
        and not _ELSEWHERE.search(block.place)
    ]
