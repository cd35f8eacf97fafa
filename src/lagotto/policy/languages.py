"""What a URL says of its page's language. It is only a hint: /it/ may be a department."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from lagotto.core.languages import TWO_LETTER, usual_code

_TAG = r"([a-z]{2}(?:[-_](?:[a-z]{2}|han[st]|latn|\d{3}))?)"
_PLACES = re.compile(
    rf"(?<=://){_TAG}\.(?=[^/]+\.)"
    rf"|(?<!/)/{_TAG}(?=[/?]|$)"
    rf"|\.{_TAG}(?=\.html?(?:\?|$))|(?<=\.html)\.{_TAG}(?=\?|$)"
    rf"|[?&](?:lang|language|locale|hl|lng|uselang|setlang)={_TAG}(?=&|$)",
    re.I,
)


class Mark(NamedTuple):
    """A language tag in a host, a folder, a file name or a parameter."""

    language: str
    tag: str
    before: str
    after: str
    unmarked: str
    """The URL without it."""


@lru_cache(maxsize=65_536)
def marks_of(url: str) -> tuple[Mark, ...]:
    marks = []
    for found in _PLACES.finditer(url):
        start, end = found.span(found.lastindex or 0)
        if (language := usual_code(url[start:end])) in TWO_LETTER and language:
            rest = url[found.end() :]
            if found[0].startswith("?") and rest:
                rest = f"?{rest[1:]}"
            unmarked = url[: found.start()] + rest
            marks.append(Mark(language, url[start:end], url[:start], url[end:], unmarked))
    return tuple(marks)


def preference(url: str, wanted: Collection[str]) -> int:
    """1 for a URL that names a wanted language, -1 for one that names only others, or else 0."""
    if not wanted or not (marks := marks_of(url)):
        return 0
    return 1 if any(mark.language in wanted for mark in marks) else -1
