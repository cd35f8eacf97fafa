"""A partition's state: its last snapshot in the store, and the journal entries after it."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgpack

from lagotto.cluster.changes import Changes
from lagotto.cluster.database import Connection
from lagotto.cluster.shared import Address, Shared, pack, unpack

SHORTEST, LONGEST = 2_000_000, 64_000_000
"""A journal is compacted when it has half its snapshot's bytes, within these bounds."""
_FRAME_ROWS = 10_000


class PartitionLog(NamedTuple):
    snapshot: str | None
    snapshot_at: int
    entries: list[tuple[int, bytes]]

    def changes(self, shared: Shared, after: int = 0) -> Iterator[Changes]:
        """All that happened after an entry. That is everything, if a snapshot has passed it."""
        frames = _frames(shared, self.snapshot) if after < self.snapshot_at else iter(())
        return _merged(map(_changes, chain(frames, (data for _, data in self.entries))))


def history(shared: Shared, partition: int, after: int = 0) -> PartitionLog:
    def read(connection: Connection) -> PartitionLog:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        state = "SELECT snapshot, snapshot_at FROM partitions WHERE number = %s"
        ((snapshot, snapshot_at),) = connection.execute(state, [partition])
        entries = "SELECT id, data FROM journal WHERE partition = %s AND id > %s ORDER BY id"
        rows = connection.execute(entries, (partition, after), binary=True)
        return PartitionLog(snapshot, snapshot_at, [(id, data) for id, data in rows])

    return shared.db.transaction(read)


def written(shared: Shared, partitions: Iterable[int], after: int = 0) -> list[int]:
    """Those of the partitions that have changed since an entry."""
    query = """SELECT number FROM partitions WHERE number = ANY(%s) AND (snapshot_at > %s
               OR EXISTS (SELECT FROM journal WHERE partition = number AND id > %s))"""
    return [number for (number,) in shared.db.query(query, list(partitions), after, after)]


def last_entry(shared: Shared) -> int:
    """An id that every entry from now on will exceed."""
    return int(shared.db.query("SELECT nextval('journal_id_seq')")[0][0])


def overgrown(shared: Shared, shortest: int = SHORTEST) -> list[int]:
    query = """SELECT number FROM partitions JOIN journal ON partition = number GROUP BY number
               HAVING sum(length(data)) > least(greatest(%s, snapshot_bytes / 2), %s)"""
    return [number for (number,) in shared.db.query(query, shortest, LONGEST)]


def compact(address: Address, partition: int) -> None:
    """Fold a partition's journal into a new snapshot. Its owner can go on meanwhile."""
    with closing(Shared.open(address)) as shared:
        past = history(shared, partition)
        if not past.entries:
            return
        last = past.entries[-1][0]
        name = f"snapshots/{partition}/{last}-{os.urandom(4).hex()}"
        with tempfile.TemporaryFile() as draft:
            for changes in _merged(_without_superseded(shared, past)):
                draft.write(msgpack.packb(pack(changes.lists())))
            size = draft.tell()
            shared.objects.upload(name, draft, 0, size)
        shared.db.query(
            """WITH moved AS (
                   UPDATE partitions SET snapshot = %s, snapshot_at = %s, snapshot_bytes = %s
                   WHERE number = %s AND snapshot_at < %s RETURNING number, snapshot_at)
               DELETE FROM journal USING moved WHERE partition = number AND id <= snapshot_at""",
            *(name, last, size, partition, last),
        )


def _without_superseded(shared: Shared, past: PartitionLog) -> Iterator[Changes]:
    latest = {row.id: id for id, data in past.entries for row in _changes(data).urls}
    frames = ((0, frame) for frame in _frames(shared, past.snapshot))
    for id, data in chain(frames, past.entries):
        changes = _changes(data)
        changes.urls = [row for row in changes.urls if latest.get(row.id, 0) == id]
        yield changes


def _changes(data: bytes) -> Changes:
    return Changes.from_lists(unpack(data))


def _frames(shared: Shared, snapshot: str | None) -> Iterator[bytes]:
    if snapshot is None:
        return
    with tempfile.TemporaryDirectory(prefix="lagotto-") as scratch:
        shared.objects.download(snapshot, path := Path(scratch, "snapshot"))
        with path.open("rb") as file:
            yield from msgpack.Unpacker(file, max_buffer_size=0)


def _merged(pieces: Iterable[Changes]) -> Iterator[Changes]:
    """The same changes in fewer, larger pieces."""
    whole = Changes()
    for piece in pieces:
        whole.extend(piece)
        if len(whole) >= _FRAME_ROWS:
            yield whole
            whole = Changes()
    if whole:
        yield whole
