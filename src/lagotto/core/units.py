"""Sizes and durations as people write them."""

import math
import re

from lagotto.core.errors import UsageError

_PART = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*")
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_SECONDS = {
    name: seconds
    for seconds, names in {
        0.001: ("ms",),
        1: ("", "s", "sec", "secs", "second", "seconds"),
        60: ("m", "min", "mins", "minute", "minutes"),
        3600: ("h", "hr", "hour", "hours"),
        86400: ("d", "day", "days"),
        604800: ("w", "week", "weeks"),
    }.items()
    for name in names
}


def _amount(value: object, units: dict[str, float] | dict[str, int], example: str) -> float:
    total = math.nan
    if isinstance(value, int | float) and not isinstance(value, bool):
        total = value
    elif isinstance(value, str) and len(value) < 100 and not _PART.sub("", value.lower()):
        parts = _PART.findall(value.lower())
        if len(parts) == 1 or (parts and all(unit for _, unit in parts)):
            total = sum(float(number) * units.get(unit, math.nan) for number, unit in parts)
    if not 0 <= total < 2**62:
        raise UsageError(f"{value!r} is not {example}.")
    return total


def parse_size(value: object) -> int:
    """Bytes. KB, MB and GB are powers of 1000; KiB, MiB and GiB of 1024."""
    return int(_amount(value, _BYTES, "a size, such as 500KB or 2GB"))


def parse_duration(value: object) -> float:
    """Seconds, from a number or a text such as 90s, 10m or 1h30m."""
    return float(_amount(value, _SECONDS, "a duration, such as 0.5, 30s, 10m or 1h30m"))


def format_size(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.1f} s"


def count_of(number: int, noun: str) -> str:
    """Such as `1 page` or `1,200 pages`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
