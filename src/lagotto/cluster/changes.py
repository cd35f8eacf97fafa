"""What has changed in a crawl folder, noted by triggers and read out as rows that can travel."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Self

import orjson

from lagotto.store.folder import UrlRow
from lagotto.store.schema import Fetch
from lagotto.store.writer import Writer

Row = tuple[Any, ...]
IN_LIST = "IN (SELECT value FROM json_each(?))"


class Kind(IntEnum):
    """What a row of `unpublished` points at. The numbers are stored."""

    URL, FETCH, FINGERPRINT, ROBOTS, PAUSE, LABEL, CLAIM = range(7)


_SOURCES = {
    Kind.URL: ("urls", "id"),
    Kind.FETCH: ("fetches", "seq"),
    Kind.FINGERPRINT: ("fingerprints", "key"),
    Kind.ROBOTS: ("robots", "origin"),
    Kind.PAUSE: ("hosts", "id"),
    Kind.LABEL: ("labels", "url_id"),
    Kind.CLAIM: ("claims", "url_id"),
}
# A queued URL's moves between memory and disk, and its new scores, are not worth a journal entry.
_UPDATES = {
    Kind.URL: """max(old.state, new.state) > 1
                 OR (old.depth, old.purpose) != (new.depth, new.purpose)""",
    Kind.FETCH: """(old.relevance, old.relevant, old.evidence, old.categories)
                   IS NOT (new.relevance, new.relevant, new.evidence, new.categories)""",
    Kind.PAUSE: "new.paused_until > old.paused_until + 1",
}


class Page(NamedTuple):
    """One version of a page. Its URL and `fetched_at` identify it; `seq` is each folder's own."""

    url: str
    fetch: Fetch
    keys: list[int]
    """The fingerprint keys that point to it."""
    links: tuple[bytes, bytes] | None


@dataclass
class Changes:
    urls: list[UrlRow] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    robots: list[Row] = field(default_factory=list)
    pauses: list[Row] = field(default_factory=list)
    """Hosts that asked to be left alone, and until when."""
    labels: list[Row] = field(default_factory=list)
    """A label that was cleared has None for its verdict."""
    claims: list[Row] = field(default_factory=list)
    foreign: list[UrlRow] = field(default_factory=list)
    """What a worker knows of other workers' URLs. It counts only until their owner speaks."""

    def lists(self) -> list[list[Any]]:
        return [getattr(self, entry.name) for entry in dataclasses.fields(self)]

    def __len__(self) -> int:
        return sum(map(len, self.lists()))

    def extend(self, later: "Changes") -> None:
        for mine, theirs in zip(self.lists(), later.lists(), strict=True):
            mine += theirs

    @classmethod
    def from_lists(cls, lists: list[list[Any]]) -> Self:
        changes = cls(*lists)
        changes.urls = list(map(UrlRow._make, changes.urls))
        changes.foreign = list(map(UrlRow._make, changes.foreign))
        changes.pages = [
            Page(url, Fetch._make(fetch), keys, links) for url, fetch, keys, links in lists[1]
        ]
        return changes


def listed(values: Iterable[object]) -> tuple[str]:
    """The parameter for `IN_LIST`."""
    return (orjson.dumps(list(values)).decode(),)


def track(store: Writer) -> None:
    """Count all that the folder holds as changed, and note every change from now on.

    The triggers stay in the folder, so that they also see what `refresh` or `label` do to it.
    """
    db = store.db
    db.execute("CREATE TABLE unpublished (kind INTEGER NOT NULL, key NOT NULL)")
    for kind, (table, key) in _SOURCES.items():
        db.execute(f"INSERT INTO unpublished SELECT {kind}, {key} FROM {table}")
        for event, condition in (("INSERT", "1"), ("UPDATE", _UPDATES.get(kind, "1"))):
            db.execute(
                f"""CREATE TRIGGER unpublished_{table}_{event.lower()} AFTER {event} ON {table}
                WHEN ({condition}) AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'replaying')
                BEGIN INSERT INTO unpublished VALUES ({kind}, new.{key}); END"""
            )


@contextmanager
def untracked(store: Writer) -> Iterator[None]:
    """For changes that come from the cluster, and need not go back to it."""
    store.meta.set("replaying", True)
    yield
    store.db.execute("DELETE FROM meta WHERE key = 'replaying'")


def pending(store: Writer) -> bool:
    return bool(store.value("SELECT 1 FROM unpublished LIMIT 1"))


def take(store: Writer) -> Changes:
    """The present state of every row that has changed since the last call."""
    db = store.db

    def changed(kind: Kind, columns: str = "*", condition: str = "1") -> list[Row]:
        table, key = _SOURCES[kind]
        return db.execute(
            f"""SELECT {columns} FROM {table} WHERE {condition}
                AND {key} IN (SELECT key FROM unpublished WHERE kind = {kind}) ORDER BY {key}"""
        ).fetchall()

    keys = defaultdict(list)
    for key, seq in changed(Kind.FINGERPRINT):
        keys[seq].append(key)
    pages = []
    for fetch in map(Fetch._make, changed(Kind.FETCH)):
        url = db.execute("SELECT url FROM urls WHERE id = ?", (fetch.url_id,)).fetchone()
        links = db.execute("SELECT targets, detail FROM links WHERE fetch = ?", (fetch.seq,))
        pages.append(Page(url[0], fetch, keys[fetch.seq], links.fetchone()))
    cleared = f"""SELECT DISTINCT key, NULL, 0 FROM unpublished
                  WHERE kind = {Kind.LABEL} AND key NOT IN (SELECT url_id FROM labels)"""
    changes = Changes(
        urls=list(map(UrlRow._make, changed(Kind.URL))),
        pages=pages,
        robots=changed(Kind.ROBOTS),
        pauses=changed(Kind.PAUSE, "name, paused_until", "paused_until > 0"),
        labels=changed(Kind.LABEL) + db.execute(cleared).fetchall(),
        claims=changed(Kind.CLAIM, "url_id, source, first, modified, listing"),
    )
    db.execute("DELETE FROM unpublished")
    return changes
