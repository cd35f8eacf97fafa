"""The last place in the frontier: when all else is done, cut families get another look."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, field

from lagotto.core.refusals import Refusal, kind_of
from lagotto.engine.discovery import Discovery
from lagotto.store.folder import UrlRow
from lagotto.store.states import State
from lagotto.store.writer import Writer

SMALLEST_SAMPLE, LARGEST_SAMPLE = 4, 24
_LONGEST_PATH = 50
_ON_TRIAL_AT_ONCE = 50_000


@dataclass(slots=True)
class _Reservoir:
    """An even sample of rows that come one by one (Vitter's algorithm R)."""

    rows: list[UrlRow] = field(default_factory=list)
    seen: int = 0

    def offer(self, row: UrlRow, chance: random.Random) -> None:
        self.seen += 1
        if len(self.rows) < LARGEST_SAMPLE:
            self.rows.append(row)
        elif (place := chance.randrange(self.seen)) < LARGEST_SAMPLE:
            self.rows[place] = row


class Sampler:
    def __init__(self, store: Writer, discovery: Discovery) -> None:
        self._store, self._discovery, self._traps = store, discovery, discovery.traps

    def review(self) -> bool:
        """Queue what deserves a fetch among the URLs that were cut. Says if there was any."""
        traps, totals = self._traps, self._store.totals
        if not traps.needs_review:
            return False
        traps.on_trial.clear()
        queued, chance = totals.queued, random.Random(0)
        unsampled: defaultdict[str, _Reservoir] = defaultdict(_Reservoir)
        for row in self._store.queue.scan([State.REFUSED]):
            if kind_of(row.note) is not Refusal.TRAP:
                continue
            if (cut := traps.cut_of(row.url)) is None:
                if not traps.refusal(row.url) and not traps.looks_like_copies(row.url):
                    self._discovery.requeue(row, row.candidate().purpose)
            elif cut.is_series and not self._is_in_chain(row, cut.family):
                if len(traps.on_trial) < _ON_TRIAL_AT_ONCE:
                    self._try(row)
            elif cut.family not in traps.sampled:
                unsampled[cut.family].offer(row, chance)
        for family, reservoir in unsampled.items():
            traps.sampled.put(family, True)
            size = min(len(reservoir.rows), max(SMALLEST_SAMPLE, math.isqrt(reservoir.seen)))
            for row in chance.sample(reservoir.rows, size):
                self._try(row)
        traps.needs_review = totals.queued > queued
        return traps.needs_review

    def _try(self, row: UrlRow) -> None:
        self._traps.on_trial.put(row.url, True)
        self._discovery.requeue(row, row.candidate().purpose)

    def _is_in_chain(self, row: UrlRow, family: str) -> bool:
        """Whether the path from a seed passes twice through one cut family.

        Only such paths can go on for ever. An archive that leads from years to months to days
        ends by itself, however many of them are empty.
        """
        families, parent = {family}, row.parent
        for _ in range(_LONGEST_PATH):
            if parent is None or (above := self._store.url_row(parent)) is None:
                return False
            if cut := self._traps.cut_of(above.url):
                if cut.family in families:
                    return True
                families.add(cut.family)
            parent = above.parent
        return True
