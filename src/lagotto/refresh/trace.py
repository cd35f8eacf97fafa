"""Traces: when each page of a site was added, changed and deleted."""

import io
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lagotto.core import options
from lagotto.core.errors import UsageError
from lagotto.core.options import checked
from lagotto.core.tables import delimiter_of, read_rows
from lagotto.core.textfiles import MAX_TEXT_FILE, decode_text, read_bytes
from lagotto.core.units import parse_duration
from lagotto.extract.compression import GZIP_MAGIC, decode_content
from lagotto.refresh.policies.arrays import DAY, Floats, Ints

COLUMNS = ("path", "event", "unix_time")
EVENTS = ("add", "change", "delete")
MOST_PAGES = 5_000_000
MOST_DAYS = 36_525
MOST_EVENTS = 20_000_000
USUAL_SIZE = 10_000
_MOST_TITLE_ROWS = 20
_LATEST_TIME = 1e11
"""In seconds this is the year 5138, and in milliseconds 1973."""
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'\s])\d{3}(?:\1\d{3})*")


@dataclass(frozen=True)
class Trace:
    """Pages in order of birth and changes in order of time, in days from the first event.

    A path that is deleted and added again is two pages.
    """

    urls: list[str]
    sizes: Floats
    born: Floats
    deleted: Floats
    change_pages: Ints
    change_times: Floats
    days: int


class _Event(NamedTuple):
    time: float
    line: int
    path: str
    kind: str
    size: float


def read_trace(path: str | os.PathLike[str]) -> Trace:
    data, name = read_bytes(Path(path), "trace"), os.fspath(path)
    if data.startswith(GZIP_MAGIC):
        data, problem = decode_content(data, "gzip", MAX_TEXT_FILE)
        if problem:
            raise UsageError(f"The trace {name} cannot be unpacked: {problem}.")
    if "\0" in (text := decode_text(data)):
        raise UsageError(f"The trace {name} is not a text file. Save it as TSV or CSV.")
    return parse_trace(text, name)


def poisson_web(pages: int, days: int, lifetime: str | float, seed: int) -> Trace:
    pages, days = checked("pages", options.whole(1), pages), checked("days", options.whole(1), days)
    seconds = checked("lifetime", parse_duration, lifetime)
    if pages > MOST_PAGES or days > MOST_DAYS:
        raise UsageError(f"A Poisson web has at most {MOST_PAGES:,} pages and {MOST_DAYS:,} days.")
    seed = checked("random_seed", options.whole(0), seed)
    spread = np.random.default_rng(seed).lognormal(size=pages)
    return poisson_trace(spread * DAY / max(seconds, 1e-3), days, seed)


def parse_trace(text: str, name: str) -> Trace:
    """Read a table with the columns path, event, unix_time and, if it has it, size_bytes."""
    events = sorted(_events(text, name))
    if not events:
        raise UsageError(f"The trace {name} has no events.")
    start = events[0].time
    days = int((events[-1].time - start) // DAY) + 1
    if days > MOST_DAYS:
        raise UsageError(
            f"The trace {name} spans more than 100 years, from line {events[0].line} to line "
            f"{events[-1].line}. unix_time must be in seconds."
        )
    added: list[_Event] = []
    alive: dict[str, int] = {}
    deleted: dict[int, float] = {}
    changes: list[tuple[int, float]] = []
    for event in events:
        if (event.kind == "add") == (event.path in alive):
            fault = "exists already" if event.kind == "add" else "has not been added by then"
            raise UsageError(f"{name}, line {event.line}: {event.path[:80]!r} {fault}.")
        if event.kind == "add":
            alive[event.path] = len(added)
            added.append(event)
        elif event.kind == "change":
            changes.append((alive[event.path], event.time))
        else:
            deleted[alive.pop(event.path)] = event.time
    return Trace(
        urls=[e.path if "://" in e.path else f"//trace/{e.path.lstrip('/')}" for e in added],
        sizes=np.array([event.size for event in added]),
        born=(np.array([event.time for event in added]) - start) / DAY,
        deleted=(np.array([deleted.get(page, np.inf) for page in range(len(added))]) - start) / DAY,
        change_pages=np.array([page for page, _ in changes], int),
        change_times=(np.array([time for _, time in changes]) - start) / DAY,
        days=days,
    )


def poisson_trace(rates: Floats, days: int, seed: int = 0) -> Trace:
    """A site whose pages change independently, each at its own rate."""
    if rates.sum() * days > MOST_EVENTS:
        raise UsageError(
            f"This web would have more than {MOST_EVENTS:,} changes. Ask for fewer pages or days."
        )
    random = np.random.default_rng(seed)
    pages = random.permutation(np.repeat(np.arange(len(rates)), random.poisson(rates * days)))
    return Trace(
        urls=[f"//poisson/{page}" for page in range(len(rates))],
        sizes=np.full(len(rates), float(USUAL_SIZE)),
        born=np.zeros(len(rates)),
        deleted=np.full(len(rates), np.inf),
        change_pages=pages,
        change_times=np.sort(random.uniform(0, days, len(pages))),
        days=days,
    )


def _events(text: str, name: str) -> Iterator[_Event]:
    headings = re.findall(r"^.*unix.time.*", text[:10_000], re.IGNORECASE | re.MULTILINE)
    heading = headings[0] if headings else text[:1000]
    rows = read_rows(io.StringIO(text), delimiter_of([heading.strip()]) or "\t", name)
    header: list[str] = []
    for _, cells in islice(rows, _MOST_TITLE_ROWS):
        header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        if len(set(header) & set(COLUMNS)) > 1:
            break
    if missing := [column for column in COLUMNS if column not in header]:
        raise UsageError(
            f"The trace {name} has no column {missing[0]!r}. Its first line must name the columns "
            "path, event and unix_time, and may add size_bytes."
        )
    for line, cells in rows:
        row, place = dict(zip(header, cells, strict=False)), f"{name}, line {line}"
        if empty := [column for column in COLUMNS if not row.get(column)]:
            raise UsageError(f"{place}: {empty[0]} is missing.")
        if (kind := row["event"].lower()) not in EVENTS:
            raise UsageError(f"{place}: the event {kind[:40]!r} is not add, change or delete.")
        if (time := _number(row, "unix_time", place)) >= _LATEST_TIME:
            raise UsageError(f"{place}: unix_time must be in seconds, not in milliseconds.")
        size = _number(row, "size_bytes", place) if row.get("size_bytes") else USUAL_SIZE
        yield _Event(time, line, row["path"], kind, size)


def _number(row: dict[str, str], column: str, place: str) -> float:
    text = row[column]
    try:
        number = float(re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text)
    except ValueError:
        number = math.nan
    if not 0 <= number < 1e18:
        raise UsageError(f"{place}: {column} must be a number, 0 or more, not {text[:40]!r}.")
    return number
