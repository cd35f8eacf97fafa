"""Changing a crawl from outside, whether or not it is running."""

import logging
import os
import re
import time
from typing import Unpack

from lagotto.core.errors import FolderBusyError, LagottoError, UsageError
from lagotto.core.keywords import Adjustments
from lagotto.core.seeds import parse_seed
from lagotto.core.settings import ADJUSTABLE, AIMS
from lagotto.core.urls import host_of
from lagotto.store import inbox
from lagotto.store.folder import Folder
from lagotto.store.lock import is_locked
from lagotto.store.pages import stored_page
from lagotto.store.verdicts import label_of

log = logging.getLogger("lagotto")


def pause(folder: Folder) -> None:
    """Send no more requests until `unpause`. The process stays alive."""
    _require_running(folder)
    send_command(folder, "pause", paused=True)


def unpause(folder: Folder) -> None:
    _require_running(folder)
    send_command(folder, "pause", paused=False)


def stop(folder: Folder) -> None:
    """End the running crawl, if there is one, and wait until it has let go of the folder."""
    if is_locked(folder.path):
        send_command(folder, "stop")
    while is_locked(folder.path) and folder.meta.ended in (None, "stopped"):
        time.sleep(0.05)


def add_seeds(folder: Folder, *seeds: str | os.PathLike[str]) -> None:
    """Queue more start pages. The scope grows to take them in."""
    send_command(folder, "seeds", urls=[parse_seed(seed) for seed in seeds])


def adjust(folder: Folder, /, **settings: Unpack[Adjustments]) -> None:
    """Change aims, limits, scope rules or the delay, without stopping.

    A new aim has the stored pages judged again, and this returns when that is done.
    """
    checked = folder.settings().updated(settings)
    if fixed := sorted(settings.keys() - ADJUSTABLE):
        raise UsageError(
            f"--{fixed[0].replace('_', '-')} cannot change during a run. "
            "Stop the crawl, and give it to resume.",
            fixed[0],
        )
    values = {name: getattr(checked, name) for name in settings}
    if AIMS.isdisjoint(settings):
        send_command(folder, "settings", values=values)
        return
    from lagotto.engine.plan import plan_aims

    plan = plan_aims(folder, values)
    send_command(folder, "aims", values=values, tree=plan.tree)
    for line in plan.advice:
        log.warning("%s", line)


def block(folder: Folder, site: str) -> None:
    """Fetch nothing more from a host, given by its name or by one of its URLs."""
    host = host_of(parse_seed(site if "://" in site else f"https://{site}"))
    pattern = f"re:^[a-z]+://{re.escape(host)}/"
    adjust(folder, deny=list(dict.fromkeys([*folder.settings().deny, pattern])))


def label(folder: Folder, url: str, relevant: bool) -> None:
    """Correct the verdict on a fetched page. The judge learns, and the frontier follows."""
    send_command(folder, "label", url=stored_page(folder, url).url, wanted=bool(relevant))


def unlabel(folder: Folder, *urls: str) -> None:
    """Take back labels. A fresh judge, which never saw them, judges the stored pages again."""
    pages = [stored_page(folder, url) for url in urls]
    if labelled := [page.url for page in pages if label_of(folder, page.fetch.url_id) is not None]:
        from lagotto.engine.plan import plan_aims

        plan_aims(folder, {})
        send_command(folder, "unlabel", urls=labelled)


def _require_running(folder: Folder) -> None:
    if not is_locked(folder.path):
        raise LagottoError(f"{folder.path} is not running. Start it: lagotto resume {folder.path}")


def send_command(folder: Folder, /, name: str, **arguments: object) -> None:
    """Have the running crawl carry out a command, or do so here. Returns when it is done."""
    file = inbox.post(folder.path, name, **arguments)
    while file.exists():
        if is_locked(folder.path):
            time.sleep(0.05)
            continue
        from lagotto.engine.assembly import obey_inbox

        try:
            obey_inbox(folder.path)
        except FolderBusyError:
            continue
        except LagottoError:
            file.unlink(missing_ok=True)
            raise
