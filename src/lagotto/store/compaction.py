"""Writing WARC files anew without some of their records."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, NamedTuple

from lagotto.core.errors import FolderError
from lagotto.core.urls import host_of
from lagotto.store.records import CHUNK, DamagedError, skim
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


def compact(
    store: Writer,
    doomed: Doomed,
    replacing: Callable[[int], None] = lambda number: None,
    dry_run: bool = False,
) -> dict[int, int]:
    """Replace each file that holds doomed records, in a commit of its own.

    `replacing` is called with the file's number before that commit. Returns the bytes by file.
    """
    freed = {}
    files = store.db.execute("SELECT number, length FROM warcs ORDER BY number").fetchall()
    if not dry_run:
        store.warc.next_file()
    for number, length in files:
        with (path := warc_path(store.path, number)).open("rb") as file:
            try:
                exchanges = list(_exchanges(file, number, length, doomed))
            except DamagedError as error:
                raise FolderError(f"{path} is damaged near byte {file.tell():,}.") from error
            freed[number] = sum(end - start for start, end, goes in exchanges if goes)
            if dry_run or not freed[number]:
                continue
            replacing(number)
            _move(store, file, number, [exchange for exchange in exchanges if not exchange.doomed])
        store.db.execute("DELETE FROM warcs WHERE number = ?", (number,))
        store.commit()
        with suppress(PermissionError):  # A reader has it open. The next writer removes it.
            path.unlink()
    return freed


def _move(store: Writer, file: IO[bytes], number: int, exchanges: list[_Exchange]) -> None:
    seqs = dict(store.db.execute('SELECT "offset", seq FROM fetches WHERE warc = ?', (number,)))
    update = """UPDATE fetches SET warc = ?1, rendered = rendered - "offset" + ?2, "offset" = ?2
                WHERE seq = ?3"""
    for start, end, _ in exchanges:
        file.seek(start)
        place = store.warc.append(
            file.read(min(CHUNK, end - at)) for at in range(start, end, CHUNK)
        )
        if start in seqs:
            store.db.execute(update, (*place, seqs[start]))


def _exchanges(file: IO[bytes], number: int, length: int, doomed: Doomed) -> Iterator[_Exchange]:
    start, current = 0, None
    while start < length:
        fields, end = skim(file, start)
        if current and fields["WARC-Type"] in ("request", "conversion"):
            current = current._replace(end=end)
        elif fields["WARC-Type"] != "warcinfo":
            if current:
                yield current
            current = _Exchange(start, end, doomed.takes(number, start, fields))
        start = end
    if current:
        yield current
