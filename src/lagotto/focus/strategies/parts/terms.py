"""The distinct stems of a text or a URL, in the order of their first use."""

import re
from functools import lru_cache
from urllib.parse import unquote

from lagotto.text.terms import stop_terms
from lagotto.text.terms import terms as stems

_DIGITS = re.compile(r"\d+")


def _distinct(text: str) -> list[str]:
    stop = stop_terms()
    return [stem for stem in dict.fromkeys(stems(_DIGITS.sub(" ", text))) if stem not in stop]


@lru_cache(maxsize=4096)
def terms(text: str) -> list[str]:
    """For short texts, which menus repeat on every page. Do not change the result."""
    return _distinct(text)


def url_terms(url: str) -> list[str]:
    return terms(unquote(url.partition("://")[2][:300]))


def page_terms(title: str, text: str) -> list[str]:
    """The opening of a page, which says what it is about."""
    return _distinct(f"{title} {text[:1500]}")
