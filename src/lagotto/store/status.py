"""How a crawl is doing."""

from dataclasses import dataclass, field
from typing import Literal

from lagotto.core.errors import unknown
from lagotto.store.folder import Folder
from lagotto.store.gaps import Gap, gaps
from lagotto.store.lock import is_locked

_LATEST = 8
_HOST_ORDERS = ("pages", "finds", "errors")


@dataclass(frozen=True)
class Find:
    url: str
    title: str
    relevance: float


@dataclass(frozen=True)
class Failure:
    url: str
    error: str


@dataclass(frozen=True)
class QueuedLink:
    url: str
    score: float
    reasons: list[str]


@dataclass(frozen=True)
class HostStatus:
    host: str
    pages: int
    finds: int
    errors: int


@dataclass(frozen=True)
class Sample:
    """The totals at one moment. `at` is Unix time."""

    at: float
    pages: int
    finds: int
    errors: int
    bytes: int
    queued: int


@dataclass(frozen=True)
class Status:
    state: Literal["running", "paused", "ended", "interrupted"]
    """`interrupted` also covers a run that was killed."""
    ended: str | None
    """Why the last run ended: exhausted, focus, seeds, stopped, interrupted, or a limit's name."""
    strategy: str
    focused: bool
    """Whether the crawl has anything to find."""
    pages: int
    max_pages: int | None
    finds: int
    harvest_rate: float
    errors: int
    duplicates: int
    bytes: int
    queued: int
    parked: int
    seconds: float
    pages_per_second: float
    """Now, while it runs; otherwise over the whole crawl."""
    refused: dict[str, int]
    """How many URLs each rule refused, traps included."""
    promising_outside: int
    """URLs outside the scope that relevant pages link to."""
    learned: list[str]
    latest_finds: list[Find]
    latest_errors: list[Failure]
    next: list[QueuedLink]
    """The top of the frontier, as it was when the models were last saved."""
    partial_import: str | None = None
    """If an import has not finished, a message that says so and how to finish it."""
    waiting: dict[str, str] = field(default_factory=dict)
    """While it runs: the hosts that it waits for, or `the network`, each with the reason."""
    left: list[Gap] = field(default_factory=list)
    """Once a run is over: what it has left unfetched. Empty if the crawl is complete."""


def status(folder: Folder) -> Status:
    """The crawl's totals and latest news. Its cost is bounded, whatever the crawl's size."""
    running = is_locked(folder.path)
    tally, settings = folder.tally(), folder.settings()
    live, ended = folder.meta.live, folder.meta.ended
    state: Literal["running", "paused", "ended", "interrupted"]
    if running:
        state = "paused" if live.get("paused") and not ended else "running"
    else:
        state = "interrupted" if ended in (None, "interrupted") else "ended"
    latest = f"ORDER BY fetches.seq DESC LIMIT {_LATEST}"
    finds = folder.select("relevant", tail=latest)
    failures = folder.select("error != ''", tail=latest)
    overall = tally.pages / tally.seconds if tally.seconds else 0.0
    return Status(
        state=state,
        ended=ended,
        strategy=settings.strategy_name,
        focused=settings.focused,
        pages=tally.pages,
        max_pages=settings.max_pages,
        finds=tally.finds,
        harvest_rate=tally.finds / tally.pages if tally.pages else 0.0,
        errors=tally.errors,
        duplicates=tally.duplicates,
        bytes=tally.bytes,
        queued=tally.queued,
        parked=tally.parked,
        seconds=tally.seconds,
        pages_per_second=live.get("rate", 0.0) if running and not ended else overall,
        refused=dict(sorted(tally.refused.items(), key=lambda rule: -rule[1])),
        promising_outside=tally.promising_outside,
        learned=folder.meta.learned,
        latest_finds=[Find(p.url, p.fetch.title, p.fetch.relevance or 0.0) for p in finds],
        latest_errors=[Failure(p.url, p.fetch.error) for p in failures],
        next=[QueuedLink(*link) for link in folder.meta.next],
        partial_import=folder.partial_import(),
        waiting=live.get("waiting", {}) if running and not ended else {},
        left=[] if running and not ended else gaps(folder, tally, settings),
    )


def hosts(
    folder: Folder, *, order: str = "pages", limit: int = 50, offset: int = 0
) -> list[HostStatus]:
    """The hosts that were fetched from, with the most pages, finds or errors first."""
    if order not in _HOST_ORDERS:
        raise unknown("order", order, _HOST_ORDERS)
    query = f"""SELECT name, pages, finds, errors FROM hosts WHERE pages > 0
                ORDER BY {order} DESC, name LIMIT ? OFFSET ?"""
    return [HostStatus(*row) for row in folder.db.execute(query, (limit, offset))]


def history(folder: Folder, *, points: int = 200) -> list[Sample]:
    """The totals over time, at no more than `points` evenly spread moments."""
    last = folder.value("SELECT max(rowid) FROM progress") or 0
    step = max(1, -(-last // max(1, points)))
    query = "SELECT * FROM progress WHERE rowid = ?"
    rows = (folder.db.execute(query, (n,)).fetchone() for n in range(last, 0, -step))
    return [Sample(*row) for row in rows if row][::-1]


def host_names(folder: Folder) -> list[str]:
    return [name for (name,) in folder.db.execute("SELECT name FROM hosts")]
