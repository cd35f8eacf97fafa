"""About once a second, all that has happened is made durable in one commit."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from lagotto.engine.hosts import PINNED

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

INTERVAL = 1.0
_INBOX_INTERVAL = 0.2
_TOP_LINKS = 20
_SAVING_SHARE = 50
"""Models are saved so seldom that it takes one part in this many of the time."""


class Checkpoints:
    """These run on real time even when the engine's clock does not."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.store
        self._last = self._inbox_at = self._models_at = time.monotonic()
        self._due = self._last + INTERVAL
        self._pages = self._modelled = self._store.totals.pages
        self._rate = 0.0

    def tick(self) -> None:
        now, commanded = time.monotonic(), False
        if now >= self._inbox_at:
            self._inbox_at = now + _INBOX_INTERVAL
            commanded = self._engine.commands.carry_out(running=True)
        if commanded or now >= self._due:
            self.commit(models=commanded)

    def commit(self, models: bool = False) -> None:
        engine, now = self._engine, time.monotonic()
        if models or (now >= self._models_at and self._modelled != self._store.totals.pages):
            self._save_models()
            self._models_at = now + _SAVING_SHARE * (time.monotonic() - now)
        engine.frontier.save()
        if engine.running:
            self._note_progress(now - self._last)
        self._last = now
        for extension in engine.extensions:
            extension.before_commit()
        self._store.commit()
        # Counted from here, or a slow disk would leave no time between commits.
        self._due = time.monotonic() + INTERVAL
        engine.commands.acknowledge()
        for extension in engine.extensions:
            extension.committed()

    def _save_models(self) -> None:
        engine, store = self._engine, self._store
        self._modelled = store.totals.pages
        store.set_blob("traps", engine.discovery.traps.state())
        store.set_arrays(f"strategy/{engine.settings.strategy_name}", engine.strategy.state())
        evidence = engine.strategy.evidence()
        if engine.judge:
            store.set_arrays("judge", engine.judge.state())
            evidence = [*evidence, *engine.judge.evidence()]
        store.meta.learned = evidence
        best = [c for c in engine.frontier.best(_TOP_LINKS) if -PINNED < c.score < PINNED]
        store.meta.next = [(c.url, c.score, engine.strategy.explain(c)) for c in best]

    def _note_progress(self, seconds: float) -> None:
        engine, totals = self._engine, self._store.totals
        totals.seconds += seconds
        rate = (totals.pages - self._pages) / max(seconds, 1e-3)
        self._rate += min(1.0, seconds / 3 if self._rate else 1.0) * (rate - self._rate)
        self._store.meta.live = {
            "at": time.time(),
            "rate": self._rate,
            "paused": engine.paused,
            "in_flight": engine.traffic.in_flight,
        }
        if totals.pages != self._pages:
            self._pages = totals.pages
            row = (
                time.time(),
                totals.pages,
                totals.finds,
                totals.errors,
                totals.bytes,
                totals.queued,
            )
            self._store.db.execute("INSERT INTO progress VALUES (?, ?, ?, ?, ?, ?)", row)
