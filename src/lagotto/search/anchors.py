"""The anchors that point at each URL, and the list of URLs that wait to be indexed."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from lagotto.store.derived import all_kept, pages_by_id
from lagotto.store.folder import Folder
from lagotto.store.graph import landings_of, links_of

_MOST_ANCHORS = 32
_LONGEST_ANCHOR = 200

# Only a new wording makes a page worth indexing again, and only up to a limit. So the pages that
# every other page links to are not indexed anew each time the crawl grows.
TABLES = f"""
CREATE TABLE sources (url_id INTEGER PRIMARY KEY, fetch INTEGER NOT NULL);
CREATE TABLE targets (url_id INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE anchors (
    target INTEGER, text TEXT, pages INTEGER NOT NULL, PRIMARY KEY (target, text)
) WITHOUT ROWID;
CREATE TABLE waiting (url_id INTEGER PRIMARY KEY);
CREATE TRIGGER new_wording AFTER INSERT ON anchors
WHEN NOT EXISTS (SELECT 1 FROM anchors WHERE target = new.target LIMIT 1 OFFSET {_MOST_ANCHORS})
BEGIN
    INSERT INTO waiting VALUES (new.target) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER lost_wording AFTER UPDATE ON anchors WHEN new.pages <= 0
BEGIN
    INSERT INTO waiting VALUES (new.target) ON CONFLICT DO NOTHING;
    DELETE FROM anchors WHERE target = new.target AND text = new.text;
END;
"""
_ADD = """INSERT INTO anchors VALUES (?, ?, ?)
    ON CONFLICT (target, text) DO UPDATE SET pages = pages + excluded.pages"""
_TAKE = "UPDATE anchors SET pages = pages + ?3 WHERE target = ?1 AND text = ?2"


def can_follow(db: sqlite3.Connection, folder: Folder, changed: Sequence[int]) -> bool:
    """False if a version that was counted has been pruned: its links cannot be taken back."""
    query = "SELECT fetch FROM sources WHERE url_id IN (SELECT value FROM json_each(?)) AND fetch"
    counted = [seq for (seq,) in db.execute(query, (str(list(changed)),))]
    return all_kept(folder, counted)


def follow(db: sqlite3.Connection, folder: Folder, changed: Sequence[int]) -> None:
    """Count the links of these URLs' latest versions, in place of those counted before."""
    pages = pages_by_id(folder, changed)
    counts: Counter[tuple[int, str]] = Counter()
    urls: dict[int, str] = {}
    for url_id in changed:
        fetch = pages[url_id].fetch if url_id in pages else None
        new = fetch.seq if fetch and 200 <= fetch.status < 300 and not fetch.dud else 0
        row = db.execute("SELECT fetch FROM sources WHERE url_id = ?", (url_id,)).fetchone()
        if (old := row[0] if row else 0) != new:
            if old:
                counts.subtract(_anchors(folder, url_id, old, urls))
            counts.update(_anchors(folder, url_id, new, urls))
            db.execute("REPLACE INTO sources VALUES (?, ?)", (url_id, new))
    rows = sorted((target, text, count) for (target, text), count in counts.items())
    db.executemany(_ADD, (row for row in rows if row[2] > 0))
    db.executemany(_TAKE, (row for row in rows if row[2] < 0))
    db.executemany("INSERT OR IGNORE INTO targets VALUES (?, ?)", sorted(urls.items()))
    db.executemany("INSERT OR IGNORE INTO waiting VALUES (?)", zip(changed))


def _anchors(
    folder: Folder, source: int, seq: int | None, urls: dict[int, str]
) -> set[tuple[int, str]]:
    """Each target and anchor of one version. The targets' URLs are added to `urls`."""
    found = set()
    for target, link in links_of(folder, seq):
        if link.anchor and target != source:
            found.add((target, link.anchor[:_LONGEST_ANCHOR]))
            urls[target] = link.url
    return found


def waiting(db: sqlite3.Connection, folder: Folder) -> list[int]:
    """The URLs to index. What points at a redirect counts for the page where it ends."""
    ids = [url_id for (url_id,) in db.execute("SELECT url_id FROM waiting")]
    ends = landings_of(folder, ids)
    with db:
        db.executemany("INSERT OR IGNORE INTO waiting VALUES (?)", zip(ends))
    return sorted(ends.union(ids))


def pointing_at(db: sqlite3.Connection, folder: Folder, target: int) -> list[str]:
    """The anchors of the links that lead to a URL, also by redirects, the most used first."""
    ids = [target, *folder.ids_of(folder.redirected_from(target))]
    query = f"""
        SELECT text FROM anchors WHERE target IN (SELECT value FROM json_each(?))
        GROUP BY text ORDER BY sum(pages) DESC, text LIMIT {_MOST_ANCHORS}"""
    return [text for (text,) in db.execute(query, (str(ids),))]


def url_of(db: sqlite3.Connection, target: int) -> str:
    url: str = db.execute("SELECT url FROM targets WHERE url_id = ?", (target,)).fetchone()[0]
    return url
