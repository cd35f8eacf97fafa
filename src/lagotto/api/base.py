"""What every part of `Crawl` stands on: the folder, and the way to change it."""

import os
import time
from pathlib import Path
from typing import Any, Self

from lagotto.core.errors import FolderBusyError, LagottoError
from lagotto.core.seeds import parse_seed
from lagotto.core.urls import url_id
from lagotto.policy.params import Params
from lagotto.store import inbox, lock
from lagotto.store.folder import Folder, StoredPage


class CrawlBase:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._folder = Folder(path)

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def running(self) -> bool:
        """Whether some process is writing to the folder now."""
        return lock.is_locked(self.path)

    @property
    def seeds(self) -> list[str]:
        return list(self._folder.meta.seeds)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        return self._folder.settings().stored()

    @property
    def tree(self) -> str:
        """The text of the category file that steers the crawl, if there is one."""
        return str(self._folder.meta.tree)

    def close(self) -> None:
        """Let go of the database. The crawl can still be used afterwards."""
        self._folder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Crawl {self.path}>"

    def _url(self, typed: str) -> str:
        """A URL as the user typed it, in the form that the crawl knows it by."""
        url = Params(self._folder.settings()).clean(parse_seed(typed))
        plain = url.replace("https:", "http:", 1)
        if "://" not in typed and not self._folder.url(url_id(url)):
            return plain if self._folder.url(url_id(plain)) else url
        return url

    def _stored(self, typed: str) -> StoredPage:
        if page := self._folder.page(url_id(url := self._url(typed))):
            return page
        raise LagottoError(f"{url} has not been fetched. See why: lagotto why {self.path} {url}")

    def _command(self, name: str, **arguments: object) -> None:
        """Have the running crawl carry out a command, or do so here. Returns when it is done."""
        file = inbox.post(self.path, name, **arguments)
        while file.exists():
            if self.running:
                time.sleep(0.05)
                continue
            from lagotto.engine.assembly import obey_inbox

            try:
                obey_inbox(self.path)
            except FolderBusyError:
                continue
            except LagottoError:
                file.unlink(missing_ok=True)
                raise
