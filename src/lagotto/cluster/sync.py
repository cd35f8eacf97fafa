"""A worker's one conversation with the database, which it has a few times a second."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from psycopg.types.json import Jsonb

from lagotto.cluster import budget
from lagotto.cluster.database import Connection
from lagotto.cluster.lease import Fenced, Lease
from lagotto.cluster.shared import WEIGHTS, Shared
from lagotto.cluster.staging import StagedBatch

_INBOX_ROWS = 2000
_REPLY = """
    SELECT credit, finds, bytes, landings[%s + 1:],
        NOT open OR crawl.run != workers.run OR EXISTS (
            SELECT FROM partitions WHERE CASE WHEN owner IS NULL THEN assigned = name
                                         ELSE owner = epoch AND assigned IS DISTINCT FROM name END),
        (SELECT version FROM blobs WHERE blobs.name = %s),
        (SELECT max(promise) FROM workers AS others
         WHERE others.epoch != workers.epoch AND synced > now() - interval '2 s')
    FROM crawl, workers WHERE epoch = %s"""
_INBOX = f"""
    SELECT id, partition, data FROM inbox
    WHERE partition IN (SELECT number FROM partitions WHERE owner = %s)
        AND coalesce(holder, %s) = %s AND id != ALL(%s)
    ORDER BY id LIMIT {_INBOX_ROWS}"""


class Delivery(NamedTuple):
    staged: StagedBatch
    gained: tuple[int, int, int, int]
    """Pages, finds, errors and bytes."""
    consumed: list[int]
    """The rows of the inbox whose links it has queued."""


@dataclass
class Request:
    deliveries: list[Delivery]
    idle: bool
    promise: float | None
    about: dict[str, Any]
    max_pages: int | None
    credit_wanted: int
    unsettled: list[int]
    """Rows of the inbox that have been read, and are not yet deleted."""
    landings_known: int
    weights_known: int | None
    """The version that the worker has, or None if it has no time for another yet."""


class Reply(NamedTuple):
    credit: int
    finds: int
    bytes_read: int
    landings: list[str]
    hand_over: bool
    """Whether the crawl has closed, or this worker's partitions are to change."""
    promise: float | None
    """The best among the other workers."""
    inbox: list[tuple[Any, ...]]
    weights: tuple[int, bytes] | None


def sync(shared: Shared, lease: Lease, request: Request) -> Reply:
    lease.syncs += 1
    shared.db.transaction(lambda connection: _commit(connection, lease, request))
    # No cursor: an id that was drawn early may be committed late.
    inbox = shared.db.query(_INBOX, lease.epoch, lease.name, lease.name, request.unsettled)
    # Read after the inbox, so that no link comes before the landing that puts it in scope.
    if not (rows := shared.db.query(_REPLY, request.landings_known, WEIGHTS, lease.epoch)):
        raise Fenced
    credit, finds, bytes_read, landings, hand_over, version, promise = rows[0]
    newer = request.weights_known is not None and (version or 0) > request.weights_known
    weights = shared.blob(WEIGHTS) if newer else None
    return Reply(credit, finds, bytes_read, landings, hand_over, promise, inbox, weights)


def _commit(connection: Connection, lease: Lease, request: Request) -> None:
    # No row means a lost lease, or that this was committed just before the connection broke.
    row = connection.execute(
        """UPDATE workers SET syncs = %s, idle = %s, report = %s, promise = %s, synced = now()
           WHERE epoch = %s AND syncs < %s RETURNING credit""",
        (
            lease.syncs,
            request.idle,
            Jsonb(request.about),
            request.promise,
            lease.epoch,
            lease.syncs,
        ),
    ).fetchone()
    if row is None:
        return
    if consumed := [id for delivery in request.deliveries for id in delivery.consumed]:
        connection.execute("DELETE FROM inbox WHERE id = ANY(%s)", [consumed])
    for delivery in request.deliveries:
        delivery.staged.commit(connection, delivery.gained)
    spent = sum(delivery.gained[0] for delivery in request.deliveries)
    if request.max_pages is not None and (spent or row[0] != request.credit_wanted):
        budget.draw(connection, lease.epoch, request.max_pages, spent, request.credit_wanted)
