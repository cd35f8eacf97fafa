"""A crawl's running totals. They are committed with the pages, so reading them costs nothing."""

from dataclasses import dataclass, field

_MOST_RULES = 200


@dataclass(slots=True)
class Totals:
    pages: int = 0
    """Fetched URLs, whatever their status."""
    finds: int = 0
    errors: int = 0
    duplicates: int = 0
    bytes: int = 0
    queued: int = 0
    """URLs in the frontier, those being fetched included."""
    parked: int = 0
    listings: int = 0
    """Sitemaps and feeds that were read."""
    found: int = 0
    """URLs ever queued, which numbers them in order."""
    since_find: int = 0
    promising_outside: int = 0
    """URLs outside the scope that relevant pages link to."""
    seconds: float = 0.0
    refused: dict[str, int] = field(default_factory=dict)
    """How many URLs each rule refused."""

    def count_refusal(self, rule: str, change: int = 1) -> None:
        if rule not in self.refused and (len(self.refused) >= _MOST_RULES or change < 0):
            rule = rule.partition(":")[0]
        if (total := self.refused.get(rule, 0) + change) > 0:
            self.refused[rule] = total
        else:
            self.refused.pop(rule, None)
