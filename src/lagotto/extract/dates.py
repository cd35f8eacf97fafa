"""Dates as pages and servers state them. One with no zone is in UTC."""

from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_WRITTEN = ("%Y/%m/%d", "%Y.%m.%d", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%Y-%m", "%Y")


def _aware(moment: datetime) -> datetime:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)


def read_date(text: str) -> datetime | None:
    """ISO 8601, an HTTP date, or a form that names the month. 01/02/2024 is not guessed at."""
    if not (text := text.strip()[:64]):
        return None
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, IndexError):
            return _aware(parse(text))
    for form in _WRITTEN:
        with suppress(ValueError):
            return _aware(datetime.strptime(text, form))
    return None
