"""Which bodies are downloaded, how much of them, and where they are kept meanwhile."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lagotto.core import plugins
from lagotto.core.records import Request, Response
from lagotto.core.settings import Settings
from lagotto.core.units import format_size
from lagotto.extract.compression import GZIP_MAGIC
from lagotto.extract.filenames import served_name
from lagotto.extract.readers import holds_listing
from lagotto.extract.sniffing import is_office, is_vague, named_type, starts_like_office
from lagotto.policy.targets import Targets, guess_type, is_media

SPOOL_FROM = 4_000_000
_HTML = ("text/html", "application/xhtml+xml")
_READABLE = ("text/", "application/pdf", "application/x-pdf", "application/json")
_MEDIA = ("image/", "audio/", "video/", "font/", "application/vnd.openxml")


class Plan(NamedTuple):
    """What to do with a body, decided from its headers and its first bytes."""

    limit: int = 0
    file: bool = False
    """A target file, which may go to disk and outlast the time limit for a page."""
    skipped: str = ""


def declared_length(response: Response) -> int | None:
    length = response.header("content-length")
    return int(length) if length.isdecimal() and len(length) < 20 else None


class BodyRules:
    """Applies `Request.want` and the size limits."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._targets = Targets(settings)
        self._page = Plan(settings.max_page_size)
        self._file = Plan(settings.max_file_size, file=True)

    def plan(self, response: Response, start: bytes) -> Plan:
        request = response.request
        if request.want == "headers":
            return Plan(skipped="only the headers were asked for")
        kind = response.header("content-type").partition(";")[0].strip().lower()
        if kind in _HTML or request.want == "anything" or not 200 <= response.status < 300:
            return self._page
        filename = served_name(response.headers)
        kind = named_type(kind, filename)
        if request.want == "target" or self._targets.is_target(request.url, kind, filename):
            return self._file_plan(declared_length(response))
        if self._is_document(kind, start, request.url):
            return self._document_plan(declared_length(response))
        if self._readable(request, kind, start, response.header("content-encoding")):
            return self._page
        return Plan(skipped=f"{kind} is neither a page nor a target")

    def size_refusal(self, size: int) -> str:
        """Why a target file of this size is left out, or an empty string."""
        least, most = self._settings.min_file_size, self._settings.max_file_size
        if size > most:
            return f"larger than --max-file-size {format_size(most)}"
        if least and size < least:
            return f"smaller than --min-file-size {format_size(least)}"
        return ""

    def _file_plan(self, length: int | None) -> Plan:
        if length is not None and (refusal := self.size_refusal(length)):
            return Plan(skipped=refusal)
        return (
            Plan(skipped="listed only (--list-files)") if self._settings.list_files else self._file
        )

    def _is_document(self, kind: str, start: bytes, url: str) -> bool:
        # An archive or an installer may start as an office file does, but is named otherwise.
        is_unnamed = is_vague(kind) and (not is_media(url) or is_office(guess_type(url)))
        is_document = is_office(kind) or (is_unnamed and starts_like_office(start))
        return is_document and self._targets.reads_documents

    def _document_plan(self, length: int | None) -> Plan:
        """The start of an office file is of no use, since its directory is at its end."""
        most = self._settings.max_page_size
        if length is not None and length > most:
            return Plan(skipped=f"larger than --max-page-size {format_size(most)}")
        return self._page

    @staticmethod
    def _readable(request: Request, kind: str, start: bytes, encoding: str) -> bool:
        if not kind or kind.startswith(_READABLE) or kind in plugins.declared("readers"):
            return True
        if kind.startswith(_MEDIA):
            return False
        # Servers call whatever they do not know an octet stream, so the first bytes decide.
        if start.startswith(GZIP_MAGIC) and not encoding:
            return "sitemap" in request.url.lower() or holds_listing(start)
        text_or_pdf = start.startswith(b"%PDF") or b"\0" not in start[:512]
        return bool(encoding) or text_or_pdf or kind.endswith("xml")


class Body:
    """Bytes as they arrive. With a folder to spool to, a large body moves to a file in it."""

    __slots__ = ("_chunks", "_file", "_folder", "_path", "size")

    def __init__(self, folder: Path | None = None, begun: Response | None = None) -> None:
        self._folder = folder
        self._chunks = [begun.body] if begun else []
        self._path = begun.spool if begun else None
        self._file: BinaryIO | None = self._path.open("ab") if self._path else None
        self.size = begun.size if begun else 0

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self._file:
            self._file.write(chunk)
            return
        self._chunks.append(chunk)
        if self._folder and self.size > SPOOL_FROM:
            self._folder.mkdir(parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(".part", dir=self._folder)
            self._path, self._file = Path(name), os.fdopen(descriptor, "wb")
            self._file.writelines(self._chunks)
            self._chunks = []

    def hand_to(self, response: Response) -> None:
        if self._file:
            self._file.close()
        response.body, response.spool, response.size = b"".join(self._chunks), self._path, self.size

    def discard(self) -> None:
        self._chunks, self.size = [], 0
        if self._file and self._path:
            with contextlib.suppress(OSError):
                self._file.close()
            self._path.unlink(missing_ok=True)
        self._file = self._path = None
