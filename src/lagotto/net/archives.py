"""Other tools' WARC files, read as the responses that they hold."""

import gzip
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, cast

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from lagotto.core.dates import read_date
from lagotto.core.errors import UsageError
from lagotto.core.records import Headers, Request, Response
from lagotto.core.secrets import MASK
from lagotto.core.urls import normalise

UNREADABLE = (
    ArchiveLoadFailed, OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile,
    AttributeError,  # How warcio fails on a record that is cut off inside its headers.
)  # fmt: skip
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


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    """As one stream, which also reads a file that was compressed as a whole."""
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return cast(IO[bytes], gzip.open(file)) if packed else file


def _warcs(path: Path) -> Generator[IO[bytes], None, None]:
    """The file itself, or the WARC files in a WACZ."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
        file.seek(0)
        if not zipped:
            yield _unpacked(file)
            return
        with zipfile.ZipFile(file) as package:
            for entry in package.infolist():
                if entry.filename.endswith((".warc", ".warc.gz")):
                    try:
                        member = package.open(entry)
                    except (RuntimeError, NotImplementedError) as error:  # Encrypted, for one.
                        raise zipfile.BadZipFile(error) from error
                    with member:
                        yield _unpacked(member)


def check_archive(path: Path) -> None:
    try:
        with closing(_warcs(path)) as files:
            head = next((file.read(64) for file in files), b"")
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or "it is not a WARC file"
        raise UsageError(f"Cannot read {path}: {cause}.") from error
    if not head.lstrip().startswith((b"WARC/", b"filedesc://")):
        raise UsageError(f"{path} is not a WARC file.")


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
    for file in _warcs(path):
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
