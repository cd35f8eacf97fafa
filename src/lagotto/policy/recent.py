"""A dictionary of bounded size."""

from itertools import islice
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(dict[K, V]):
    """When it is full, it forgets the quarter of its entries that were `put` longest ago."""

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self._capacity = capacity

    def put(self, key: K, value: V) -> V:
        self.pop(key, None)
        if len(self) >= self._capacity:
            for old in list(islice(self, self._capacity // 4 + 1)):
                del self[old]
        self[key] = value
        return value
