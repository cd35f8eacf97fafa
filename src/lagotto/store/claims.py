"""What sitemaps and feeds say about when pages last changed."""

import sqlite3
import time
from collections.abc import Sequence

import orjson

from lagotto.core.records import Document

SITEMAP, FEED = range(2)
"""The values of `claims.source`."""

# A feed's date may be that of an older post about the page, so only a later one counts.
_HEAR = f"""
    INSERT INTO claims VALUES (?1, ?2, ?3, ?3, ?4, ?5) ON CONFLICT DO UPDATE
    SET modified = ?3, listing = ?4, stamp = ?5
    WHERE modified < ?3 OR (source = {SITEMAP} AND (modified > ?3 OR listing IS NOT ?4))"""
_DROPPED = f"""
    UPDATE claims SET modified = max(modified + 1, ?), listing = NULL, stamp = ?
    WHERE listing = ? AND source = {SITEMAP} AND url_id NOT IN (SELECT value FROM json_each(?))"""


def record_claims(
    db: sqlite3.Connection, listing: int, document: Document, ids: Sequence[int]
) -> None:
    """Note a listing's dates. A page that has left its sitemap counts as changed just now."""
    (stamp,) = db.execute("SELECT coalesce(max(stamp), 0) + 1 FROM claims").fetchone()
    rows = [
        (id, FEED if link.kind == "feed" else SITEMAP, link.modified, listing, stamp)
        for id, link in zip(ids, document.links, strict=True)
        if link.modified is not None and link.role == "page"
    ]
    db.executemany(_HEAR, sorted(rows))
    if ids and not document.problem:
        db.execute(_DROPPED, (time.time(), stamp, listing, orjson.dumps(ids).decode()))
