"""Changing a crawl from outside, whether or not it is running."""

import os
import re
import time

from lagotto.api.base import CrawlBase
from lagotto.core.errors import LagottoError, UsageError
from lagotto.core.seeds import parse_seed
from lagotto.core.settings import ADJUSTABLE
from lagotto.core.urls import host_of


class Steering(CrawlBase):
    def pause(self) -> None:
        """Send no more requests until `unpause`. The process stays alive."""
        self._require_running()
        self._command("pause", paused=True)

    def unpause(self) -> None:
        self._require_running()
        self._command("pause", paused=False)

    def stop(self) -> None:
        """End the running crawl, if there is one, and wait until it has let go of the folder."""
        if self.running:
            self._command("stop")
        while self.running and self._folder.meta.ended in (None, "stopped"):
            time.sleep(0.05)

    def add_seeds(self, *seeds: str | os.PathLike[str]) -> None:
        """Queue more start pages. The scope grows to take them in."""
        self._command("seeds", urls=[parse_seed(seed) for seed in seeds])

    def adjust(self, /, **settings: object) -> None:
        """Change limits, scope rules or the delay, without stopping."""
        checked = self._folder.settings().updated(settings)
        if fixed := sorted(settings.keys() - ADJUSTABLE):
            raise UsageError(
                f"--{fixed[0].replace('_', '-')} cannot change during a run. "
                "Stop the crawl, and give it to resume.",
                fixed[0],
            )
        self._command("settings", values={name: getattr(checked, name) for name in settings})

    def block(self, site: str) -> None:
        """Fetch nothing more from a host, given by its name or by one of its URLs."""
        host = host_of(parse_seed(site if "://" in site else f"https://{site}"))
        pattern = f"re:^[a-z]+://{re.escape(host)}/"
        self.adjust(deny=list(dict.fromkeys([*self._folder.settings().deny, pattern])))

    def label(self, url: str, relevant: bool) -> None:
        """Correct the verdict on a fetched page. The judge learns, and the frontier follows."""
        self._command("label", url=self._stored(url).url, wanted=bool(relevant))

    def _require_running(self) -> None:
        if not self.running:
            raise LagottoError(f"{self.path} is not running. Start it: lagotto resume {self.path}")
