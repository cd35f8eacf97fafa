"""The groups of pages that tend to change alike, as their URLs show them."""

import re
from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest as _hash

from lagotto.core.urls import origin_of
from lagotto.refresh.policies.arrays import Ints

SITE, FOLDER, FAMILY, NAMESAKES = KINDS = range(4)
"""A family is the pages of a folder whose names begin alike, such as git-log and git-diff, or
v18.1 and v18.2. Namesakes have one name in several folders, as translations do."""

_FAMILY = re.compile(r"\D{0,7}\d\d?|[^-_.]*")


def group_keys(urls: Sequence[str]) -> Ints:
    """For each URL, a hash for each kind of group."""
    paths = [url.partition("?")[0].removesuffix("index.html").rstrip("/") for url in urls]
    folders = [path.rpartition("/")[0] if path.count("/") > 2 else path for path in paths]
    names = [path[len(folder) + 1 :] for path, folder in zip(paths, folders, strict=True)]
    families = [match[0] if (match := _FAMILY.match(name)) else name for name in names]
    sites = {folder: _hash(origin_of(folder).encode()) for folder in set(folders)}
    site = np.fromiter(map(sites.__getitem__, folders), np.uint64, len(urls))
    # The odd factors keep the kinds apart where they have the same text.
    folder = _hashes(folders) * 3
    return np.stack([site, folder, folder * 5 + _hashes(families), site * 7 + _hashes(names)], 1)


def _hashes(texts: list[str]) -> Ints:
    return np.fromiter(map(_hash, map(str.encode, texts)), np.uint64, len(texts))
