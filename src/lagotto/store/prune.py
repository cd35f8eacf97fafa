"""Dropping old versions and whole sites from a crawl folder."""

import json
from collections.abc import Sequence

from lagotto.core.urls import host_id
from lagotto.store.compaction import Doomed, compact
from lagotto.store.records import warc_date
from lagotto.store.schema import WARCS
from lagotto.store.states import State
from lagotto.store.writer import Writer

_OLD_VERSIONS = """
    SELECT seq, url, fetched_at, digest, warc, "offset" FROM (
        SELECT seq, url_id, fetched_at, digest, warc, "offset", row_number() OVER newest AS place,
            lag(fetched_at) OVER newest AS replaced_at
        FROM fetches WHERE url_id IN (SELECT url_id FROM fetches GROUP BY 1 HAVING count(*) > 1)
        WINDOW newest AS (PARTITION BY url_id ORDER BY seq DESC)
    ) JOIN urls ON id = url_id
    WHERE place > ? AND replaced_at < ? AND host NOT IN (SELECT value FROM json_each(?))"""
_LISTED = "(SELECT value FROM json_each(?))"
_OF_SITES = f"(SELECT id FROM urls WHERE host IN {_LISTED})"


def prune(
    store: Writer, keep: int | None, before: float | None, hosts: Sequence[str], dry_run: bool
) -> tuple[int, int, int]:
    """Returns how many old versions, pages and bytes go.

    The rows of a WARC file's versions go in the commit that replaces the file, so a run that is
    cut short leaves a sound folder and can be repeated.
    """
    db, ids = store.db, json.dumps([host_id(host) for host in hosts])
    old = []
    if keep or before is not None:
        old = db.execute(
            _OLD_VERSIONS, (keep or 1, 1e18 if before is None else before, ids)
        ).fetchall()
    pages = store.value(f"SELECT count(*) FROM pages WHERE host IN {_LISTED}", ids)
    doomed = Doomed(
        set(hosts),
        {(warc, offset) for *_, warc, offset in old},
        {(url, warc_date(at), digest) for _, url, at, digest, *_ in old},
    )
    if not (old or hosts):
        return 0, 0, 0
    if dry_run:
        return len(old), pages, sum(compact(store, doomed, dry_run=True).values())
    size = _size(store)
    if hosts:
        _forget_sites(store, ids, hosts)
    by_file: dict[int | None, list[int]] = {}
    for seq, *_, warc, _ in old:
        by_file.setdefault(warc, []).append(seq)
    _forget_versions(store, by_file.get(None, []))
    compact(store, doomed, lambda number: _forget_versions(store, by_file.get(number, [])))
    # Only now, since a site that the folder no longer knows could not be named again.
    db.execute(f"DELETE FROM hosts WHERE id IN {_LISTED}", (ids,))
    store.commit()
    db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE); BEGIN IMMEDIATE")
    return len(old), pages, max(0, size - _size(store))


def _size(store: Writer) -> int:
    database: int = store.value("PRAGMA page_count") * store.value("PRAGMA page_size")
    return database + sum(file.stat().st_size for file in (store.path / WARCS).iterdir())


def _forget_versions(store: Writer, seqs: Sequence[int]) -> None:
    listed = (json.dumps(seqs),)
    store.db.execute(f"DELETE FROM fingerprints WHERE fetch IN {_LISTED}", listed)
    for table, column in (("links", "fetch"), ("assignments", "fetch"), ("fetches", "seq")):
        store.db.execute(f"DELETE FROM {table} WHERE {column} IN {_LISTED}", listed)


def _forget_sites(store: Writer, ids: str, hosts: Sequence[str]) -> None:
    """Make it as if no URL of these hosts had ever been seen."""
    db = store.db
    _take_off_totals(store, ids)
    seqs = db.execute(f"SELECT seq FROM fetches WHERE url_id IN {_OF_SITES}", (ids,))
    _forget_versions(store, [seq for (seq,) in seqs])
    copies = f"UPDATE fetches SET duplicate_of = NULL WHERE duplicate_of IN {_OF_SITES}"
    db.execute(copies, (ids,))
    for table in ("revisits", "claims", "rereads", "labels", "shelved_labels"):
        db.execute(f"DELETE FROM {table} WHERE url_id IN {_OF_SITES}", (ids,))
    aliases = (
        f"UPDATE urls SET state = {State.PASSED}, redirect = NULL WHERE redirect IN {_OF_SITES}"
    )
    db.execute(aliases, (ids,))
    db.execute(f"DELETE FROM urls WHERE host IN {_LISTED}", (ids,))
    db.execute(
        f"REPLACE INTO hosts (id, name) SELECT id, name FROM hosts WHERE id IN {_LISTED}", (ids,)
    )
    origins = [(f"{scheme}://{host}",) for host in hosts for scheme in ("http", "https", "ftp")]
    db.executemany("DELETE FROM robots WHERE origin = ?", origins)
    duplicates = store.value("SELECT count(duplicate_of) FROM pages")
    store.totals.count_duplicates(duplicates - store.totals.duplicates)
    store.meta.next = []
    store.meta.sites_pruned = store.meta.sites_pruned + 1


def _take_off_totals(store: Writer, ids: str) -> None:
    for page in store.pages(f"host IN {_LISTED}", (ids,)):
        store.totals.count_page(page.fetch, -1)
    states = f"SELECT state, note, count(*) FROM urls WHERE host IN {_LISTED} GROUP BY 1, 2"
    for state, note, count in store.db.execute(states, (ids,)):
        store.queue.withdraw(state, note, count)
