"""Crawls on many machines. Ray, psycopg and the store's client are loaded on use."""

import os
from contextlib import AbstractContextManager, closing
from pathlib import Path

from lagotto.cluster.status import ClusterStatus
from lagotto.core.errors import import_extra
from lagotto.core.settings import Settings
from lagotto.engine.assembly import Parts, assemble
from lagotto.engine.loop import Engine
from lagotto.store.writer import Writer


def _require_extra() -> None:
    for module in ("psycopg", "msgpack"):
        import_extra(module, "cluster")


def build_engine(store: Writer, settings: Settings, parts: Parts) -> AbstractContextManager[Engine]:
    """In a cluster, the engine leaves the fetching to workers and collects what they find."""
    if not settings.cluster:
        return assemble(store, settings, parts)
    _require_extra()
    from lagotto.cluster import driver

    return driver.coordinate(store, settings, parts)


def collect(
    path: str | os.PathLike[str], *, cluster: str | None = None, store: str | None = None
) -> int:
    """Bring a cluster's results into a folder, new or not. Returns how many pages were added.

    This needs neither Ray nor the driver, and a crawl that is running elsewhere goes on.
    """
    _require_extra()
    from lagotto.cluster import collector

    return collector.collect(Path(path).expanduser(), cluster, store)


def cluster_status(*, cluster: str, store: str) -> ClusterStatus:
    """Workers, partitions and lag, straight from the database."""
    _require_extra()
    from lagotto.cluster.shared import Address, Shared
    from lagotto.cluster.state import ClusterState

    with closing(Shared.open(Address.of(cluster, store))) as shared:
        return ClusterState.take(shared.db).status()
