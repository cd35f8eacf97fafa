"""libcurl's multi socket interface: many transfers on one thread, at a constant cost each."""

import contextlib
import selectors
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass

import pycurl

from lagotto.core.records import Headers
from lagotto.net.failures import OVERDUE
from lagotto.net.transfer import Transfer

SWEEP_SECONDS = 0.1
_EVENTS = {
    pycurl.POLL_IN: selectors.EVENT_READ,
    pycurl.POLL_OUT: selectors.EVENT_WRITE,
    pycurl.POLL_INOUT: selectors.EVENT_READ | selectors.EVENT_WRITE,
}


@dataclass(slots=True)
class Handle:
    """An easy handle that remembers the options that seldom change, to spare setting them."""

    curl: pycurl.Curl
    headers: Headers | None = None
    address: str = ""
    reusable: bool = True


class Multi:
    """Runs transfers, and calls `done` with each one and libcurl's code and message."""

    def __init__(
        self,
        options: dict[int, object],
        connections: int,
        done: Callable[[Transfer, int, str], None],
    ) -> None:
        self._options, self._done = options, done
        self._idle: list[Handle] = []
        self._active: dict[pycurl.Curl, tuple[Handle, Transfer]] = {}
        self._next_sweep = 0.0
        self._selector = selectors.DefaultSelector()
        self._bell, self._ringer = socket.socketpair()
        self._bell.setblocking(False)
        self._ringer.setblocking(False)
        self._selector.register(self._bell, selectors.EVENT_READ)
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)
        self._multi.setopt(pycurl.M_MAXCONNECTS, connections)

    def add(self, transfer: Transfer, address: str) -> None:
        """Start a transfer. With an `address`, the connection goes there whatever DNS says."""
        handle = self._idle.pop() if self._idle else self._new_handle()
        transfer.begin(time.monotonic())
        try:
            self._configure(handle, transfer, address)
        except (pycurl.error, ValueError) as error:
            handle.curl.close()
            self._done(transfer, pycurl.E_URL_MALFORMAT, str(error))
            return
        self._active[handle.curl] = handle, transfer
        self._multi.add_handle(handle.curl)

    def run(self, timeout: float) -> bool:
        """Wait at most `timeout` seconds for anything to happen. True if `wake` was called."""
        multi, woken = self._multi, False
        if multi.timeout() == 0:
            multi.socket_action(pycurl.SOCKET_TIMEOUT, 0)
        # A fast server answers within that one call. Its response must not wait for another event.
        if self._collect():
            timeout = 0
        elif self._active:
            timeout = min(timeout, SWEEP_SECONDS)
            due_ms = multi.timeout()
            if due_ms >= 0:
                timeout = min(timeout, due_ms / 1000)
        for key, events in self._selector.select(timeout):
            if key.fileobj is self._bell:
                woken = bool(self._bell.recv(4096))
            else:
                # The selectors module and libcurl both use 1 for reading and 2 for writing.
                multi.socket_action(key.fd, events)
        self._collect()
        if (now := time.monotonic()) >= self._next_sweep:
            self._sweep(now)
        return woken

    def wake(self) -> None:
        with contextlib.suppress(OSError):
            self._ringer.send(b"\0")

    def close(self) -> None:
        for handle, transfer in self._active.values():
            self._multi.remove_handle(handle.curl)
            self._idle.append(handle)
            transfer.discard()
        for handle in self._idle:
            handle.curl.close()
        self._active, self._idle = {}, []
        for resource in (self._multi, self._selector, self._bell, self._ringer):
            resource.close()

    def _new_handle(self) -> Handle:
        curl = pycurl.Curl()
        for option, value in self._options.items():
            curl.setopt(option, value)
        return Handle(curl)

    @staticmethod
    def _configure(handle: Handle, transfer: Transfer, address: str) -> None:
        setopt = handle.curl.setopt
        setopt(pycurl.URL, transfer.url)
        setopt(pycurl.HEADERFUNCTION, transfer.lines.append)
        setopt(pycurl.WRITEFUNCTION, transfer.write)
        if handle.headers != transfer.headers:
            handle.headers = transfer.headers
            setopt(pycurl.HTTPHEADER, [header_line(*header) for header in transfer.headers])
        if handle.address != address:
            handle.address = address
            setopt(pycurl.CONNECT_TO, connect_to(address))
        for option, value in transfer.options().items():
            handle.reusable = False
            setopt(option, value)

    def _watch(self, event: int, descriptor: int, multi: object, data: object) -> None:
        if event == pycurl.POLL_REMOVE:
            with contextlib.suppress(KeyError):
                self._selector.unregister(descriptor)
            return
        try:
            self._selector.register(descriptor, _EVENTS[event])
        except KeyError:
            self._selector.modify(descriptor, _EVENTS[event])

    def _collect(self) -> bool:
        _, succeeded, failed = self._multi.info_read()
        for curl in succeeded:
            self._release(curl, 0, "")
        for curl, code, message in failed:
            self._release(curl, code, message)
        return bool(succeeded or failed)

    def _sweep(self, now: float) -> None:
        """End overdue transfers. libcurl's own limit could not be extended for a large file."""
        self._next_sweep = now + SWEEP_SECONDS
        for curl, (_, transfer) in list(self._active.items()):
            if transfer.deadline <= now and not transfer.extend(now):
                self._release(curl, OVERDUE, "")

    def _release(self, curl: pycurl.Curl, code: int, message: str) -> None:
        handle, transfer = self._active.pop(curl)
        response = transfer.response
        response.elapsed = time.monotonic() - transfer.started
        response.latency = curl.getinfo(pycurl.STARTTRANSFER_TIME) or response.elapsed
        if code and not curl.getinfo(pycurl.RESPONSE_CODE):
            # Any headers are a proxy's answer to CONNECT, and say nothing about the page.
            transfer.lines.clear()
        self._multi.remove_handle(curl)
        if handle.reusable:
            # The callback would keep the transfer, and so the body, alive.
            curl.setopt(pycurl.WRITEFUNCTION, len)
            self._idle.append(handle)
        else:
            curl.close()
        self._done(transfer, code, message)


def connect_to(address: str) -> list[str]:
    """The rule that sends any host to `address`, on its own port. With no address, no rule."""
    return [f"::[{address}]:" if ":" in address else f"::{address}:"]


def header_line(name: str, value: str) -> bytes:
    line = f"{name}: {value}" if value else f"{name};"
    if "\r" in line or "\n" in line:
        raise ValueError(f"the header {name!r} has a line break")
    return line.encode("latin-1")
