"""Posting changes to a URL: each at least once, and in order."""

import json
import logging
import tempfile
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from lagotto.core.errors import FolderBusyError, UsageError
from lagotto.core.records import Request, Response
from lagotto.core.secrets import reveal
from lagotto.core.settings import Settings
from lagotto.core.units import count_of
from lagotto.core.urls import host_of, normalise
from lagotto.net.network import LiveNetwork
from lagotto.refresh.changes import Change, change_of
from lagotto.store import versions
from lagotto.store.folder import Folder
from lagotto.store.writer import Writer

log = logging.getLogger("lagotto")
_BATCH = 50
_LONGEST_DIFF = 10_000


class Webhook:
    """Its URL often holds a token, so it is neither stored nor shown."""

    def __init__(self, folder: Folder, target: str, crawl: Settings) -> None:
        url = normalise(typed := reveal(target))
        if not url or not url.startswith(("http://", "https://")) or "@" in host_of(typed):
            raise UsageError(
                "--webhook: expected an http or https URL without a password, "
                "or env:VARIABLE or file:PATH for one.",
                "webhook",
            )
        self._folder, self._url = folder, url
        # The crawl's way out, and none of its cookies and credentials.
        self._settings = Settings(proxy=crawl.proxy, ca_file=crawl.ca_file, timeout=15.0)
        posted, last = folder.meta.posted, versions.last_revisit(folder)
        latest = (last.seq or 0) if last else 0
        self._posted = latest if posted is None else posted
        self._save()

    def deliver(self) -> None:
        """Post the changes that are waiting. After a failure they wait for the next call."""
        folder = self._folder
        while batch := list(islice(versions.changes(folder, after=self._posted), _BATCH)):
            changes = [change_of(folder, revisit) for revisit in batch]
            response = self._post(self._message(changes))
            if not 200 <= response.status < 300:
                cause = response.refused or response.error or f"HTTP {response.status}"
                log.warning(
                    "The webhook failed (%s). It is tried again after the next round.", cause
                )
                return
            self._posted = changes[-1].id
            self._save()

    def _message(self, changes: list[Change]) -> bytes:
        name = self._folder.path.absolute().name
        rows = [change.as_dict() | {"diff": change.diff[:_LONGEST_DIFF]} for change in changes]
        lines = [f"{count_of(len(changes), 'change')} in {name}"]
        lines += [f"{change.kind}: {change.url}" for change in changes]
        return json.dumps({"text": "\n".join(lines), "crawl": name, "changes": rows}).encode()

    def _post(self, body: bytes) -> Response:
        with (
            tempfile.TemporaryDirectory() as spool,
            closing(LiveNetwork(self._settings, Path(spool))) as network,
        ):
            network.trust(self._url)
            network.start(Request(self._url, [("Content-Type", "application/json")], "POST", body))
            while not (responses := network.poll(1.0)):
                pass
        return responses[0]

    def _save(self) -> None:
        # If the folder is busy, the worst that can follow is that a restart posts these again.
        with suppress(FolderBusyError), Writer(self._folder.path) as store:
            store.meta.posted = self._posted
            store.commit()
