"""Fetches, claims and revisits as arrays, from which a refresh learns how pages change."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lagotto.store.folder import Folder

Span: TypeAlias = tuple[int, int]
"""The rows after one position, up to and with another."""
Rows: TypeAlias = NDArray[Any]

_FETCH = [
    ("id", "i8"), ("at", "f8"), ("size", "f4"), ("elapsed", "f4"), ("relevance", "f4"),
    ("last_modified", "O"), ("url", "O"),
]  # fmt: skip
_CLAIM = [("id", "i8"), ("source", "i1"), ("first", "f8"), ("modified", "f8")]
_REVISIT = [("round", "i8"), ("id", "i8"), ("at", "f8"), ("outcome", "i1"), ("new", "?")]
_CLAIMS = "SELECT url_id, source, first, modified FROM claims"


def positions(folder: Folder) -> NDArray[np.int64]:
    """How far the fetches, the claims and the revisits go."""
    query = """SELECT (SELECT coalesce(max(seq), 0) FROM fetches),
        (SELECT coalesce(max(stamp), 0) FROM claims),
        (SELECT coalesce(max(seq), 0) FROM revisits)"""
    return np.array(folder.db.execute(query).fetchone())


def fetches(folder: Folder, span: Span) -> Rows:
    """The fetches that brought a page, in order."""
    query = """
        SELECT url_id, fetched_at, size, elapsed, coalesce(relevance, 0), last_modified, url
        FROM fetches CROSS JOIN urls ON urls.id = url_id WHERE seq > ? AND seq <= ?
        AND status BETWEEN 200 AND 299 AND dud = '' AND skipped = '' ORDER BY seq"""
    return np.fromiter(folder.db.execute(query, span), _FETCH)


def claims(folder: Folder, span: Span) -> Rows:
    query = f"{_CLAIMS} WHERE stamp > ? AND stamp <= ?"
    return np.fromiter(folder.db.execute(query, span), _CLAIM)


def claims_about(folder: Folder, ids: Sequence[int]) -> Rows:
    query = f"{_CLAIMS} WHERE url_id IN (SELECT value FROM json_each(?))"
    return np.fromiter(folder.db.execute(query, [str(list(ids))]), _CLAIM)


def revisits(folder: Folder, span: Span) -> Rows:
    query = """SELECT round, url_id, at, outcome, before IS NULL FROM revisits
        WHERE seq > ? AND seq <= ? ORDER BY seq"""
    return np.fromiter(folder.db.execute(query, span), _REVISIT)


def fetched_urls(folder: Folder) -> Rows:
    query = "SELECT id, url FROM urls WHERE fetch"
    return np.fromiter(folder.db.execute(query), [("id", "i8"), ("url", "O")])
