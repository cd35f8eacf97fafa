"""What other processes ask of the one that writes, through the folder's inbox."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lagotto.core.errors import LagottoError
from lagotto.core.settings import Settings
from lagotto.core.urls import host_of, url_id
from lagotto.store import inbox
from lagotto.store.states import State

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

_WORTH_RETRYING = (
    "error != '' AND (status = 0 OR status IN (408, 429) OR status >= 500 OR truncated)"
)
_WHERE = (
    *("scope", "allow", "deny", "max_depth", "max_path_depth", "allow_private", "allow_network"),
    *("deny_network", "not_trap", "max_per_host", "target_type", "target_url", "user_agent"),
)
_TURNED_AWAY = f"state IN ({State.REFUSED}, {State.PASSED})"


class Commands:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.store
        self._done: list[Path] = []
        self._handlers: dict[str, Callable[..., None]] = {
            "pause": self._pause,
            "stop": self._stop,
            "seeds": self.add_seeds,
            "settings": self._change_settings,
            "label": self._label,
            "categories": self._set_categories,
            "retry": self.retry,
        }
        self._labelled = False

    def carry_out(self, running: bool) -> bool:
        """Obey the inbox, and say if it held anything. Only a run can be paused or stopped."""
        commands = [c for c in inbox.waiting(self._store.path) if c.file not in self._done]
        for name, arguments, file in commands:
            self._done.append(file)
            if running or name not in ("pause", "stop"):
                self._obey(name, arguments)
        if self._labelled:
            self._labelled = False
            self._engine.corrections.revise()
        return bool(commands)

    def acknowledge(self) -> None:
        """Remove the commands whose effect has been committed."""
        while self._done:
            self._done.pop().unlink(missing_ok=True)

    def _obey(self, name: str, arguments: dict[str, Any]) -> None:
        engine = self._engine
        try:
            if any(extension.command(name, arguments) for extension in engine.extensions):
                return
            if name in self._handlers:
                self._handlers[name](**arguments)
            else:
                engine.warn(f"The inbox held a command that is not known: {name}.")
        except LagottoError as error:
            engine.warn(f"The command {name!r} failed. {error}")

    def _pause(self, paused: bool) -> None:
        self._engine.paused = paused

    def _stop(self) -> None:
        self._engine.stop("stopped")

    def add_seeds(self, urls: list[str]) -> None:
        engine, known = self._engine, self._store.meta.seeds
        urls = [engine.discovery.params.clean(url) for url in urls]
        widens = any(map(engine.discovery.scope.outside, urls))
        self._store.meta.seeds = list(dict.fromkeys([*known, *urls]))
        for url in urls:
            engine.network.trust(url)
        engine.discovery.configure(engine.settings)
        engine.discovery.add_named(urls, "seed")
        if widens:
            engine.discovery.reconsider(f"state = {State.REFUSED}")

    def _change_settings(self, values: dict[str, Any]) -> None:
        before = self._engine.settings
        self._engine.configure(before.updated(values))
        self.adopt(before)

    def adopt(self, before: Settings) -> None:
        """Store the engine's settings, and apply to earlier work what has changed in them."""
        engine, now = self._engine, self._engine.settings
        self._store.meta.settings = now.stored()
        if any(getattr(before, name) != getattr(now, name) for name in _WHERE):
            engine.discovery.reconsider(_TURNED_AWAY)
        if before.min_relevance != now.min_relevance:
            engine.corrections.move_threshold(now.min_relevance)

    def _label(self, url: str, wanted: bool) -> None:
        self._engine.corrections.label(url_id(url), wanted)
        self._labelled = True

    def _set_categories(self, file: str) -> None:
        from lagotto.store.categories import apply_file

        apply_file(self._store, file)

    def retry(self) -> None:
        """Queue again the parked URLs, and those whose failure may have passed."""
        engine, totals = self._engine, self._store.totals
        engine.traffic.gate.forget_failures()
        for page in self._store.pages(_WORTH_RETRYING):
            engine.recorder.uncount(host_of(page.url), page.fetch)
            totals.parked += 1
            park = f"UPDATE urls SET state = {State.PARKED}, fetch = NULL WHERE id = ?"
            self._store.db.execute(park, (page.fetch.url_id,))
        failed_listings = f"state = {State.LISTING} AND note IS NOT NULL"
        park = f"UPDATE urls SET state = {State.PARKED} WHERE {failed_listings}"
        totals.parked += self._store.db.execute(park).rowcount
        engine.discovery.reconsider(f"state = {State.PARKED}")
