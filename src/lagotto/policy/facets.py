"""Faceted filters: URLs that combine a few values in every way, and list the same items."""

import math
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field

from lagotto.core.records import Document
from lagotto.policy.figures import figures
from lagotto.policy.novelty import Novelty, without_noise

PATIENCE = 100
"""How many combinations in a row may show no new word and no new link."""
MAX_VALUES = 2_000
MOST_VARIANTS = 1_000
_ITEM = re.compile(r"(?:id|pid|sku|item|product|(?:item|products?)_?id)=", re.I)
_SEPARATOR = re.compile(r"[,|+]|%2C|%7C")
# Whole numbers are left out, since each view counts its results. Decimals are data.
_WORD = re.compile(r"[^\W\d_]+|\b\d+\.\d+")
_NOT_A_FILTER = re.compile(r"/\d+(?:/|$)|\.\w+$")
_TOKEN = re.compile(r"[^\W_]+")


def split_filters(url: str) -> tuple[str, frozenset[str]]:
    """The listing that a URL may filter, and the values that it is filtered by.

    These are a path and its parameters, or else a first folder and the folders below it. An item's
    id belongs to the path: the variants of one product say nothing about those of another.
    """
    path, _, query = url.partition("?")
    if not query:
        parts = path.split("/")
        return "/".join(parts[:4]) + "/", frozenset(filter(None, parts[4:]))
    item = "&".join(filter(_ITEM.match, query.split("&")))
    pairs = (pair.partition("=") for pair in query.split("&") if not _ITEM.match(pair))
    values = (f"{name}={one}" for name, _, all_ in pairs for one in _SEPARATOR.split(all_) if one)
    return f"{path}?{item}", frozenset(values)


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
    path = url.partition("?")[0] + "?"
    near = (link.url for link in document.links[:200] if link.url.startswith(path))
    return any(values < split_filters(other)[1] for other in near if len(other) > len(url))


@dataclass(slots=True)
class Facets:
    """The filtered views of one listing."""

    streak: int = 0
    values: set[str] = field(default_factory=set)
    """The values in the combinations that were fetched."""
    novelty: Novelty = field(default_factory=Novelty)
    sizes: set[int] = field(default_factory=set)
    """How many links its views have had out of the listing. Filters vary that; variants do not."""
    names: set[frozenset[str]] = field(default_factory=set)
    """Which parameters its views have had. Two entries are enough to tell that these vary."""

    def is_spent(self, values: frozenset[str]) -> bool:
        """A URL with a value of its own, such as an item's id, is never a mere combination."""
        return self.streak >= PATIENCE and len(values) > 1 and values <= self.values

    def observe(self, url: str, values: frozenset[str], document: Document, barren: bool) -> None:
        targets = " ".join(link.url for link in document.links[:500])
        words = _WORD.findall(without_noise(document.text[:20_000].lower()))
        tokens = _TOKEN.findall(without_noise(targets + " " + document.title))
        is_variant = self._is_variant(url, values, document) and not barren
        if self.novelty.add({*words, *tokens}) or is_variant:
            self.streak = 0
        elif values <= self.values:
            self.streak += 1
        if len(self.values) < MAX_VALUES:
            self.values |= values

    def _is_variant(self, url: str, values: frozenset[str], document: Document) -> bool:
        """Whether the page is a product's variant or a table of figures, and no filtered list."""
        start = url.partition("?")[0] + "?" if "?" in url else split_filters(url)[0]
        if len(self.sizes) < 2:
            self.sizes.add(sum(not link.url.startswith(start) for link in document.links))
        if len(self.names) < 2:
            self.names.add(frozenset(value.partition("=")[0] for value in values))
        if len(self.sizes) > 1:
            return False
        choices = Counter(value.partition("=")[0] for value in self.values | values)
        is_grid = len(self.names) == 1 and len(choices) == len(values)
        if is_grid and math.prod(choices.values()) <= MOST_VARIANTS:
            return True
        own = set(_TOKEN.findall(url))
        data = [number for number in figures(document.text) if number not in own]
        return bool(self.novelty.add([" ".join(data)]))
