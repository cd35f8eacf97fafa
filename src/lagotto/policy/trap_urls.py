"""Traps that the URL alone gives away."""

import re
from collections import Counter

MAX_FOLDERS = 32
MAX_PATH = 2_048
MOST_REPEATS = 3
_NESTED_ESCAPES = re.compile(r"%252525|(?:amp(?:;|%3B)){4}", re.I)
_LOGOUT = re.compile(
    r"(?:[/=?&_.-]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:log|sign)[_-]?(?:out|off)|abmelden|deconnexion|cerrar[_-]?sesion|end[_-]?session)"
    r"(?:\.\w+)?(?:[/?&=;]|$)"
)


def growth(url: str) -> str:
    """Why the URL looks like the result of a link that lengthens it on every page, if it does."""
    path, _, query = url.partition("?")
    if len(path) > MAX_PATH:
        return f"growing path: it is longer than {MAX_PATH:,} characters"
    if path.count("/") > 6 and (reason := _repeats(path.split("/")[3:])):
        return f"growing path: {reason}"
    if query:
        pairs = [pair for pair in query.split("&") if not pair.endswith("=")]
        if len(pairs) - len(set(pairs)) >= MOST_REPEATS:
            return "growing query: it repeats its parameters"
        if _NESTED_ESCAPES.search(query) or query.count("?") > MOST_REPEATS:
            return "growing query: it wraps a URL in itself again and again"
    return ""


def _repeats(segments: list[str]) -> str:
    if len(segments) > MAX_FOLDERS:
        return f"it has more than {MAX_FOLDERS} folders"
    # Dates and numbered shards repeat by chance.
    names = [segment for segment in segments if not segment.isdigit()]
    if len(names) - len(set(names)) <= MOST_REPEATS:
        return ""
    return "the same folders come up again and again" if max(Counter(names).values()) > 2 else ""


def is_logout(url: str) -> bool:
    return bool(_LOGOUT.search(url, url.find("/", 8)))
