"""Writing WARC files anew without some of their records."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, NamedTuple

from lagotto.core.urls import host_of
from lagotto.store.aside import set_aside
from lagotto.store.records import span, survey
from lagotto.store.schema import warc_path
from lagotto.store.writer import Writer


@dataclass(frozen=True)
class Doomed:
    hosts: set[str]
    places: set[tuple[int, int]]
    """The file and offset of each version's response."""
    versions: set[tuple[str, str, str]]
    """Their URL, date and digest, by which revisit records refer to them."""

    def takes(self, number: int, start: int, fields: dict[str, str]) -> bool:
        url = fields.get("WARC-Target-URI", "")
        original = url, fields.get("WARC-Refers-To-Date", ""), fields.get("WARC-Payload-Digest", "")
        return (
            (number, start) in self.places
            or original in self.versions
            or (bool(url) and host_of(url) in self.hosts)
        )


class _Exchange(NamedTuple):
    """A record with its request and its rendered page, which stay or go together."""

    start: int
    end: int
    doomed: bool
    damaged: bool = False


def compact(
    store: Writer,
    doomed: Doomed,
    replacing: Callable[[int], None] = lambda number: None,
    dry_run: bool = False,
) -> dict[int, int]:
    """Replace each file that holds doomed records, in a commit of its own.

    `replacing` is called with each file's number, before any such commit. Returns the bytes by
    file. What is damaged in a file that is replaced is set aside.
    """
    freed = {}
    files = store.db.execute("SELECT number, length FROM warcs ORDER BY number").fetchall()
    if not dry_run:
        store.warc.next_file()
    for number, length in files:
        if not (path := warc_path(store.path, number)).is_file():
            if not dry_run:
                replacing(number)
            continue
        with path.open("rb") as file:
            exchanges = list(_exchanges(file, number, length, doomed))
            freed[number] = sum(e.end - e.start for e in exchanges if e.doomed)
            if dry_run:
                continue
            replacing(number)
            if not freed[number]:
                continue
            for start, end, _, damaged in exchanges:
                if damaged:
                    set_aside(store.path, path, "that are damaged", start, end)
            _move(store, file, number, [e for e in exchanges if not (e.doomed or e.damaged)])
        store.db.execute("DELETE FROM warcs WHERE number = ?", (number,))
        store.meta.pruned_warcs = [*store.meta.pruned_warcs, (number, path.stat().st_size)]
        store.commit()
        with suppress(PermissionError):  # A reader has it open. The next writer removes it.
            path.unlink()
    return freed


def _move(store: Writer, file: IO[bytes], number: int, exchanges: list[_Exchange]) -> None:
    seqs = dict(store.db.execute('SELECT "offset", seq FROM fetches WHERE warc = ?', (number,)))
    update = """UPDATE fetches SET warc = ?1, rendered = rendered - "offset" + ?2, "offset" = ?2
                WHERE seq = ?3"""
    for start, end, *_ in exchanges:
        place = store.warc.append(span(file, start, end))
        if start in seqs:
            store.db.execute(update, (*place, seqs[start]))


def _exchanges(file: IO[bytes], number: int, length: int, doomed: Doomed) -> Iterator[_Exchange]:
    current = None
    for fields, start, end in survey(file, length):
        kind = fields.get("WARC-Type")
        if current and kind in ("request", "conversion"):
            current = current._replace(end=end)
        elif kind != "warcinfo":
            if current:
                yield current
            current = _Exchange(start, end, doomed.takes(number, start, fields), not fields)
    if current:
        yield current
