"""WARC 1.1 records as bytes, one gzip member each, and the way back from them."""

import base64
import hashlib
import io
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from isal import igzip_lib, isal_zlib

from lagotto.core.dates import utc_moment
from lagotto.core.records import Headers, Response
from lagotto.core.settings import TOKEN, VERSION
from lagotto.core.urls import origin_of

CHUNK = 1 << 20
_PIECE = 16384
_GZIP = 31  # zlib's window size for a gzip header and trailer
_GZIP_START = re.compile(b"\x1f\x8b\x08")
_WITH_BODY = ("response", "resource")
_END = b"\r\n\r\n"
_REVISIT = "http://netpreserve.org/warc/1.1/revisit/"
NOT_MODIFIED, _IDENTICAL = _REVISIT + "server-not-modified", _REVISIT + "identical-payload-digest"
SAME_TEXT = "urn:lagotto:revisit/same-text"
"""Our own profile (WARC 1.1, 6.7.4), for other bytes that hold the same watched text."""


def record_id() -> str:
    """A random UUID. The uuid module takes several times as long to make one."""
    h = os.urandom(16).hex()
    return f"<urn:uuid:{h[:8]}-{h[8:12]}-4{h[13:16]}-a{h[17:20]}-{h[20:]}>"


def warc_date(when: float) -> str:
    return _date_of_second(int(when))


@lru_cache(maxsize=8)
def _date_of_second(second: int) -> str:
    return utc_moment(second).isoformat().replace("+00:00", "Z")


def digest_of(chunks: Iterable[bytes]) -> str:
    sha1 = hashlib.sha1(usedforsecurity=False)
    for chunk in chunks:
        sha1.update(chunk)
    return "sha1:" + base64.b32encode(sha1.digest()).decode()


EMPTY_DIGEST = digest_of([])


def _head(fields: dict[str, str], length: int) -> bytes:
    lines = "".join([f"{name}: {value}\r\n" for name, value in fields.items() if value])
    return f"WARC/1.1\r\n{lines}Content-Length: {length}\r\n\r\n".encode()


def _fields(kind: str, url: str, when: float, content_type: str) -> dict[str, str]:
    return {
        "WARC-Type": kind,
        "WARC-Record-ID": record_id(),
        "WARC-Date": warc_date(when),
        "WARC-Target-URI": url.replace(" ", "%20"),
        "Content-Type": content_type,
    }


def packed_record(fields: dict[str, str], block: bytes) -> bytes:
    return isal_zlib.compress(b"".join((_head(fields, len(block)), block, _END)), 1, _GZIP)


def http_head(first_line: str, headers: Headers) -> bytes:
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers])
    return f"{first_line}\r\n{lines}\r\n".encode("latin-1", "replace")


def _response_head(response: Response, length: int) -> bytes:
    """The status line and headers, renamed where they would not agree with the stored bytes."""
    headers, renamed = [], False
    for name, value in response.headers:
        lower = name.lower()
        wrong_length = lower == "content-length" and value != str(length)
        if lower == "transfer-encoding" or wrong_length:
            name, renamed = f"X-Crawler-{name}", True
        headers.append((name, value))
    if renamed and not any(name.lower() == "content-length" for name, _ in headers):
        headers.append(("Content-Length", str(length)))
    # Replay tools know only HTTP/1.x status lines; WARC-Protocol keeps the true version.
    version = response.version if response.version.startswith("HTTP/1.") else "HTTP/1.1"
    return http_head(f"{version} {response.status} {response.reason}", headers)


def body_chunks(response: Response) -> Iterator[bytes]:
    if response.spool is None:
        yield response.body
        return
    with response.spool.open("rb") as file:
        yield from iter(lambda: file.read(CHUNK), b"")


def _length(response: Response) -> int:
    return response.spool.stat().st_size if response.spool else len(response.body)


def payload_digest(response: Response) -> str:
    return digest_of(body_chunks(response))


def response_members(response: Response, digest: str) -> Iterator[bytes]:
    """The response record, piece by piece, then its request. Other schemes get a resource."""
    request = response.request
    length = _length(response)
    is_http = request.url.startswith("http")
    if is_http:
        head = _response_head(response, length)
        kind, content_type = "response", "application/http; msgtype=response"
    else:
        head, kind = b"", "resource"
        content_type = response.header("content-type") or "application/octet-stream"
    fields = _fields(kind, request.url, response.fetched_at, content_type)
    fields["WARC-IP-Address"] = response.address
    fields["WARC-Protocol"] = "h2" if response.version.startswith("HTTP/2") else ""
    fields["WARC-Truncated"] = response.truncated or ("unspecified" if response.skipped else "")
    fields["WARC-Payload-Digest"] = digest
    if response.spool is None:
        yield packed_record(fields, head + response.body)
    else:
        packer = isal_zlib.compressobj(1, isal_zlib.DEFLATED, _GZIP)
        yield packer.compress(_head(fields, len(head) + length) + head)
        yield from map(packer.compress, body_chunks(response))
        yield packer.compress(_END) + packer.flush()
    if is_http:
        yield _request_member(response, fields["WARC-Record-ID"])


def _request_member(response: Response, answer_id: str) -> bytes:
    url = response.request.url
    fields = _fields("request", url, response.fetched_at, "application/http; msgtype=request")
    fields["WARC-Concurrent-To"] = answer_id
    first_line = f"{response.request.method} {url[len(origin_of(url)) :]} HTTP/1.1"
    return packed_record(fields, http_head(first_line, response.sent))


def exchange(response: Response) -> Iterator[bytes]:
    """The records of a response that is kept only in the WARC, such as a redirect."""
    return response_members(response, payload_digest(response))


def revisit(response: Response, digest: str, original: dict[str, str]) -> bytes:
    """The records for a page that has not changed since the record with the fields `original`.

    Replay tools send a revisit's headers with the original's body, and the original's headers if
    it has none. So it has headers only if its own payload, of this `digest`, is the same.
    """
    url = response.request.url
    fields = _fields("revisit", url, response.fetched_at, "")
    fields["WARC-Refers-To"] = original["WARC-Record-ID"]
    fields["WARC-Refers-To-Target-URI"] = original["WARC-Target-URI"]
    fields["WARC-Refers-To-Date"] = original["WARC-Date"]
    fields["WARC-Payload-Digest"] = original["WARC-Payload-Digest"]
    block = b""
    if response.status != 304 and digest == original["WARC-Payload-Digest"]:
        fields["WARC-Profile"], fields["WARC-Truncated"] = _IDENTICAL, "length"
        fields["Content-Type"] = "application/http; msgtype=response"
        block = _response_head(response, _length(response))
    elif original["WARC-Payload-Digest"] == EMPTY_DIGEST:
        return b""  # pywb does not look up an empty original, and would be left with no headers.
    else:
        fields["WARC-Profile"] = NOT_MODIFIED if response.status == 304 else SAME_TEXT
    return packed_record(fields, block) + _request_member(response, fields["WARC-Record-ID"])


def conversion(url: str, when: float, html: bytes) -> bytes:
    """The record for a page as the browser built it."""
    fields = _fields("conversion", url, when, "text/html; charset=utf-8")
    fields["WARC-Block-Digest"] = digest_of([html])
    return packed_record(fields, html)


def warcinfo(filename: str) -> bytes:
    fields = _fields("warcinfo", "", time.time(), "application/warc-fields")
    fields["WARC-Filename"] = filename
    about = f"software: {TOKEN}/{VERSION}\r\nformat: WARC File Format 1.1\r\n"
    return packed_record(fields, about.encode())


class Payload(NamedTuple):
    """A stored body, with its content encoding kept. It is read as `chunks` is iterated."""

    headers: Headers
    length: int
    chunks: Iterator[bytes]


def _read_headers(stream: IO[bytes]) -> tuple[Headers, int]:
    """The headers after a first line, and how many bytes all of that took."""
    headers, used = [], len(stream.readline())
    while (line := stream.readline()).rstrip(b"\r\n"):
        name, _, value = line.decode("latin-1").partition(":")
        headers.append((name, value.strip(" \t\r\n")))
        used += len(line)
    return headers, used + len(line)


class DamagedError(Exception):
    """A stored record is cut short, fails its checksum, or is not the one expected."""


class _Member(io.RawIOBase):
    """One gzip member, inflated as it is read. What follows it may still be being written."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._inflater.eof:
            hungry = self._inflater.needs_input
            try:
                packed = self._file.read(_PIECE) if hungry else b""
                data = self._inflater.decompress(packed, len(buffer))
            except Exception as error:  # isal's error class is not in its type stubs.
                raise DamagedError from error
            if hungry and not packed and not data:
                raise DamagedError
        buffer[: len(data)] = data
        return len(data)

    def end(self) -> int:
        """Pass over what is left, and return where the next member starts."""
        while self.read(_PIECE):
            pass
        return self._file.tell() - len(self._inflater.unused_data)


def _open_record(file: IO[bytes], offset: int) -> tuple[dict[str, str], IO[bytes], _Member]:
    file.seek(max(offset, 0))
    stream = io.BufferedReader(member := _Member(file))
    fields = dict(_read_headers(stream)[0])
    if "WARC-Type" not in fields or not fields.get("Content-Length", "").isdecimal():
        raise DamagedError
    return fields, stream, member


def skim(file: IO[bytes], offset: int) -> tuple[dict[str, str], int]:
    """The fields of the record at `offset`, and where it ends."""
    fields, _, member = _open_record(file, offset)
    return fields, member.end()


def fields_at(file: IO[bytes], offset: int) -> dict[str, str]:
    """The fields of the record at `offset`, whose block is left unread."""
    return _open_record(file, offset)[0]


def survey(file: IO[bytes], length: int) -> Iterator[tuple[dict[str, str], int, int]]:
    """The fields, start and end of each record. A damaged stretch comes as one with no fields."""
    start, length = 0, min(length, file.seek(0, os.SEEK_END))
    while start < length:
        try:
            fields, end = skim(file, start)
        except DamagedError:
            fields, end = {}, _next_record(file, start + 1, length)
        yield fields, start, end
        start = end


def _next_record(file: IO[bytes], start: int, length: int) -> int:
    for at in range(start, length, CHUNK):
        file.seek(at)
        for found in _GZIP_START.finditer(file.read(min(CHUNK + 2, length - at))):
            with suppress(DamagedError):
                skim(file, at + found.start())
                return at + found.start()
    return length


def span(file: IO[bytes], start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    return (file.read(min(CHUNK, end - at)) for at in range(start, end, CHUNK))


def read_payload(file: IO[bytes], offset: int, digest: str = "", rendered: bool = False) -> Payload:
    """The payload of the record at `offset`, valid while `file` is open and left alone."""
    fields, stream, member = _open_record(file, offset)
    other = digest and fields.get("WARC-Payload-Digest", digest) != digest
    if other or fields["WARC-Type"] not in (("conversion",) if rendered else _WITH_BODY):
        raise DamagedError
    length = int(fields["Content-Length"])
    headers = [("Content-Type", fields.get("Content-Type", ""))]
    if fields["WARC-Type"] == "response":
        headers, used = _read_headers(stream)
        length -= used

    def chunks() -> Iterator[bytes]:
        for left in range(length, 0, -CHUNK):
            chunk = stream.read(min(CHUNK, left))
            if left <= CHUNK:
                member.end()  # The checksum comes last, and a reader may not ask for more.
            yield chunk

    return Payload(headers, length, chunks())


def discard_spool(spool: Path | None) -> None:
    if spool is not None:
        spool.unlink(missing_ok=True)
