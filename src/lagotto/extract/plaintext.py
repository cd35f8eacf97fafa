"""Plain text, and sitemaps that are plain lists of URLs."""

import re
from itertools import islice

from lagotto.core.records import Document
from lagotto.extract.charsets import to_text
from lagotto.extract.links import MAX_LINKS, TOO_MANY_LINKS, squeeze, written_links
from lagotto.extract.listings import read_url_list
from lagotto.extract.sniffing import TEXT

_ONE_URL = re.compile(r"https?://\S+")
_FIRST_LINE = re.compile(r"\w[^\n]{0,199}")


def is_url_list(text: str) -> bool:
    """Whether the first five lines, comments and blank ones aside, are one URL each."""
    lines = [line for raw in text[:4_000].splitlines() if (line := raw.strip()) and line[0] != "#"]
    return bool(lines) and all(map(_ONE_URL.fullmatch, lines[:5]))


def read_text(url: str, body: bytes, charset: str, detail: bool, kind: str = TEXT) -> Document:
    text, encoding = to_text(body, charset, markup=False)
    if kind == TEXT and is_url_list(text):
        return read_url_list(text, encoding)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
    links = list(islice(written_links(text, detail), MAX_LINKS + 1))
    first_line = _FIRST_LINE.search(text, 0, 2_000)
    return Document(
        content_type=kind,
        title=squeeze(first_line[0]) if first_line else "",
        text=text,
        links=list(dict.fromkeys(links[:MAX_LINKS])),
        encoding=encoding,
        truncated=len(links) > MAX_LINKS,
        problem=TOO_MANY_LINKS if len(links) > MAX_LINKS else "",
    )
