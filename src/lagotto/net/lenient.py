"""HTTP/1.1 read by hand, for servers whose faults browsers forgive and libcurl does not.

libcurl still makes the connection, so the checked address, the proxy and TLS are the same.
http.client was tried: it loses every header after a line with no colon, and refuses over 100.
"""

import base64
import io
import selectors
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote_to_bytes

import pycurl

from lagotto.core.records import Response
from lagotto.core.urls import host_of, origin_of
from lagotto.net.bodies import declared_length
from lagotto.net.curl import connect_to, header_line
from lagotto.net.failures import HEADERS_TOO_LARGE, OVERDUE
from lagotto.net.transfer import Transfer, parse_head

MAX_HEAD = 300_000
_CHUNK = 65536


class _Wire(io.RawIOBase):
    """A connection of libcurl's as a blocking stream, which keeps to the transfer's deadline."""

    def __init__(self, handle: pycurl.Curl, transfer: Transfer) -> None:
        self._handle, self._transfer = handle, transfer

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._when_ready(selectors.EVENT_READ, self._handle.recv_into, buffer)

    def send(self, data: bytes) -> None:
        while data:
            data = data[self._when_ready(selectors.EVENT_WRITE, self._handle.send, data) :]

    def _when_ready(self, event: int, move: Callable[[Any], int], data: Any) -> int:
        while (now := time.monotonic()) < self._transfer.deadline or self._transfer.extend(now):
            try:
                return move(data)
            except BlockingIOError:
                with selectors.DefaultSelector() as selector:
                    selector.register(self._handle.getinfo(pycurl.ACTIVESOCKET), event)
                    selector.select(self._transfer.deadline - time.monotonic())
        raise pycurl.error(OVERDUE, "")


def _message(transfer: Transfer, relay: str) -> bytes:
    method, target = transfer.request.method, transfer.url
    headers = [("Host", transfer.host), *transfer.headers, ("Connection", "close")]
    if not relay:
        target = target.removeprefix(origin_of(target))
    elif account := unquote_to_bytes(host_of(relay).rpartition("@")[0]):
        headers.append(("Proxy-Authorization", f"Basic {base64.b64encode(account).decode()}"))
    if transfer.payload:
        headers.append(("Content-Length", str(len(transfer.payload))))
    lines = [header_line(name, value) for name, value in headers if value]
    return b"\r\n".join([f"{method} {target} HTTP/1.1".encode(), *lines, b"", transfer.payload])


def _read_head(stream: io.BufferedReader, transfer: Transfer) -> Response:
    """Read up to the body, leaving out what is not a header and any length that is in doubt."""
    head, room = Response(transfer.request), MAX_HEAD
    lines: list[bytes] = []
    while not head.status:
        line = stream.readline(room)
        if (room := room - len(line)) <= 0:
            raise pycurl.error(HEADERS_TOO_LARGE, "")
        if not line:
            raise pycurl.error(pycurl.E_PARTIAL_FILE, "")
        if not lines and line.strip() and not line.startswith(b"HTTP/"):
            raise pycurl.error(pycurl.E_UNSUPPORTED_PROTOCOL, "")
        if not line.strip():
            parse_head(lines, head)
        elif line.startswith(b"HTTP/") or b":" in line or line[0] in b" \t":
            lines.append(line.replace(b"\0", b" "))
    lengths = {value for name, value in head.headers if name.lower() == "content-length"}
    if len(lengths) > 1 or declared_length(head) is None:
        lines = [line for line in lines if not line.lower().startswith(b"content-length")]
        head.headers = [pair for pair in head.headers if pair[0].lower() != "content-length"]
    transfer.lines += [*lines, b"\r\n"]
    return head


def _exactly(stream: io.BufferedReader, size: int) -> Iterator[bytes]:
    while size > 0:
        if not (chunk := stream.read1(min(size, _CHUNK))):
            raise pycurl.error(pycurl.E_PARTIAL_FILE, "")
        size -= len(chunk)
        yield chunk


def _read_body(stream: io.BufferedReader, head: Response) -> Iterator[bytes]:
    if head.request.method == "HEAD" or head.status in (204, 304):
        return
    if "chunked" in head.header("transfer-encoding").lower():
        while size := int(stream.readline(1024).partition(b";")[0], 16):
            yield from _exactly(stream, size)
            stream.readline(1024)
    elif (length := declared_length(head)) is not None:
        yield from _exactly(stream, length)
    else:
        yield from iter(lambda: stream.read1(_CHUNK), b"")


def perform(
    transfer: Transfer, address: str, options: dict[int, object], proxy: str
) -> tuple[int, str]:
    """Run a transfer to its end, blocking. The result is a code and a message, as libcurl's."""
    transfer.begin(time.monotonic())
    response, handle = transfer.response, pycurl.Curl()
    # Proxies relay plain HTTP, and most will not tunnel it.
    relay = proxy if proxy.startswith("http") and transfer.url.startswith("http:") else ""
    own = {
        pycurl.URL: (relay or transfer.url).encode(),
        pycurl.PROXY: b"" if relay else proxy.encode(),
        pycurl.CONNECT_ONLY: 1,
        pycurl.HTTPPROXYTUNNEL: 1,
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.CONNECT_TO: connect_to(address),
    }
    try:
        for option, value in (options | own).items():
            handle.setopt(option, value)
        handle.perform()
        wire = _Wire(handle, transfer)
        wire.send(_message(transfer, relay))
        stream: io.BufferedReader = io.BufferedReader(wire)
        head = _read_head(stream, transfer)
        response.latency = time.monotonic() - transfer.started
        for chunk in _read_body(stream, head):
            if transfer.write(chunk):
                break
    except pycurl.error as error:
        return int(error.args[0]), str(error.args[-1])
    except (OSError, ValueError):
        return pycurl.E_PARTIAL_FILE, ""
    finally:
        response.elapsed = time.monotonic() - transfer.started
        handle.close()
    return 0, ""
