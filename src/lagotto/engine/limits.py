"""How much a crawl may do, and why it ended."""

from lagotto.core.settings import Settings
from lagotto.store.meta import Ending
from lagotto.store.totals import Totals


class Limits:
    """A page of the budget is taken before its request is sent, so --max-pages is exact."""

    def __init__(self, settings: Settings, totals: Totals) -> None:
        self.settings, self.totals = settings, totals
        self.taken = 0
        """Pages under way."""

    def has_room(self) -> bool:
        """Whether one more page may be begun now."""
        most = self.settings.max_pages
        return most is None or self.totals.pages + self.taken < most

    def take(self) -> None:
        self.taken += 1

    def give_back(self) -> None:
        """The page was recorded, and is in the totals now, or it came to nothing."""
        self.taken -= 1

    def reached(self, seconds: float) -> Ending | None:
        """The limit that ends the run, `seconds` after it began."""
        settings, totals = self.settings, self.totals
        checks: tuple[tuple[Ending, float | None, float], ...] = (
            ("max_finds", settings.max_finds, totals.finds),
            ("max_pages", settings.max_pages, totals.pages),
            ("max_bytes", settings.max_bytes, totals.bytes),
            ("give_up_after", settings.give_up_after, totals.since_find),
            ("max_time", settings.max_time, seconds),
        )
        for ending, most, now in checks:
            if most is not None and now >= most:
                return ending
        return None
