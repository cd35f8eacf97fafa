"""Name lookups that never block the crawl, with a bounded cache."""

import socket
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from lagotto.net.threads import Threads
from lagotto.policy.recent import Recent

Resolver = Callable[[str], list[str]]
CACHED_NAMES = 20_000
KEEP_SECONDS = 300.0
KEEP_FAILURE_SECONDS = 1.0
MAX_ADDRESSES = 4


class Answer(NamedTuple):
    addresses: list[str]
    error: str = ""
    transient: bool = False


def system_resolver(hostname: str) -> list[str]:
    # Bytes go to the system as they are, where text would pass Python's outdated IDNA codec.
    found = socket.getaddrinfo(hostname.encode(), None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


def _alternate_families(addresses: list[str]) -> list[str]:
    """IPv4 and IPv6 in turns, so that a broken route for one of them costs a single try."""
    four = [address for address in addresses if ":" not in address]
    six = [address for address in addresses if ":" in address]
    return sorted(four + six, key=lambda a: (six if ":" in a else four).index(a))


class Names:
    """Looks each name up once, however many requests wait for it."""

    def __init__(self, resolver: Resolver, threads: Threads) -> None:
        self._resolver, self._threads = resolver, threads
        self._cache: Recent[str, tuple[float, Answer]] = Recent(CACHED_NAMES)
        self._waiting: dict[str, list[Callable[[Answer], None]]] = {}

    def resolve(self, hostname: str, then: Callable[[Answer], None]) -> None:
        """Call `then` at once if the answer is known, and otherwise when it is delivered."""
        cached = self._cache.get(hostname)
        if cached and cached[0] > time.monotonic():
            then(cached[1])
        elif hostname in self._waiting:
            self._waiting[hostname].append(then)
        else:
            self._waiting[hostname] = [then]
            self._threads.submit(partial(self._ask, hostname), partial(self._keep, hostname))

    def demote(self, hostname: str, address: str) -> None:
        """Try an address that did not answer last from now on."""
        if cached := self._cache.get(hostname):
            cached[1].addresses.sort(key=address.__eq__)

    def _ask(self, hostname: str) -> Answer:
        unknown = Answer([], f"the host name {hostname} was not found; check its spelling")
        try:
            addresses = list(dict.fromkeys(self._resolver(hostname)))
        except Exception as error:
            if isinstance(error, socket.gaierror) and error.errno != socket.EAI_AGAIN:
                return unknown
            return Answer([], f"DNS gave no answer for {hostname}; check the network", True)
        return Answer(_alternate_families(addresses)[:MAX_ADDRESSES]) if addresses else unknown

    def _keep(self, hostname: str, answer: Answer) -> None:
        seconds = KEEP_SECONDS if answer.addresses else KEEP_FAILURE_SECONDS
        self._cache.put(hostname, (time.monotonic() + seconds, answer))
        for then in self._waiting.pop(hostname):
            then(answer)
