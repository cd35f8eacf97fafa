"""What sitemaps and feeds say about when pages last changed, and when they were last read."""

import time
from collections.abc import Sequence

import orjson

from lagotto.core.records import Document
from lagotto.store.states import State
from lagotto.store.writer import Writer

SITEMAP, FEED = range(2)
"""The values of `claims.source`."""

# A feed's date may be that of an older post about the page, so only a later one counts.
_HEAR = f"""
    INSERT INTO claims VALUES (?1, ?2, ?3, ?3, ?4, ?5) ON CONFLICT (url_id, source) DO UPDATE
    SET modified = ?3, listing = ?4, stamp = ?5
    WHERE modified < ?3 OR (source = {SITEMAP} AND (modified > ?3 OR listing IS NOT ?4))"""
_DROPPED = f"""
    UPDATE claims SET modified = max(modified + 1, ?), listing = NULL, stamp = ?
    WHERE listing = ? AND source = {SITEMAP} AND url_id NOT IN (SELECT value FROM json_each(?))"""


def record_claims(store: Writer, listing: int, document: Document, ids: Sequence[int]) -> None:
    """Note a listing's dates. A page that has left its sitemap counts as changed just now."""
    stamp = store.value("SELECT coalesce(max(stamp), 0) + 1 FROM claims")
    rows = [
        (id, FEED if link.kind == "feed" else SITEMAP, link.modified, listing, stamp)
        for id, link in zip(ids, document.links, strict=True)
        if link.modified is not None and link.role == "page"
    ]
    store.db.executemany(_HEAR, sorted(rows))
    if ids and not document.problem:
        store.db.execute(_DROPPED, (time.time(), stamp, listing, orjson.dumps(ids).decode()))


def longest_unread(store: Writer, most: int) -> list[tuple[int, str, str, str]]:
    """The id, URL, ETag and Last-Modified of the listings that refresh has left longest."""
    query = f"""
        SELECT id, url, coalesce(etag, ''), coalesce(last_modified, '')
        FROM urls LEFT JOIN rereads ON url_id = id WHERE state = {State.LISTING}
        ORDER BY round, found LIMIT ?"""
    return store.db.execute(query, (most,)).fetchall()


def record_reread(store: Writer, listing: int, round: int, validators: Sequence[str]) -> None:
    store.db.execute("REPLACE INTO rereads VALUES (?, ?, ?, ?)", (listing, round, *validators))
