"""How a cluster is doing."""

from dataclasses import dataclass
from typing import Literal

from lagotto.store import lock
from lagotto.store.folder import Folder

WorkerState = Literal["crawling", "idle", "waiting", "silent", "stopped"]


@dataclass(frozen=True)
class WorkerStatus:
    name: str
    node: str
    pid: int
    region: str
    state: WorkerState
    """A waiting worker has no partitions. A silent one has missed its heartbeats."""
    partitions: int
    pages: int
    """Since it was started."""
    queued: int
    pages_per_second: float
    silent_for: float
    """Seconds since its last heartbeat."""


@dataclass(frozen=True)
class PartitionStatus:
    number: int
    region: str
    worker: str | None
    hosts: int
    """Those with URLs to fetch."""
    links_waiting: int


@dataclass(frozen=True)
class ClusterStatus:
    at: float
    workers: list[WorkerStatus]
    partitions: list[PartitionStatus]
    lag_batches: int
    """Commits of workers that the driver has yet to collect."""
    lag_seconds: float
    """The age of the oldest of them."""
    links_waiting: int
    """Links that their partition's worker has yet to queue."""
    links_sent: int
    weights_version: int


def stored_status(folder: Folder) -> ClusterStatus | None:
    if not (stored := folder.meta.cluster_status):
        return None
    running = lock.is_locked(folder.path) and not folder.meta.ended
    now = {} if running else {"state": "stopped", "pages_per_second": 0.0}
    stored["workers"] = [WorkerStatus(**(worker | now)) for worker in stored["workers"]]
    stored["partitions"] = [PartitionStatus(**partition) for partition in stored["partitions"]]
    return ClusterStatus(**stored)
