"""A worker's right to its partitions, which lasts while its heartbeats reach the database."""

import os
import socket
import threading
import time
from typing import Any

from psycopg.types.json import Jsonb

from lagotto.cluster.database import Connection, Database
from lagotto.core.errors import ClusterError

LEASE = 10.0
_HEARTBEAT = 1.0
_MARGIN = 3.0
"""A worker sends nothing for this long before a successor can begin."""


class Fenced(Exception):
    """The lease has gone to another. What this worker has not committed is void."""


def reap(db: Database) -> None:
    """End the leases that have run out. After a restart of the database, all get a new term."""
    db.query(
        """DELETE FROM workers
           WHERE greatest(heard, pg_postmaster_start_time()) < now() - make_interval(secs => %s)""",
        LEASE,
    )


class Lease:
    def __init__(self, db: Database, run: str, name: str, region: str) -> None:
        self._db, self.run, self.name = db, run, name
        self.about: dict[str, Any] = {
            "node": socket.gethostname(), "pid": os.getpid(), "region": region,
        }  # fmt: skip
        self._safe_until = time.monotonic() + LEASE - _MARGIN
        join = "INSERT INTO workers (name, run, report) VALUES (%s, %s, %s) RETURNING epoch"
        self.epoch: int = db.query(join, name, run, Jsonb(self.about))[0][0]
        self.syncs = 0
        self._failure: Exception | None = None
        self._over = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)
        self._heart.start()

    def _beat(self) -> None:
        renew = "UPDATE workers SET heard = now() WHERE epoch = %s RETURNING epoch"
        while not self._over.wait(_HEARTBEAT):
            asked_at = time.monotonic()
            try:
                if not self._db.query(renew, self.epoch):
                    raise Fenced
            except (Fenced, ClusterError) as failure:
                self._failure = failure
                return
            self._safe_until = asked_at + LEASE - _MARGIN

    def holds(self) -> bool:
        """Whether nobody else can have this worker's hosts. While that is in doubt, this waits."""
        while not self._failure and time.monotonic() > self._safe_until:
            time.sleep(0.02)
        return not self._failure

    def check(self) -> None:
        if not self.holds():
            assert self._failure
            raise self._failure

    def claim(self) -> frozenset[int] | None:
        """Take the free partitions that are assigned to this worker. None ends its run."""

        def claim(connection: Connection) -> frozenset[int] | None:
            wake = "UPDATE workers SET idle = false WHERE epoch = %s"
            if not connection.execute(wake, [self.epoch]).rowcount:
                raise Fenced
            # The lock keeps the driver from closing the crawl unaware of this claim.
            ((run, is_open),) = connection.execute("SELECT run, open FROM crawl FOR SHARE")
            if run != self.run:
                return None
            rows = connection.execute(
                """UPDATE partitions SET owner = %s
                   WHERE %s AND assigned = %s AND coalesce(owner, %s) = %s RETURNING number""",
                (self.epoch, is_open, self.name, self.epoch, self.epoch),
            )
            return frozenset(number for (number,) in rows)

        return self._db.transaction(claim)

    def release(self) -> None:
        """Give back the partitions and the unspent credit, with everything committed."""
        self._db.query(
            """WITH me AS (UPDATE workers SET credit = 0 WHERE epoch = %s RETURNING epoch)
               UPDATE partitions SET owner = NULL FROM me WHERE owner = epoch""",
            self.epoch,
        )

    def close(self) -> None:
        self._over.set()
        self._heart.join()
        if not self._failure:
            self._db.query("DELETE FROM workers WHERE epoch = %s", self.epoch)
