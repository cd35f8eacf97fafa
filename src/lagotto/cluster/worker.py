"""A worker's life: claim partitions, load them, run the ordinary engine, hand them back."""

import dataclasses
import logging
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from lagotto.cluster import models
from lagotto.cluster.cache import Cache
from lagotto.cluster.courier import Courier
from lagotto.cluster.lease import Fenced, Lease
from lagotto.cluster.packing import unpack
from lagotto.cluster.parcels import Sender
from lagotto.cluster.partitions import Partitioner
from lagotto.cluster.shared import JUDGE, PLAN, Address, Shared
from lagotto.core.records import Response
from lagotto.core.settings import Settings
from lagotto.engine.assembly import Parts, assemble, make_brief, make_learners, network_settings
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.net.network import LiveNetwork

_CLAIM_INTERVAL = 0.1
_JUDGE_INTERVAL = 20.0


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


class _FencedNetwork(LiveNetwork):
    """Requests leave in `poll`, which is the last moment to see that a frozen worker was fenced."""

    def __init__(self, settings: Settings, spool: Path, lease: Lease) -> None:
        super().__init__(network_settings(settings), spool)
        self._lease = lease

    def poll(self, timeout: float) -> list[Response]:
        self._lease.check()
        return super().poll(timeout)


class _JudgeSharing(Extension):
    """The judge of the worker that has seen the most pages stands for the crawl's."""

    def __init__(self, engine: Engine, shared: Shared, lease: Lease) -> None:
        super().__init__(engine)
        self._shared, self._lease = shared, lease
        self._due = time.monotonic() + _JUDGE_INTERVAL

    def committed(self) -> None:
        if time.monotonic() > self._due:
            self.share()

    def share(self) -> None:
        self._due = time.monotonic() + _JUDGE_INTERVAL
        leader = "SELECT epoch FROM workers ORDER BY report -> 'pages' DESC NULLS LAST LIMIT 1"
        if (blob := self.engine.store.blob("judge")) and self._shared.db.query(leader) == [
            (self._lease.epoch,)
        ]:
            self._shared.put_blob(JUDGE, models.compress(blob))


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
    with closing(Shared.open(task.address, task.crawl_id)) as shared:
        while True:
            with suppress(Fenced), ExitStack() as stack:
                _Worker(stack, shared, dataclasses.replace(task, parts=parts), warnings).serve()
                return


class _Worker:
    """One lease with its cache. A worker that is fenced starts again with neither."""

    def __init__(self, stack: ExitStack, shared: Shared, task: Task, warnings: _Warnings) -> None:
        self._shared, self._task, self._warnings = shared, task, warnings
        self._partitioner = Partitioner(task.settings)
        self._cache = stack.enter_context(closing(Cache(shared, self._partitioner, task.name)))
        lease = Lease(shared.db, task.run, task.name, task.region)
        self._lease = stack.enter_context(closing(lease))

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
            store.set_meta(key, value)
        if judge := self._shared.blob(JUDGE)[1]:
            store.set_blob("judge", models.expand(judge))
        # A proxy's password is not in the plan.
        settings = dataclasses.replace(
            store.settings(), proxy=self._task.settings.proxy, warm_start=None, processes=1
        )
        store.set_meta("settings", settings.stored())
        return settings

    def _crawl(self, settings: Settings, owned: frozenset[int]) -> None:
        task, store, lease = self._task, self._cache.store, self._lease
        sender = Sender(
            *(self._shared, self._partitioner, store.path, owned),
            *(settings.foreign_links, task.name, task.region),
        )
        network = _FencedNetwork(settings, store.spool, lease)
        with assemble(store, settings, dataclasses.replace(task.parts, network=network)) as engine:
            courier = Courier(engine, lease, sender, self._warnings.messages)
            engine.extensions.append(judge := _JudgeSharing(engine, self._shared, lease))
            try:
                engine.run()
                courier.flush()
            finally:
                courier.shut_down()
            judge.share()
