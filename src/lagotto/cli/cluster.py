"""`cluster status` and `cluster collect`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

import lagotto
from lagotto.cli.output import folder_argument, json_option, say, say_json, say_table, warn
from lagotto.core.errors import LagottoError, UsageError


def _addresses(command: Callable[..., None]) -> Callable[..., None]:
    store = click.option("--store", metavar="FOLDER|s3://...", help="The crawl's shared store.")
    database = click.option("--cluster", "database", metavar="POSTGRES_URL", help="Its database.")
    return database(store(command))


@click.group()
def cluster() -> None:
    """Watch a crawl on many machines, or gather its results."""


@cluster.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@_addresses
@json_option
def status(folder: Path | None, database: str | None, store: str | None, as_json: bool) -> None:
    """Show workers, partitions and lag.

    Give the crawl's folder, or --cluster and --store to ask the database itself.
    """
    found = _status(folder, database, store)
    if as_json:
        say_json(found)
    else:
        _show(found)


def _status(folder: Path | None, database: str | None, store: str | None) -> lagotto.ClusterStatus:
    if folder and not (database and store):
        with lagotto.open(folder) as crawl:
            if not (found := crawl.cluster_status()):
                raise LagottoError(f"{folder} was not crawled with --cluster.")
            if not (database or store):
                return found
            database = database or crawl.settings.get("cluster")
            store = store or crawl.settings.get("store")
    if not (database and store):
        raise UsageError("Give the crawl's folder, or both --cluster and --store.")
    return lagotto.cluster_status(cluster=database, store=store)


def _show(found: lagotto.ClusterStatus) -> None:
    if found.workers:
        heads = ("Worker", "Node", "Region", "State", "Partitions", "Pages", "Queued", "Pages/s")
        rows = [
            (w.name, w.node, w.region or "any", w.state, w.partitions, w.pages, w.queued,
             round(w.pages_per_second))
            for w in found.workers
        ]  # fmt: skip
        say_table([heads, *rows])
    else:
        say("No worker is running.")
    running = {worker.name for worker in found.workers if worker.state != "stopped"}
    held = sum(partition.worker in running for partition in found.partitions)
    working = sum(partition.hosts > 0 for partition in found.partitions)
    say()
    say_table(
        [
            ("Partitions", f"{len(found.partitions)}: {held} held, {working} with work"),
            ("Lag", f"{found.lag_batches:,} batches, {found.lag_seconds:.1f} s"),
            ("Links", f"{found.links_sent:,} sent, {found.links_waiting:,} waiting"),
            ("Weights", f"version {found.weights_version}"),
        ]
    )


@cluster.command()
@folder_argument
@_addresses
def collect(folder: Path, database: str | None, store: str | None) -> None:
    """Bring a cluster's results into a folder.

    With --cluster and --store, DIR may be new: the whole crawl is rebuilt in it.
    """
    added = lagotto.collect(folder, cluster=database, store=store)
    warn(f"Collected {added:,} pages into {folder}.")
