"""Blocks for readers that have Markdown or plain text, all of which is content."""

import re

from selectolax.lexbor import LexborHTMLParser

from lagotto.core.records import Block
from lagotto.extract.links import Resolver
from lagotto.extract.markup_limits import tame
from lagotto.extract.model.walk import MAX_BLOCKS, outline_of

_LONGEST_PARAGRAPH = 1_500
_LONGEST_MARKDOWN = 2_000_000
"""The parser takes about a second for each megabyte, so the rest is read as plain text."""
_FRONT_MATTER = re.compile(r"\A---\n(?=\w+:)(?:.*\n){1,100}?---\n")


def blocks_from_html(html: str, url: str) -> list[Block]:
    body = LexborHTMLParser(tame(html.encode(errors="replace"))[0]).body
    return outline_of(body, Resolver(url)).blocks if body else []


def blocks_from_markdown(markdown: str, url: str) -> list[Block]:
    """Read CommonMark with GitHub's tables and struck text. Links are resolved against `url`."""
    from markdown_it import MarkdownIt

    start = _FRONT_MATTER.sub(r"```yaml\n\g<0>```\n", markdown[:_LONGEST_MARKDOWN])
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(start)
    return blocks_from_html(html, url) + blocks_from_text(markdown[_LONGEST_MARKDOWN:])


def blocks_from_text(text: str, anchor: str = "") -> list[Block]:
    """A paragraph ends at an empty line, or once it is long, at a line that ends a sentence.

    Each block gets `anchor`, such as `page=3` for a page of a PDF.
    """
    paragraphs: list[list[str]] = [[]]
    size = 0
    for raw in text.splitlines():
        line = " ".join(raw.split())
        if line:
            paragraphs[-1].append(line)
            size += len(line)
        is_long = size > _LONGEST_PARAGRAPH * (1 if line.endswith((".", "。")) else 2)
        if size and (is_long or not line) and len(paragraphs) < MAX_BLOCKS:
            paragraphs.append([])
            size = 0
    return [Block("paragraph", "\n".join(lines), anchor=anchor) for lines in paragraphs if lines]
