"""Other tools' WARC files, read as the responses that they hold."""

import dataclasses
import errno
import gzip
import logging
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator, Sequence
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
from lagotto.core.units import count_of
from lagotto.core.urls import normalise
from lagotto.net.revisits import Revisit, Revisits

log = logging.getLogger("lagotto")
UNREADABLE = (
    ArchiveLoadFailed, OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile,
    AttributeError,  # How warcio fails on a record that is cut off inside its headers.
)  # fmt: skip
_IN_MEMORY = 32_000_000
_OF_THE_BODY = ("content-encoding", "content-length", "content-type")
_SCHEMES = ("http:", "https:", "ftp:")


def status_of(record: Any) -> int:
    """The status of a response or a resource, and 0 for any other record."""
    return _status(record) if record.rec_type in ("response", "resource") else 0


def _status(record: Any) -> int:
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


def _time(record: Any, field: str) -> float | None:
    when = read_date(record.rec_headers.get_header(field, ""))
    return when.timestamp() if when else None


def _response(record: Any, url: str, status: int, spool: Path) -> Response:
    headers, stream = contents_of(record)
    header = record.rec_headers.get_header
    response = Response(Request(url), status, headers=headers, body=stream.read(_IN_MEMORY))
    response.size, response.fetched_at = len(response.body), _time(record, "WARC-Date") or 0.0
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


def _revisit(record: Any, url: str) -> Revisit:
    header, http = record.rec_headers.get_header, record.http_headers
    return Revisit(
        url=url,
        at=_time(record, "WARC-Date") or 0.0,
        id=header("WARC-Record-ID", ""),
        digest=header("WARC-Payload-Digest", ""),
        status=_status(record) if http else 0,
        reason=http.statusline.partition(" ")[2] if http else "",
        headers=contents_of(record)[0] if http else [],
        not_modified=header("WARC-Profile", "").endswith("server-not-modified"),
        refers_to=header("WARC-Refers-To", ""),
        target=normalise(header("WARC-Refers-To-Target-URI", "").strip("<>")) or url,
        target_at=_time(record, "WARC-Refers-To-Date"),
    )


def _repeated(original: Response, revisit: Revisit) -> Response:
    """What the revisit saw: its own headers, but for those that describe the original's body."""
    response = dataclasses.replace(original, request=Request(revisit.url), fetched_at=revisit.at)
    if revisit.status >= 200 and revisit.status != 304:
        response.status, response.reason = revisit.status, revisit.reason
        response.headers = [(k, v) for k, v in revisit.headers if k.lower() not in _OF_THE_BODY]
        response.headers += [(k, v) for k, v in original.headers if k.lower() in _OF_THE_BODY]
    if original.spool:
        with tempfile.NamedTemporaryFile(dir=original.spool.parent, delete=False) as file:
            response.spool = Path(file.name)
        shutil.copyfile(original.spool, response.spool)
    return response


def _captures(
    paths: Sequence[Path], spool: Path, damaged: set[Path]
) -> Iterator[tuple[Any, Response | Revisit]]:
    """Each record that matters, with what it holds. A damaged file gives what it can."""
    for path in paths:
        try:
            for file in _warcs(path):
                for record in ArchiveIterator(_Strict(file), arc2warc=True):
                    url = normalise(record.rec_headers.get_header("WARC-Target-URI", "")) or ""
                    if not url.startswith(_SCHEMES):
                        continue
                    if record.rec_type == "revisit":
                        yield record, _revisit(record, url)
                    elif (status := status_of(record)) >= 200:
                        yield record, _response(record, url, status, spool)
        except UNREADABLE as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG):  # The spool's fault.
                raise
            if path not in damaged:
                log.warning("%s is cut short or damaged. What came before that was imported.", path)
            damaged.add(path)


def responses_in(paths: Sequence[Path], spool: Path) -> Iterator[Response]:
    """The responses, then the revisits with their originals' bodies. The order never varies."""
    damaged: set[Path] = set()
    with closing(Revisits()) as revisits:
        for number, (record, held) in enumerate(_captures(paths, spool, damaged)):
            if isinstance(held, Revisit):
                revisits.add(held)
                continue
            header = record.rec_headers.get_header
            names = header("WARC-Record-ID", ""), header("WARC-Payload-Digest", "")
            if held.status != 304:
                revisits.add_response(
                    number, held.request.url, held.fetched_at, *names, held.status
                )
            yield held
        if not revisits.count:
            return
        if unmatched := revisits.match():
            log.warning(
                "Left out: %s whose original is in none of these files. Import them together "
                "with the earlier archive.",
                count_of(unmatched, "revisit record"),
            )
        again = _captures(paths, spool, damaged) if revisits.bring_news() else ()
        for number, (_, held) in enumerate(again):
            if isinstance(held, Response):
                yield from (_repeated(held, revisit) for revisit in revisits.of(number))
                if held.spool:
                    held.spool.unlink()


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
