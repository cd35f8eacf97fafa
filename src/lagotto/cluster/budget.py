"""The page budget, which workers draw from the database in small blocks."""

import math

from lagotto.cluster.database import Connection
from lagotto.core.settings import Settings
from lagotto.engine.limits import Limits
from lagotto.store.meta import Ending
from lagotto.store.totals import Totals

_SMALLEST, _LARGEST = 2, 2048


def draw(connection: Connection, epoch: int, most: int, spent: int, wanted: int) -> None:
    """Take `spent` pages off a worker's credit, and bring it toward `wanted`.

    The crawl's committed pages and all credits together never exceed `most`.
    """
    # Only a statement that begins after the lock is held sees what the last holder did.
    connection.execute("SELECT FROM crawl FOR UPDATE")
    connection.execute(
        """UPDATE workers SET credit = least(%(wanted)s, credit - %(spent)s + (
               SELECT greatest(0, ceil(
                   (%(most)s - (SELECT pages FROM crawl) - sum(credit) + %(spent)s) / (2 * count(*))
               )) FROM workers))
           WHERE epoch = %(epoch)s""",
        {"epoch": epoch, "most": most, "spent": spent, "wanted": wanted},
    )


class WorkerLimits(Limits):
    """A worker's share of the crawl's limits. It never ends a run: the driver does."""

    def __init__(self, settings: Settings, totals: Totals) -> None:
        self.settings, self.totals = settings, totals
        self.starved = False
        """Whether a page has had to wait for credit since the last `ask`."""
        self._ceiling = math.inf if settings.max_pages is None else totals.pages
        """What this engine's count of pages may rise to."""
        self._block: float = settings.concurrency
        self._begun = totals.pages
        self._finds_elsewhere = self._bytes_elsewhere = 0

    def has_room(self, under_way: int) -> bool:
        settings, totals = self.settings, self.totals
        if totals.finds + self._finds_elsewhere >= (settings.max_finds or math.inf):
            return False
        if totals.bytes + self._bytes_elsewhere >= (settings.max_bytes or math.inf):
            return False
        if totals.pages + under_way >= self._ceiling:
            self.starved = True
            return False
        return True

    def reached(self, seconds: float) -> Ending | None:
        return None

    def ask(self, under_way: int, idle: bool) -> int:
        """The ceiling that this worker would like. From now on it keeps below that."""
        begun = self.totals.pages + under_way
        grown = self._block * (2 if self.starved else 0.8)
        self._block = min(_LARGEST, max(_SMALLEST, grown, 2 * (begun - self._begun)))
        self._begun, self.starved = begun, False
        wanted = begun + (0 if idle else int(self._block))
        if self.settings.max_pages is not None:
            self._ceiling = min(self._ceiling, wanted)
        return wanted

    def update(self, committed: Totals, credit: int, finds: int, bytes_read: int) -> None:
        """`committed` is how far this engine's totals are part of the crawl's."""
        if self.settings.max_pages is not None:
            self._ceiling = committed.pages + credit
        self._finds_elsewhere = finds - committed.finds
        self._bytes_elsewhere = bytes_read - committed.bytes
