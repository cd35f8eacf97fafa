"""What ties a worker's engine to the cluster. The engine's thread never waits for a service."""

import dataclasses
import math
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from lagotto.cluster import changes, replay
from lagotto.cluster.batches import Batch, Batcher
from lagotto.cluster.budget import WorkerLimits
from lagotto.cluster.exchange import Exchange
from lagotto.cluster.lease import Lease
from lagotto.cluster.metrics import Metrics
from lagotto.cluster.peers import PeerScores
from lagotto.cluster.shared import WEIGHTS
from lagotto.cluster.staging import Sender, StagedBatch, Trails
from lagotto.cluster.sync import Delivery, Reply, Request, sync
from lagotto.core.protocols import Stale
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.store.schema import warc_path
from lagotto.store.totals import Totals

_SYNC_INTERVAL = 0.2
_HASTY_INTERVAL = 0.05
"""Between syncs while the engine waits for credit, and between commits that cannot wait."""
_MOST_UPLOADS = 8
_FEW_PAGES = 50
_NEWS_SHARE = 100
"""A focused worker passes on its links and lessons each time it has grown by one part in this."""
_RESCORING_SHARE = 20


class _Upload(NamedTuple):
    staged: Future[StagedBatch]
    totals: Totals
    """The engine's, when the batch was cut."""
    consumed: list[int]


def _gain(before: Totals, after: Totals) -> tuple[int, int, int, int]:
    return (
        after.pages - before.pages,
        after.finds - before.finds,
        after.errors - before.errors,
        after.bytes - before.bytes,
    )


class Client(Extension):
    """Each commit becomes a batch. One thread uploads batches, another syncs them in order."""

    def __init__(
        self,
        engine: Engine,
        lease: Lease,
        sender: Sender,
        budget: WorkerLimits,
        warnings: list[str],
    ) -> None:
        super().__init__(engine)
        self._lease, self._sender, self._warnings = lease, sender, warnings
        self._totals, self._batcher = engine.store.totals, Batcher(engine.store)
        self._budget = budget
        self._exchange = Exchange(engine, sender)
        self._peers = PeerScores(engine)
        engine.extensions += [self._exchange, self._peers, self]
        self._uploader, self._syncer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._uploads: deque[_Upload] = deque()
        self._sync: Future[Reply] | None = None
        self._committed = dataclasses.replace(self._totals)
        """The engine's totals, as far as the database has them once `_sync` is done."""
        self._consumed: list[int] = []
        self._landings = self._weights = 0
        self._synced_at = self._cut_at = self._rescoring_at = -math.inf
        self._metrics = Metrics(engine, sender.partitioner)
        self._leaving = False

    def busy(self) -> bool:
        return True

    def holds_back(self) -> bool:
        return len(self._uploads) >= _MOST_UPLOADS

    def tick(self) -> None:
        self._lease.check()
        if self._sync and self._sync.done():
            self._apply(self._finish_sync())
        now = time.monotonic()
        if not self._uploads and now > self._cut_at + _HASTY_INTERVAL and self._cannot_wait():
            self.engine.checkpoints.commit()
        interval = _HASTY_INTERVAL if self._budget.starved else _SYNC_INTERVAL
        if not self._sync and (now > self._synced_at + interval or self._uploaded()):
            self._begin_sync()

    def before_commit(self) -> None:
        if not (self._has_news() or self.engine.store.meta.ended):
            return
        batch = self._batcher.cut()
        batch.lessons = self.engine.strategy.lessons()
        batch.warnings, self._warnings[:] = self._warnings[:], []
        replay.slim(self.engine.store)
        staged = self._uploader.submit(self._send, batch, self._exchange.take_trails())
        self._uploads.append(_Upload(staged, dataclasses.replace(self._totals), self._consumed))
        self._consumed, self._cut_at = [], time.monotonic()

    def flush(self) -> None:
        """Once the engine has ended: wait until the database has everything."""
        while self._sync or self._uploads:
            if not self._sync:
                self._uploads[0].staged.result()
                self._begin_sync()
            self._finish_sync()

    def shut_down(self) -> None:
        for threads in (self._uploader, self._syncer):
            threads.shutdown(cancel_futures=True)

    def _cannot_wait(self) -> bool:
        """Whether others need what this worker has, before its usual commit."""
        engine, totals, told = self.engine, self._totals, self._committed
        if engine.settings.max_finds and totals.finds > told.finds:
            return True
        enough = max(_FEW_PAGES, totals.pages // _NEWS_SHARE)
        if engine.settings.focused and totals.pages >= told.pages + enough:
            return True
        dry = not engine.jobs.in_flight and (self._budget.starved or engine.at_rest(but_for=self))
        return dry and self._has_news()

    def _has_news(self) -> bool:
        return bool(self._consumed or self._warnings) or changes.pending(self.engine.store)

    def _send(self, batch: Batch, trails: Trails) -> StagedBatch:
        staged = self._sender.send(batch, trails)
        for segment in batch.segments:
            warc_path(self._sender.folder, segment.warc).unlink()
        self.engine.network.wake()
        return staged

    def _uploaded(self) -> bool:
        return bool(self._uploads) and self._uploads[0].staged.done()

    def _begin_sync(self) -> None:
        deliveries = []
        while self._uploaded():
            staged, totals, consumed = self._uploads.popleft()
            deliveries.append(Delivery(staged.result(), _gain(self._committed, totals), consumed))
            self._committed = totals
        about = self._lease.about
        for position, name in enumerate(("pages", "finds")):
            about[name] = about.get(name, 0) + sum(d.gained[position] for d in deliveries)
        resting = self.engine.at_rest(but_for=self)
        wanted = self._budget.ask(self.engine.jobs.pages, resting or self._leaving)
        request = Request(
            deliveries,
            idle=resting and not self._uploads and not self._has_news(),
            promise=self._peers.take_promise(),
            about=about | self._metrics.read(),
            max_pages=self.engine.settings.max_pages,
            credit_wanted=wanted - self._committed.pages,
            unsettled=self._consumed + [id for upload in self._uploads for id in upload.consumed],
            landings_known=self._landings,
            weights_known=self._weights if time.monotonic() > self._rescoring_at else None,
        )
        self._synced_at = time.monotonic()
        self._sync = self._syncer.submit(sync, self._sender.shared, self._lease, request)
        self._sync.add_done_callback(lambda _: self.engine.network.wake())

    def _finish_sync(self) -> Reply:
        assert self._sync
        done, self._sync = self._sync, None
        return done.result()

    def _apply(self, reply: Reply) -> None:
        engine = self.engine
        self._budget.update(self._committed, reply.credit, reply.finds, reply.bytes_read)
        self._peers.update(reply.promise)
        if reply.hand_over:
            self._leaving = True
            engine.stop("stopped")
            return
        for url in reply.landings:
            engine.discovery.scope.widen(url)
        self._landings += len(reply.landings)
        if reply.weights:
            self._adopt(*reply.weights)
        for id, partition, data in reply.inbox:
            self._exchange.admit(partition, data)
            self._consumed.append(id)

    def _adopt(self, version: int, weights: bytes) -> None:
        self._weights, cpu = version, time.thread_time()
        if weights:
            self.engine.store.set_blob(WEIGHTS, weights)
            self.engine.strategy.load(self.engine.store.arrays(WEIGHTS), warm=True)
            self.engine.frontier.rescore(Stale(everything=True))
        self._rescoring_at = time.monotonic() + _RESCORING_SHARE * (time.thread_time() - cpu)
