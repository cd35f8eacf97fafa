"""Markdown, and the original files, under names that are safe on every system."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import unquote

import orjson

from lagotto.core.urls import host_of, path_of
from lagotto.extract.filenames import type_of_name, usual_extension
from lagotto.extract.markdown import escape
from lagotto.store.page import Page, header_of

_LONGEST_NAME = 100
_DEEPEST = 8
_SCRIPTS = (".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".cfm", ".do", ".action")
_LONGEST_PATH = 259
"""Windows' MAX_PATH, less the closing NUL."""
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)


def safe_name(text: str) -> str:
    """One part of a path that cannot climb, hide, pass for an option or name a device."""
    name = re.sub(r"[^\w.,=+@-]+", "_", unicodedata.normalize("NFC", text)).lstrip(".-").rstrip(".")
    name = name.encode()[:_LONGEST_NAME].decode(errors="ignore").rstrip(".") or "_"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


def _extension(page: Page, name: str) -> str:
    """The name's own extension, unless the content is known to be something else."""
    own = Path(name).suffix if re.fullmatch(r"\.\w{1,8}", Path(name).suffix) else ""
    if page.content_type in ("text/html", "application/xhtml+xml"):
        return own if type_of_name(own) == page.content_type else ".html"
    usual = usual_extension(page.content_type)
    # Such a script sent the file, unless what came is the script's own text.
    if own.lower() in _SCRIPTS and usual not in ("", ".txt", ".bin"):
        return usual
    return own or usual or ".bin"


def name_of(page: Page, query: bool = True) -> tuple[str, str]:
    """The stem and the extension of a page's file: as its server names it, or else its URL."""
    name = page.filename or unquote(path_of(page.url).rpartition("/")[2])
    extension = _extension(page, name)
    stem = name.removesuffix(extension) or "index"
    if query and not page.filename and (parameters := page.url.partition("?")[2]):
        stem += f"@{unquote(parameters)}"
    return stem, extension


def _create(folder: Path, page: Page, extension: str | None) -> IO[bytes]:
    """A new file that mirrors the URL, or carries the URL's id if that is taken or too long."""
    parents = [unquote(part) for part in path_of(page.url)[1:].split("/")[:-1]]
    stem, own = name_of(page)
    stem = safe_name(stem)
    host, ending = safe_name(host_of(page.url) or "local"), extension or own
    folders = [host, *map(safe_name, parents[-_DEEPEST:])]
    tag = f"~{page._stored.fetch.url_id % 2**64:016x}{ending}"
    # A folder must leave room for the shortest name that a file in it may need.
    while folders and _room(folder.joinpath(*folders, f"_{tag}")) < 0:
        folders.pop()
    place = folder.joinpath(*folders)
    with suppress(FileExistsError, NotADirectoryError):
        place.mkdir(parents=True, exist_ok=True)
        if _room(place / f"{stem}{ending}") >= 0:
            return (place / f"{stem}{ending}").open("xb")
    while not place.is_dir():
        place = place.parent
    excess = max(0, -_room(place / f"{stem}{tag}"))
    return (place / f"{stem[: max(0, len(stem) - excess)] or '_'}{tag}").open("xb")


def _room(path: Path) -> int:
    """How many more characters the path could have. Windows counts them in UTF-16."""
    return _LONGEST_PATH - len(os.path.abspath(path).encode("utf-16-le", "replace")) // 2


def with_content(pages: Iterable[Page]) -> Iterator[Page]:
    return (p for p in pages if 200 <= p.status < 300 and not p._stored.fetch.skipped)


def with_file(pages: Iterable[Page]) -> Iterator[Page]:
    return (p for p in with_content(pages) if not p._folder.is_lost(p._stored.fetch))


def with_text(pages: Iterable[Page]) -> Iterator[Page]:
    return (page for page in with_content(pages) if page.text)


def with_main_text(pages: Iterable[Page]) -> Iterator[Page]:
    """A soft 404 or a bot check has none."""
    return (p for p in with_content(pages) if not p._stored.fetch.dud and p._model.content)


def write_files(pages: Iterable[Page], folder: Path) -> None:
    for page in pages:
        with (
            _create(folder, page, None) as file,
            page._folder.payload(page._stored.fetch) as stored,
        ):
            encoded = header_of(stored.headers, "content-encoding")
            file.writelines([page.content] if encoded else stored.chunks)


def _document(page: Page) -> bytes:
    """Front matter, whose JSON values are also YAML, then the text under a heading."""
    about = {"url": page.url, "title": page.title, "fetched_at": page.fetched_at}
    about |= {"relevance": page.relevance, "categories": page.categories, "fields": page.fields}
    lines = [f"{key}: {orjson.dumps(value).decode()}" for key, value in about.items() if value]
    text = page.markdown
    if page.title and not text.startswith("# ") and "\n# " not in text:
        text = f"# {escape(page.title)}\n\n{text}"
    return "\n".join(["---", *lines, "---", "", text, ""]).encode()


def write_markdown(pages: Iterable[Page], file: IO[bytes]) -> None:
    for page in pages:
        file.write(_document(page) + b"\n")


def write_markdown_files(pages: Iterable[Page], folder: Path) -> None:
    for page in pages:
        with _create(folder, page, ".md") as file:
            file.write(_document(page))
