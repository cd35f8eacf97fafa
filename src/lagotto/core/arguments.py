"""Arguments that many methods of `Crawl` take."""

from collections.abc import Iterable
from typing import TypeAlias

from lagotto.core.errors import UsageError

OneOrMore: TypeAlias = str | Iterable[str] | None


def listed(values: OneOrMore) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def window(limit: int | None, offset: int) -> slice:
    """The part of a list that was asked for. No limit means all of it."""
    for name, value in (("limit", limit), ("offset", offset)):
        if value is not None and not (isinstance(value, int) and 0 <= value < 2**62):
            raise UsageError(f"The {name} must be a whole number from 0 up, not {value!r}.", name)
    return slice(offset, None if limit is None else offset + limit)
