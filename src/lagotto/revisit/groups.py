"""The groups of pages that tend to change alike, as their URLs show them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from lagotto.revisit.arrays import Ints

SITE, FOLDER, FAMILY, NAMESAKES = KINDS = range(4)
"""A family is the pages of a folder whose names begin alike, such as git-log and git-diff, or
v18.1 and v18.2. Namesakes have one name in several folders, as translations do."""

_FAMILY = re.compile(r"\D{0,7}\d\d?|[^-_.?]*")


def group_keys(urls: Sequence[str]) -> Ints:
    """For each URL, a hash for each kind of group."""
    keys: NDArray[Any] = np.fromiter(map(_keys, urls), np.dtype((np.uint64, len(KINDS))), len(urls))
    keys[:, FAMILY] ^= keys[:, FOLDER]
    keys[:, NAMESAKES] ^= keys[:, SITE]
    return keys


def _keys(url: str) -> tuple[int, int, int, int]:
    path = url.partition("?")[0].removesuffix("index.html").rstrip("/")
    folder, _, name = path.rpartition("/")
    site = path[:end] if (end := path.find("/", path.find("//") + 2)) > 0 else path
    family = match[0] if (match := _FAMILY.match(name)) else name
    return (
        xxh3_64_intdigest(site.encode(), SITE),
        xxh3_64_intdigest(folder.encode(), FOLDER),
        xxh3_64_intdigest(family.encode(), FAMILY),
        xxh3_64_intdigest(name.encode(), NAMESAKES),
    )
