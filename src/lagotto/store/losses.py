"""Finding the pages whose stored copy is damaged or missing, so that a refresh can fetch them."""

from contextlib import suppress
from itertools import islice

from lagotto.store.folder import Folder, StoredPage
from lagotto.store.schema import INDEX, LOSSES
from lagotto.store.warc import short_files
from lagotto.store.writer import Writer

_STORED = "fetches.warc IS NOT NULL AND fetches.status BETWEEN 200 AND 299"
_SCRUB_PAGES = 2000
_SCRUB_BYTES = 100_000_000


def lost_pages(store: Writer) -> list[int]:
    """The ids of those in short files, those that readers have met, and any that a scrub finds."""
    suspects = [*_reported(store), *_scrub(store)]
    for number in short_files(store.path, store.warc_lengths()):
        suspects += store.pages(f"{_STORED} AND fetches.warc = ?", [number])
    lost = {page.fetch.url_id: page.fetch.seq for page in suspects if store.is_lost(page.fetch)}
    with suppress(OSError):
        report = store.path / INDEX / LOSSES
        report.unlink(missing_ok=True)
        if lost:
            report.write_text("".join(f"{seq}\n" for seq in lost.values()), "ascii")
    return list(lost)


def _reported(folder: Folder) -> list[StoredPage]:
    try:
        words = (folder.path / INDEX / LOSSES).read_bytes().split()
    except OSError:
        return []
    seqs = {int(word) for word in words if word.isdigit() and len(word) < 18}
    listed = f"{_STORED} AND fetches.seq IN (SELECT value FROM json_each(?))"
    return folder.select(listed, [str(list(seqs))])


def _scrub(store: Writer) -> list[StoredPage]:
    """The next pages in turn, so that damage which nobody reads is found too."""
    pages, size = [], 0
    for page in islice(store.pages(_STORED, after=store.meta.scrubbed), _SCRUB_PAGES):
        pages.append(page)
        if (size := size + page.fetch.size) > _SCRUB_BYTES:
            break
    more = len(pages) == _SCRUB_PAGES or size > _SCRUB_BYTES
    store.meta.scrubbed = (pages[-1].fetch.seq or 0) if more else 0
    return pages
