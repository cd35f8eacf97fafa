"""The state of the whole cluster at one instant."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from lagotto.cluster.database import Connection, Database
from lagotto.cluster.shared import WEIGHTS
from lagotto.cluster.status import ClusterStatus, PartitionStatus, WorkerState, WorkerStatus

_SILENT = 4.0
_CRAWL = """
    SELECT head, collected, links_sent, coalesce((SELECT version FROM blobs WHERE name = %s), 0),
        coalesce((SELECT extract(epoch FROM now() - at)::float FROM batches
                  WHERE number = collected + 1), 0)
    FROM crawl"""
_WORKERS = """
    SELECT epoch, name, idle, extract(epoch FROM now() - heard)::float, report FROM workers
    WHERE run = (SELECT run FROM crawl) ORDER BY length(name), name, epoch"""


class Worker(NamedTuple):
    epoch: int
    name: str
    idle: bool
    silent_for: float
    report: dict[str, Any]

    @property
    def region(self) -> str:
        return str(self.report["region"])

    @property
    def hosts(self) -> dict[int, int]:
        """How many hosts have work, in each of its partitions that has any."""
        hosts = self.report.get("hosts", {})
        return {int(number): count for number, count in hosts.items() if number.isdecimal()}


class Partition(NamedTuple):
    number: int
    region: str
    assigned: str | None
    owner: int | None


class Waiting(NamedTuple):
    """Links in the inbox."""

    partition: int
    holder: str | None
    links: int


@dataclass(frozen=True)
class ClusterState:
    workers: list[Worker]
    partitions: list[Partition]
    waiting: list[Waiting]
    head: int = 0
    collected: int = 0
    links_sent: int = 0
    weights_version: int = 0
    lag_seconds: float = 0.0

    @classmethod
    def take(cls, db: Database) -> "ClusterState":
        def read(connection: Connection) -> ClusterState:
            connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            partitions = "SELECT number, region, assigned, owner FROM partitions ORDER BY number"
            waiting = "SELECT partition, holder, sum(links) FROM inbox GROUP BY 1, 2"
            return cls(
                list(map(Worker._make, connection.execute(_WORKERS))),
                list(map(Partition._make, connection.execute(partitions))),
                list(map(Waiting._make, connection.execute(waiting))),
                *connection.execute(_CRAWL, [WEIGHTS]).fetchall()[0],
            )

        return db.transaction(read)

    def exhausted(self) -> bool:
        """Whether no link is in the inbox, and every partition is with an idle worker.

        A link leaves the inbox in the transaction that says whether its worker is still idle, so
        no work can hide between the two.
        """
        idle = {worker.epoch for worker in self.workers if worker.idle}
        return not self.waiting and all(partition.owner in idle for partition in self.partitions)

    def status(self) -> ClusterStatus:
        held = Counter(partition.owner for partition in self.partitions)
        names = {worker.epoch: worker.name for worker in self.workers}
        hosts = {w.epoch: w.hosts for w in self.workers}
        links: Counter[int] = Counter()
        for waiting in self.waiting:
            links[waiting.partition] += waiting.links
        partitions = [
            PartitionStatus(
                *(number, region, names.get(owner or 0)),
                *(hosts.get(owner or 0, {}).get(number, 0), links[number]),
            )
            for number, region, _, owner in self.partitions
        ]
        return ClusterStatus(
            at=time.time(),
            workers=[_worker_status(worker, held[worker.epoch]) for worker in self.workers],
            partitions=partitions,
            lag_batches=self.head - self.collected,
            lag_seconds=self.lag_seconds,
            links_waiting=links.total(),
            links_sent=self.links_sent,
            weights_version=self.weights_version,
        )


def _worker_status(worker: Worker, partitions: int) -> WorkerStatus:
    state: WorkerState
    if worker.silent_for > _SILENT:
        state = "silent"
    else:
        state = "waiting" if not partitions else "idle" if worker.idle else "crawling"
    report = worker.report
    return WorkerStatus(
        name=worker.name,
        node=report["node"],
        pid=report["pid"],
        region=worker.region,
        state=state,
        partitions=partitions,
        pages=report.get("pages", 0),
        queued=report.get("queued", 0),
        pages_per_second=report.get("rate", 0.0) if state == "crawling" else 0.0,
        silent_for=max(0.0, worker.silent_for),
    )
