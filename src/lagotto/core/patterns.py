"""URL patterns: a glob on the whole URL, or a regular expression after `re:`."""

import fnmatch
import re
from collections.abc import Callable

from lagotto.core.errors import UsageError


def compile_regex(expression: str) -> re.Pattern[str]:
    try:
        return re.compile(expression)
    except (re.error, RecursionError, OverflowError) as error:
        raise UsageError(f"{expression!r} is not a valid regular expression: {error}.") from error


def compile_pattern(pattern: str) -> Callable[[str], object]:
    """A test that is true for the URLs that match. A regular expression may match any part."""
    if pattern.startswith("re:"):
        return compile_regex(pattern[3:]).search
    # URLs are compared in their normal form, where everything but ASCII is percent-encoded.
    encoded = re.sub(
        r"[^!-~]", lambda m: "".join(f"%{b:02X}" for b in m[0].encode(errors="replace")), pattern
    )
    return re.compile(fnmatch.translate(encoded)).match
