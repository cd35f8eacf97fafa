"""A worker's life: claim partitions, load them, run the ordinary engine, hand them back."""

import dataclasses
import logging
import sqlite3
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from lagotto.cluster.budget import WorkerLimits
from lagotto.cluster.cache import Cache
from lagotto.cluster.client import Client
from lagotto.cluster.credentials import Credentials
from lagotto.cluster.lease import Fenced, Lease
from lagotto.cluster.models import JudgeSharing
from lagotto.cluster.partitions import Partitioner
from lagotto.cluster.shared import JUDGE, PLAN, Address, Shared, unpack
from lagotto.cluster.staging import Sender
from lagotto.core.errors import ClusterError, FolderError
from lagotto.core.settings import Settings
from lagotto.engine.assembly import Parts, assemble, make_brief, make_learners, network_settings
from lagotto.net.network import LiveNetwork

_CLAIM_INTERVAL = 0.1
_MOST_DISK_FAULTS = 3


@dataclass(frozen=True)
class Task:
    """What the driver tells a worker through Ray. The rest comes from the database."""

    address: Address
    crawl_id: str
    run: str
    name: str
    region: str
    settings: Settings = field(repr=False)
    tree: str = field(repr=False)
    parts: Parts
    credentials: Credentials


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def work(task: Task) -> None:
    """Serve the crawl until its driver ends the run."""
    logging.getLogger("lagotto").addHandler(warnings := _Warnings())
    # Load the model before joining, so that no partition waits for it.
    brief = make_brief(task.settings, task.tree, task.parts)
    make_learners(brief, task.parts)
    parts = dataclasses.replace(task.parts, embedder=brief.embedder, shared=True, named=False)
    task, faults = dataclasses.replace(task, parts=parts), 0
    with closing(Shared.open(task.address, task.crawl_id)) as shared:
        while True:
            try:
                with ExitStack() as stack:
                    return _Worker(stack, shared, task, warnings).serve()
            except Fenced:
                continue
            except (OSError, sqlite3.OperationalError, FolderError) as error:
                if (faults := faults + 1) >= _MOST_DISK_FAULTS:
                    raise ClusterError(
                        f"Cannot keep a cache in {tempfile.gettempdir()}: {error}. "
                        "Make room there, or start its Ray node with another TMPDIR."
                    ) from None


class _Worker:
    """One lease with its cache. A worker that loses either starts again with neither."""

    def __init__(self, stack: ExitStack, shared: Shared, task: Task, warnings: _Warnings) -> None:
        self._shared, self._task, self._warnings = shared, task, warnings
        self._partitioner = Partitioner(task.settings)
        # The lease ends last, which tells the driver that nothing is left to tidy up.
        lease = Lease(shared.db, task.run, task.name, task.region)
        self._lease = stack.enter_context(closing(lease))
        self._cache = stack.enter_context(closing(Cache(shared, self._partitioner, task.name)))

    def serve(self) -> None:
        while (owned := self._lease.claim()) is not None:
            if not owned:
                time.sleep(_CLAIM_INTERVAL)
                continue
            settings = self._read_plan()
            self._cache.load(owned)
            self._crawl(settings, owned)
            self._cache.mark()
            self._lease.release()

    def _read_plan(self) -> Settings:
        store = self._cache.store
        for key, value in unpack(self._shared.blob(PLAN)[1]).items():
            store.meta.set(key, value)
        if judge := self._shared.blob(JUDGE)[1]:
            store.set_blob("judge", judge)
        settings = self._task.credentials.localise(store.settings(), store.path)
        settings = dataclasses.replace(settings, warm_start=None, processes=1)
        store.meta.settings = settings.stored()
        return settings

    def _crawl(self, settings: Settings, owned: frozenset[int]) -> None:
        task, store, lease = self._task, self._cache.store, self._lease
        sender = Sender(
            *(self._shared, self._partitioner, store.path, owned),
            *(settings.foreign_links, task.name, task.region),
        )
        # A worker may freeze with connections half made, and wake when its hosts are another's.
        network = LiveNetwork(network_settings(settings), store.spool, may_send=lease.holds)
        budget = WorkerLimits(settings, store.totals)
        parts = dataclasses.replace(task.parts, network=network, limits=budget, owns=sender.owns)
        with assemble(store, settings, parts) as engine:
            client = Client(engine, lease, sender, budget, self._warnings.messages)
            engine.extensions.append(judge := JudgeSharing(engine, self._shared, lease))
            try:
                engine.run()
                client.flush()
            finally:
                client.shut_down()
            judge.share()
