"""From each older format to today's.

A writer upgrades a folder as it opens it. A reader changes nothing, since it may have no right
to: it sees the tables that the folder lacks as empty temporary ones.
"""

import sqlite3

from lagotto.store.schema import ADDED_IN_2, FORMAT


def is_current(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] >= FORMAT)


def upgrade(db: sqlite3.Connection) -> None:
    """This is one transaction, so a kill leaves the folder in one format or the other."""
    if not is_current(db):
        db.executescript(f"BEGIN IMMEDIATE; {ADDED_IN_2} PRAGMA user_version = {FORMAT}; COMMIT")


def stand_in(db: sqlite3.Connection) -> bool:
    """Returns whether there was any need to."""
    if older := not is_current(db):
        db.executescript(ADDED_IN_2.replace("CREATE TABLE", "CREATE TEMP TABLE"))
    return older
