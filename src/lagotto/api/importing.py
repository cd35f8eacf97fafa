"""A crawl folder from other tools' WARC files."""

import os
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from lagotto.api.facade import Crawl
from lagotto.core.errors import UsageError
from lagotto.core.keywords import File
from lagotto.engine.assembly import offline
from lagotto.engine.plan import make_plan
from lagotto.store import writer
from lagotto.store.folder import Folder
from lagotto.store.schema import DATABASE
from lagotto.store.writer import Writer

_PATTERNS = ("*.warc", "*.warc.gz", "*.wacz")


def _archives(sources: File | Iterable[File], out: Path) -> list[Path]:
    paths: list[Path] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        path = Path(source).expanduser()
        inside = sorted(file for pattern in _PATTERNS for file in path.rglob(pattern))
        if path.resolve() in out.resolve().parents:  # What a first run wrote is no input.
            inside = [file for file in inside if out.resolve() not in file.resolve().parents]
        if path.is_dir() and not inside:
            raise UsageError(f"{path} holds no .warc, .warc.gz or .wacz file.")
        paths += inside or [path]
    if not paths:
        raise UsageError("There is nothing to import. Name a WARC file.")
    return paths


def _goes_on(out: Path, files: list[tuple[str, int]], topic: str | None) -> bool:
    """Whether `out` holds the first part of this very import, even if its files have moved."""
    if not (out / DATABASE).is_file():
        return False
    with closing(Folder(out)) as folder:
        if not (begun := folder.meta.importing):
            return False
        before, now = ([(Path(n).name, size) for n, size in fs] for fs in (begun["files"], files))
        return before == now and topic in (None, folder.settings().topic)


def import_warc(warcs: File | Iterable[File], out: File, *, topic: str | None = None) -> Crawl:
    """Make the crawl folder `out` from WARC or WACZ files, or folders of them. Nothing is fetched.

    With a `topic`, the pages are judged as a crawl would judge them. An import that was
    interrupted goes on when it is run again.
    """
    from lagotto.export.importer import Importer
    from lagotto.net.archives import check_archive, responses_in

    folder = Path(out).expanduser()
    paths = _archives(warcs, folder)
    for path in paths:
        check_archive(path)
    settings = make_plan((), {"topic": topic, "strategy": "bfs"}).settings
    files = [(str(path.absolute()), path.stat().st_size) for path in paths]
    if not _goes_on(folder, files, settings.topic):
        begun = {"files": files, "done": 0}
        writer.create(out, {"settings": settings.stored(), "seeded": True, "importing": begun})
    with Writer(out) as store, offline(store) as engine:
        Importer(engine).take(responses_in(paths, store.spool))
    return Crawl(out)
