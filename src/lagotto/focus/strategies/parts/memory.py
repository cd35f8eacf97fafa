"""What strategies remember of the pages behind them, and when they look at the frontier again."""

from collections import OrderedDict
from typing import TypeVar

from lagotto.core.protocols import Stale

Page = TypeVar("Page")


class Recent(OrderedDict[int, Page]):
    """The latest pages by id. Only `learn` stores them: reward seldom reaches past a resume."""

    LIMIT = 20_000

    def __setitem__(self, key: int, value: Page) -> None:
        super().__setitem__(key, value)
        if len(self) > self.LIMIT:
            self.popitem(last=False)


class Rescoring:
    """Spends a fixed effort per fetch on scoring queued links again."""

    LINKS_PER_FETCH = 30

    def __init__(self) -> None:
        self._allowance = 0

    def stale(self, in_memory: int) -> Stale:
        self._allowance += self.LINKS_PER_FETCH
        if self._allowance < in_memory:
            return Stale()
        self._allowance = 0
        return Stale(everything=True)
