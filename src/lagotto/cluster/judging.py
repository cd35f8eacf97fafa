"""The workers' judges. Each learns from its own pages, and the best taught stands for the crawl."""

import time

from lagotto.cluster.lease import Lease
from lagotto.cluster.shared import JUDGE, Shared
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine

_INTERVAL = 10.0
_LEADER = """
    SELECT epoch, coalesce(report -> 'finds', '0') AS finds FROM workers
    ORDER BY finds DESC, report -> 'pages' DESC NULLS LAST LIMIT 1"""


class JudgeSharing(Extension):
    """The worker with the most finds publishes its judge. One with under half as many takes it."""

    def __init__(self, engine: Engine, shared: Shared, lease: Lease) -> None:
        super().__init__(engine)
        self._shared, self._lease = shared, lease
        self._version = 0
        self._due = time.monotonic() + _INTERVAL

    def committed(self) -> None:
        if time.monotonic() > self._due:
            self.share()

    def share(self) -> None:
        self._due = time.monotonic() + _INTERVAL
        judge, store = self.engine.judge, self.engine.store
        if not (judge and (blob := store.blob("judge"))):
            return
        for leader, finds in self._shared.db.query(_LEADER):
            if leader == self._lease.epoch:
                self._shared.put_blob(JUDGE, blob)
            elif 2 * self._lease.about.get("finds", 0) < finds:
                self._version, theirs = self._shared.blob(JUDGE, self._version)
                if theirs:
                    store.set_blob("judge", theirs)
                    judge.load(store.arrays("judge"))
