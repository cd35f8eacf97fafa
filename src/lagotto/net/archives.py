"""Other tools' WARC files, read as the responses that they hold."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from lagotto.core.errors import UsageError
from lagotto.core.records import Headers, Request, Response
from lagotto.core.secrets import MASK
from lagotto.core.urls import normalise
from lagotto.extract.dates import read_date

UNREADABLE = (ArchiveLoadFailed, OSError, EOFError, ValueError, zlib.error)
_IN_MEMORY = 32_000_000
_SCHEMES = ("http:", "https:", "ftp:")


def status_of(record: Any) -> int:
    """The status of a response or a resource, and 0 for any other record."""
    if record.rec_type not in ("response", "resource"):
        return 0
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(code) if code.isdecimal() and len(code) == 3 else 0


def contents_of(record: Any) -> tuple[Headers, IO[bytes]]:
    """A record's headers, and its body with any chunking undone."""
    if not record.http_headers:
        return [("Content-Type", record.content_type or "")], record.raw_stream
    chunked = "chunked" in record.http_headers.get_header("Transfer-Encoding", "").lower()
    headers = [
        (name, MASK if name.lower() == "set-cookie" else value.encode().decode("latin-1"))
        for name, value in record.http_headers.headers
        if name.lower() != "transfer-encoding"
    ]
    return headers, ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream


def _open(path: Path) -> IO[bytes]:
    """Unpacked as one stream, which also reads a file that was compressed as a whole."""
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")


def check_archive(path: Path) -> None:
    try:
        with _open(path) as file:
            if not file.read(64).lstrip().startswith((b"WARC/", b"filedesc://")):
                raise UsageError(f"{path} is not a WARC file.")
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is not a WARC file"
        raise UsageError(f"Cannot read {path}: {cause}.") from error


def _response(record: Any, url: str, status: int, spool: Path) -> Response:
    headers, stream = contents_of(record)
    header = record.rec_headers.get_header
    when = read_date(header("WARC-Date", ""))
    response = Response(Request(url), status, headers=headers, body=stream.read(_IN_MEMORY))
    response.size, response.fetched_at = len(response.body), when.timestamp() if when else 0.0
    response.address = header("WARC-IP-Address", "")
    if record.http_headers:
        response.reason = record.http_headers.statusline.partition(" ")[2]
    if more := stream.read(1):
        with tempfile.NamedTemporaryFile(dir=spool, delete=False) as file:
            file.write(response.body + more)
            shutil.copyfileobj(stream, file)
            response.body, response.spool, response.size = b"", Path(file.name), file.tell()
    record.raw_stream.read()
    if header("WARC-Truncated") or record.raw_stream.tell() < (record.length or 0):
        response.truncated = "unspecified"
    return response


def responses_in(path: Path, spool: Path) -> Iterator[Response]:
    """A damaged file gives what it can, then raises one of `UNREADABLE`."""
    with _open(path) as file:
        for record in ArchiveIterator(_Strict(file), arc2warc=True):
            url = normalise(record.rec_headers.get_header("WARC-Target-URI", "")) or ""
            if url.startswith(_SCHEMES) and (status := status_of(record)) >= 200:
                yield _response(record, url, status, spool)


class _Strict:
    """warcio takes a gzip file that ends early for one that simply ends."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        try:
            return cast(gzip.GzipFile, self._file).read1(size)
        except EOFError as error:
            raise ValueError("the file ends inside a record") from error

    def tell(self) -> int:
        return self._file.tell()
