"""The cookies.txt format of Netscape, curl, wget and browser extensions.

http.cookiejar's reader was tried. It refuses a file with spaces for tabs, a header row or no
opening comment, and its errors quote the line, which holds a secret.
"""

import math
import re
import time

from lagotto.core.errors import UsageError
from lagotto.core.textfiles import read_text
from lagotto.core.urls import host_of, hostname_of, normalise
from lagotto.net.cookies import Cookie

FIELDS = "domain, subdomains (TRUE or FALSE), path, secure (TRUE or FALSE), expiry, name and value"
# Editors and terminals turn tabs into spaces, so any gap separates the fields.
_LINE = re.compile(
    r"(\S+)\s+(TRUE|FALSE)\s+(/[^\t]*?)\s+(TRUE|FALSE)\s+(?:(-?[0-9]++\.?[0-9]*(?:E\+?[0-9]+)?)\s|\t)"
    r"\s*([^\0- \x7f;=]+)(?:\s+([^\0-\x1f\x7f;]*))?",
    re.IGNORECASE,
)
_HEADER_ROW = re.compile(r"(domain|host)\b.*\bname\b", re.IGNORECASE)
_LONGEST_LINE = 16_000


def _parse_line(line: str) -> Cookie | None:
    found = _LINE.fullmatch(line) if len(line) < _LONGEST_LINE else None
    if not found or not (url := normalise(f"http://{_bracketed(found[1].lstrip('.'))}/")):
        return None
    domain, subdomains, path, secure, expiry, name, value = found.groups(default="")
    return Cookie(
        name.encode().decode("latin-1"),
        value.encode().decode("latin-1"),
        hostname_of(host_of(url)),
        path,
        subdomains=subdomains.upper() == "TRUE" or domain.startswith("."),
        secure=secure.upper() == "TRUE",
        expires=float(expiry) if expiry and float(expiry) > 0 else math.inf,
    )


def _unquoted(line: str) -> str:
    """A line without the quotes that a spreadsheet puts around every field."""
    if not (line.startswith('"') and line.endswith('"')):
        return line
    return line[1:-1].replace('"\t"', "\t").replace('""', '"').strip()


def _bracketed(domain: str) -> str:
    return f"[{domain}]" if domain.count(":") > 1 and not domain.startswith("[") else domain


def parse_cookie_file(text: str, name: str) -> list[Cookie]:
    """An error names the line but never quotes it, since it holds a secret."""
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        raise UsageError(
            f"The cookie file {name} is JSON. Export it in the Netscape format (cookies.txt).",
            "cookies",
        )
    cookies = []
    for number, written in enumerate(text.split("\n"), 1):
        line = _unquoted(written.strip()).removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if cookie := _parse_line(line):
            cookies.append(cookie)
        elif cookies or not _HEADER_ROW.match(line):
            raise UsageError(
                f"The cookie file {name}, line {number}: expected {FIELDS}, separated by tabs.",
                "cookies",
            )
    if not cookies:
        raise UsageError(f"The cookie file {name} holds no cookies. Export it again.", "cookies")
    if max(cookie.expires for cookie in cookies) < time.time():
        raise UsageError(f"The cookies in {name} have all expired. Export them again.", "cookies")
    return cookies


def read_cookie_file(path: str) -> list[Cookie]:
    return parse_cookie_file(read_text(path, "cookie file"), path)
