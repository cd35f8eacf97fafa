"""The database and the store of one crawl. A marker in the store says which crawl that is."""

import json
import re
from contextlib import ExitStack, closing
from typing import Any, NamedTuple, Self

import msgpack
import zstandard

from lagotto.cluster.database import Database, database_url
from lagotto.cluster.objects import Objects, store_address
from lagotto.cluster.retry import MAX_OUTAGE
from lagotto.core.errors import ClusterError

FORMAT = 1
_MARKER = "crawl.json"
PLAN, WEIGHTS, JUDGE = "plan", "weights", "judge"
"""The names of the blobs: the folder's settings and seeds, and the two models."""


class Address(NamedTuple):
    """All that a machine needs to reach a crawl. It may hold a password, and is never stored."""

    database: str
    store: str

    @classmethod
    def of(cls, cluster: str, store: str) -> Self:
        return cls(database_url(cluster), store_address(store))

    def __repr__(self) -> str:
        return f"<Address {self.store}>"


def pack(value: object) -> bytes:
    """Plain values, as they travel between machines."""
    return zstandard.compress(msgpack.packb(value), 1)


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(zstandard.decompress(data), strict_map_key=False)


def _marked_id(objects: Objects) -> str | None:
    if (content := objects.find(_MARKER)) is None:
        return None
    try:
        marker = json.loads(content)
        crawl_id, newer = marker["id"], marker["format"] > FORMAT
        if not re.fullmatch("[0-9a-f]{16}", crawl_id):
            raise ValueError(crawl_id)
    except (ValueError, KeyError, TypeError):
        raise ClusterError(f"{objects.address}/{_MARKER} is not Lagotto's.") from None
    if newer:
        raise ClusterError(f"A later release wrote to {objects.address}. Upgrade Lagotto.")
    return str(crawl_id)


def _discard_if_empty(address: Address, crawl_id: str) -> None:
    """A store is free again if its crawl never got a page."""
    with closing(Database(address.database, crawl_id)) as db:
        if not db.exists() or db.query("SELECT 1 FROM crawl WHERE pages > errors"):
            raise ClusterError(
                f"{address.store} holds another crawl. Choose another --store, or go on with that "
                "crawl: lagotto resume DIR --cluster URL --store STORE"
            )
        db.drive()
        db.query(f"DROP SCHEMA {db.schema} CASCADE")


class Shared:
    def __init__(self, address: Address, crawl_id: str, db: Database, objects: Objects) -> None:
        self.address, self.id, self.db, self.objects = address, crawl_id, db, objects
        objects.max_outage = MAX_OUTAGE

    @classmethod
    def open(cls, address: Address, crawl_id: str | None = None) -> Self:
        """Reach an existing crawl. With `crawl_id`, it must be that one."""
        objects = Objects(address.store)
        found = _marked_id(objects)
        if found is None or crawl_id not in (None, found):
            raise ClusterError(
                f"{address.store} holds {'another' if found else 'no'} crawl. Check --store; "
                "a folder must be shared by all machines, under the same path."
            )
        db = Database(address.database, found)
        if not db.exists():
            db.close()
            raise ClusterError(f"The database lacks the crawl in {address.store}. Check --cluster.")
        return cls(address, found, db, objects)

    @classmethod
    def create(cls, address: Address, crawl_id: str, regions: list[str]) -> Self:
        """Set up a crawl, with a partition for each entry of `regions`."""
        with ExitStack() as on_failure:
            db = on_failure.enter_context(closing(Database(address.database, crawl_id)))
            objects = Objects(address.store)
            if earlier := _marked_id(objects):
                _discard_if_empty(address, earlier)
            db.create(regions)
            on_failure.callback(db.query, f"DROP SCHEMA {db.schema} CASCADE")
            marker = json.dumps({"format": FORMAT, "id": crawl_id}).encode()
            objects.write(_MARKER, marker)
            on_failure.pop_all()
        return cls(address, crawl_id, db, objects)

    def put_blob(self, name: str, data: bytes) -> None:
        self.db.query(
            """INSERT INTO blobs VALUES (%s, 1, %s) ON CONFLICT (name)
               DO UPDATE SET version = blobs.version + 1, data = excluded.data""",
            *(name, data),
        )

    def blob(self, name: str, after: int = 0) -> tuple[int, bytes]:
        """A blob's version and content. The content is empty unless it is newer than `after`."""
        query = "SELECT version, data FROM blobs WHERE name = %s AND version > %s"
        rows = self.db.query(query, name, after)
        return (rows[0][0], rows[0][1]) if rows else (after, b"")

    def close(self) -> None:
        self.db.close()
