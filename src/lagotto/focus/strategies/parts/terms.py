"""The distinct terms of a text or a URL, in the order of their first use."""

import re
from functools import lru_cache
from urllib.parse import unquote

# Chinese and Japanese are written without spaces, so there each character is a term.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{2,30}")
_PLURAL = re.compile(r"(?<=..[^su])s$")
_FILLER = re.compile("an|and|are|as|at|be|by|for|from|in|is|it|of|on|or|that|the|to|was|with")


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str:
    return "" if _FILLER.fullmatch(word) else _PLURAL.sub("", word)


def terms(text: str) -> list[str]:
    return [term for term in dict.fromkeys(map(_term, _WORD.findall(text.lower()))) if term]


def url_terms(url: str) -> list[str]:
    return terms(unquote(url.partition("://")[2][:300]))


def page_terms(title: str, text: str) -> list[str]:
    """The opening of a page, which says what it is about."""
    return terms(f"{title} {text[:1500]}")
