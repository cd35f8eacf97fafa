"""The cap on requests at a time to one IP address, and on sockets in all."""

from collections import deque
from collections.abc import Callable

from lagotto.net.transfer import Transfer


class Turns:
    """Starts each transfer once its address has room, first come first served."""

    def __init__(self, per_address: int, in_all: int, start: Callable[[Transfer], None]) -> None:
        self._per_address, self._free, self._start = per_address, in_all, start
        self._busy: dict[str, int] = {}
        self._waiting: dict[str, deque[Transfer]] = {}
        self._lacking_sockets: deque[Transfer] = deque()
        self.stalled = 0

    def enter(self, transfer: Transfer) -> None:
        """A transfer with no address, to a name behind a proxy, only needs a socket."""
        if address := transfer.response.address:
            busy = self._busy.get(address, 0)
            if busy >= self._per_address:
                self._waiting.setdefault(address, deque()).append(transfer)
                self.stalled += 1
                return
            self._busy[address] = busy + 1
        self._admit(transfer)

    def leave(self, address: str) -> None:
        if self._lacking_sockets:
            self._start(self._lacking_sockets.popleft())
        else:
            self._free += 1
        if waiting := self._waiting.get(address):
            transfer = waiting.popleft()
            if not waiting:
                del self._waiting[address]
            self.stalled -= 1
            self._admit(transfer)
        elif address and (busy := self._busy.pop(address) - 1):
            self._busy[address] = busy

    def _admit(self, transfer: Transfer) -> None:
        if self._free:
            self._free -= 1
            self._start(transfer)
        else:
            self._lacking_sockets.append(transfer)
