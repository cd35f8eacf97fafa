"""Taking a crawl to other tools."""

import gzip
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal, Unpack, cast, get_args

from lagotto.core.drafts import replacing
from lagotto.core.errors import LagottoError, UsageError, unknown
from lagotto.export import files, tables
from lagotto.store import schema
from lagotto.store.filters import Filters
from lagotto.store.folder import Folder
from lagotto.store.page import Page, selectors_of
from lagotto.store.pages import pages as chosen_pages

Format = Literal["jsonl", "csv", "parquet", "markdown", "files", "wacz", "graphml"]
Output = str | os.PathLike[str] | IO[bytes]
_ROW_WRITERS = {
    "jsonl": tables.write_jsonl,
    "csv": tables.write_csv,
    "parquet": tables.write_parquet,
    "markdown": files.write_markdown,
}
_BY_EXTENSION: dict[str, Format] = {f".{name}": name for name in get_args(Format)}
_BY_EXTENSION[".md"] = "markdown"


def _extension(path: str | os.PathLike[str]) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def _binary(stream: IO[bytes]) -> IO[bytes]:
    """The stream itself, or the one under a text file such as `sys.stdout`."""
    if not isinstance(stream, io.TextIOBase):
        return stream
    if not hasattr(stream, "buffer"):
        raise UsageError("An export needs a path or a binary file, such as BytesIO.", "output")
    stream.flush()
    return cast(IO[bytes], stream.buffer)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """A device or a link is written through. A file is replaced once the new one is whole."""
    if path.is_dir():
        raise UsageError(f"--output: {path} is a folder. Name a file.", "output")
    if path.exists() and (path.is_symlink() or not path.is_file()):
        with path.open("wb") as device:
            yield device
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        yield file


def export(
    folder: Folder,
    /,
    output: Output,
    format: Format | None = None,
    *,
    fields: Mapping[str, str] | None = None,
    **filters: Unpack[Filters],
) -> int:
    """Write the pages to a path or a binary file, and return how many there were.

    Without a `format`, the path's extension decides, or else it is `jsonl`. A path that ends
    in `.gz` is compressed. `files` writes a new folder, and so does `markdown` unless the path
    ends in `.md`.
    """
    named = _extension(output) if isinstance(output, str | os.PathLike) else ""
    format = format or _BY_EXTENSION.get(named, "jsonl")
    if format not in get_args(Format):
        raise unknown("format", format, get_args(Format), "format")
    pages, written = chosen_pages(folder, fields=fields, **filters), 0
    if format in ("files", "markdown"):
        pages = files.with_file(pages) if format == "files" else files.with_text(pages)

    def counted() -> Iterator[Page]:
        nonlocal written
        for page in pages:
            written += 1
            yield page

    names = list(selectors_of(folder.settings().field) | dict(fields or {}))
    if isinstance(output, str | os.PathLike):
        _to_path(folder, counted(), Path(output).expanduser(), format, names)
    elif format == "files":
        raise UsageError("The format files needs a folder. Add --output FOLDER.", "output")
    else:
        _to_stream(folder, counted(), _binary(output), format, names)
    return written


def _to_path(
    folder: Folder, pages: Iterator[Page], path: Path, format: str, fields: list[str]
) -> None:
    home, place = folder.path.resolve(), path.resolve()
    if home in place.parents:
        first = place.relative_to(home).parts[0]
        if first.removesuffix("-wal").removesuffix("-shm") in schema.OWN_NAMES:
            raise UsageError(f"--output: {path} is part of the crawl itself.", "output")
    try:
        if format == "files" or (format == "markdown" and _extension(path) != ".md"):
            if path.exists() and (not path.is_dir() or any(path.iterdir())):
                raise UsageError(f"--output: {path} must be a new or empty folder.", "output")
            path.mkdir(parents=True, exist_ok=True)
            (files.write_files if format == "files" else files.write_markdown_files)(pages, path)
        else:
            with _opened(path) as file, ExitStack() as stack:
                if path.suffix.lower() == ".gz":
                    packed = stack.enter_context(gzip.GzipFile(path.name, "wb", 6, file))
                    file = cast(IO[bytes], packed)
                _to_stream(folder, pages, file, format, fields)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LagottoError(f"Cannot write {path}: {error.strerror or error}.") from error


def _to_stream(
    folder: Folder, pages: Iterator[Page], file: IO[bytes], format: str, fields: list[str]
) -> None:
    if format == "wacz":
        from lagotto.export.wacz import write_wacz

        write_wacz(pages, file, folder)
    elif format == "graphml":
        from lagotto.export.graphml import write_graphml

        write_graphml(pages, file, folder)
    else:
        _ROW_WRITERS[format](pages, file, fields)
