"""The anchors that point at each URL, and the list of URLs that wait to be indexed."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lagotto.core.records import Link
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.graph import landings_of, links_of

_MOST_ANCHORS = 32
_LONGEST_ANCHOR = 200

# Only a new wording makes a page worth indexing again, and only up to a limit. So the pages that
# every other page links to are not indexed anew each time the crawl grows.
TABLES = f"""
CREATE TABLE targets (url_id INTEGER PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE anchors (
    target INTEGER, text TEXT, furniture INTEGER, pages INTEGER NOT NULL,
    PRIMARY KEY (target, furniture, text)
) WITHOUT ROWID;
CREATE TABLE waiting (url_id INTEGER PRIMARY KEY);
CREATE TRIGGER new_wording AFTER INSERT ON anchors
WHEN NOT EXISTS (SELECT 1 FROM anchors WHERE target = new.target AND furniture = new.furniture
    LIMIT 1 OFFSET {_MOST_ANCHORS})
BEGIN
    INSERT INTO waiting VALUES (new.target) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER lost_wording AFTER UPDATE ON anchors WHEN new.pages <= 0
BEGIN
    INSERT INTO waiting VALUES (new.target) ON CONFLICT DO NOTHING;
    DELETE FROM anchors WHERE target = new.target AND furniture = new.furniture AND text = new.text;
END;
"""
_ADD = """INSERT INTO anchors VALUES (?, ?, ?, ?)
    ON CONFLICT (target, furniture, text) DO UPDATE SET pages = pages + excluded.pages"""
_TAKE = "UPDATE anchors SET pages = pages + ?4 WHERE target = ?1 AND text = ?2 AND furniture = ?3"


class Anchor(NamedTuple):
    target: int
    text: str
    furniture: bool


def anchors_of(folder: Folder, page: StoredPage, modelled: Sequence[Link]) -> dict[Anchor, str]:
    """The anchors of a page's links, each with its target's URL.

    The stored links have the targets as the crawl knows them, and those of the page's model say
    what is furniture. A stored URL may have lost a parameter, so that only its anchor is alike.
    """
    by_link = {(link.url, link.anchor): link.furniture for link in modelled}
    in_content = {link.anchor for link in modelled if not link.furniture}
    found = {}
    for target, link in links_of(folder, page.fetch.seq):
        if link.anchor and target != page.fetch.url_id:
            furniture = by_link.get((link.url, link.anchor), link.anchor not in in_content)
            found[Anchor(target, link.anchor[:_LONGEST_ANCHOR], furniture)] = link.url
    return found


def count(db: sqlite3.Connection, change: Counter[Anchor], urls: dict[int, str]) -> None:
    """Change the number of pages that have each anchor. `urls` are those of new targets."""
    rows = sorted((*anchor, pages) for anchor, pages in change.items())
    db.executemany(_ADD, (row for row in rows if row[3] > 0))
    db.executemany(_TAKE, (row for row in rows if row[3] < 0))
    db.executemany("INSERT OR IGNORE INTO targets VALUES (?, ?)", sorted(urls.items()))


def waiting(db: sqlite3.Connection, folder: Folder) -> list[int]:
    """The URLs to index. What points at a redirect counts for the page where it ends."""
    ids = [url_id for (url_id,) in db.execute("SELECT url_id FROM waiting")]
    ends = landings_of(folder, ids)
    with db:
        db.executemany("INSERT OR IGNORE INTO waiting VALUES (?)", zip(ends))
    return sorted(ends.union(ids))


def pointing_at(db: sqlite3.Connection, folder: Folder, target: int, menus: bool) -> list[str]:
    """The anchors of the links that lead to a URL, also by redirects, the most used first.

    Links in furniture count only with `menus`, which is for a URL that has no text of its own.
    """
    ids = [target, *folder.ids_of(folder.redirected_from(target))]
    query = f"""
        SELECT text FROM anchors
        WHERE target IN (SELECT value FROM json_each(?)) AND furniture <= ?
        GROUP BY text ORDER BY min(furniture), sum(pages) DESC, text LIMIT {_MOST_ANCHORS}"""
    return [text for (text,) in db.execute(query, (str(ids), menus))]


def url_of(db: sqlite3.Connection, target: int) -> str:
    url: str = db.execute("SELECT url FROM targets WHERE url_id = ?", (target,)).fetchone()[0]
    return url
