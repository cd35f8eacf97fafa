"""Faceted filters: URLs that combine a few values in every way, and list the same items."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from lagotto.core.records import Document
from lagotto.policy.novelty import Novelty, without_noise

PATIENCE = 100
"""How many combinations in a row may show no new word and no new link."""
MAX_VALUES = 2_000
_SEPARATOR = re.compile(r"[,|+]|%2C|%7C")
# Whole numbers are left out, since each view counts its results. Decimals are data.
_WORD = re.compile(r"[^\W\d_]+|\b\d+\.\d+")
_NOT_A_FILTER = re.compile(r"/\d+(?:/|$)|\.\w+$")
_TOKEN = re.compile(r"[^\W_]+")


def split_filters(url: str) -> tuple[str, frozenset[str]]:
    """The listing that a URL may filter, and the values that it is filtered by.

    These are a path and its parameters, or else a first folder and the folders below it.
    """
    path, _, query = url.partition("?")
    if not query:
        parts = path.split("/")
        return "/".join(parts[:4]) + "/", frozenset(filter(None, parts[4:]))
    pairs = (pair.partition("=") for pair in query.split("&"))
    values = (f"{name}={one}" for name, _, all_ in pairs for one in _SEPARATOR.split(all_) if one)
    return path + "?", frozenset(values)


def is_combination(url: str, document: Document, known: Container[str]) -> bool:
    """Whether the page has three parameters, or has two filters and offers to add another.

    In the `known` listings, two filters are enough.
    """
    if "?" not in url and (url.count("/") < 5 or _NOT_A_FILTER.search(url, url.find("/", 8))):
        return False
    listing, values = split_filters(url)
    if len(values) < 2:
        return False
    if listing in known or (len(values) > 2 and "?" in url):
        return True
    if "?" not in url:
        below = url.rstrip("/") + "/"
        return any(link.url.startswith(below) for link in document.links[:200])
    near = (link.url for link in document.links[:200] if link.url.startswith(listing))
    return any(values < split_filters(other)[1] for other in near if len(other) > len(url))


@dataclass(slots=True)
class Facets:
    """The filtered views of one listing."""

    streak: int = 0
    values: set[str] = field(default_factory=set)
    """The values in the combinations that were fetched."""
    novelty: Novelty = field(default_factory=Novelty)

    def is_spent(self, values: frozenset[str]) -> bool:
        """A URL with a value of its own, such as an item's id, is never a mere combination."""
        return self.streak >= PATIENCE and len(values) > 1 and values <= self.values

    def observe(self, values: frozenset[str], document: Document) -> None:
        targets = " ".join(link.url for link in document.links[:500])
        words = _WORD.findall(without_noise(document.text[:20_000].lower()))
        if self.novelty.add(
            {*words, *_TOKEN.findall(without_noise(targets + " " + document.title))}
        ):
            self.streak = 0 if self.streak < PATIENCE else self.streak
        elif values <= self.values:
            self.streak += 1
        if len(self.values) < MAX_VALUES:
            self.values |= values
