"""A crawl folder from other tools' WARC files."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from lagotto.api.facade import Crawl
from lagotto.core.errors import UsageError
from lagotto.core.keywords import File
from lagotto.core.records import Response
from lagotto.engine.assembly import offline
from lagotto.engine.plan import make_plan
from lagotto.store import writer
from lagotto.store.writer import Writer

log = logging.getLogger("lagotto")
_PATTERNS = ("*.warc", "*.warc.gz", "*.wacz")


def _archives(sources: File | Iterable[File]) -> list[Path]:
    paths: list[Path] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = Path(source).expanduser()
        inside = sorted(file for pattern in _PATTERNS for file in path.rglob(pattern))
        if path.is_dir() and not inside:
            raise UsageError(f"{path} holds no .warc, .warc.gz or .wacz file.")
        paths += inside or [path]
    if not paths:
        raise UsageError("There is nothing to import. Name a WARC file.")
    return paths


def _responses(paths: list[Path], spool: Path) -> Iterator[Response]:
    from lagotto.net.archives import UNREADABLE, responses_in

    for path in paths:
        try:
            yield from responses_in(path, spool)
        except UNREADABLE:
            log.warning("%s is cut short or damaged. What came before that was imported.", path)


def import_warc(warcs: File | Iterable[File], out: File, *, topic: str | None = None) -> Crawl:
    """Make the crawl folder `out` from WARC or WACZ files, or folders of them. Nothing is fetched.

    With a `topic`, the pages are judged as a crawl would judge them.
    """
    from lagotto.export.importer import Importer
    from lagotto.net.archives import check_archive

    paths = _archives(warcs)
    for path in paths:
        check_archive(path)
    settings = make_plan((), {"topic": topic, "strategy": "bfs"}).settings
    writer.create(out, {"settings": settings.stored(), "seeded": True})
    with Writer(out) as store, offline(store) as engine:
        importer = Importer(engine)
        importer.take(_responses(paths, store.spool))
        importer.finish()
    return Crawl(out)
