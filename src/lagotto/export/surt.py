"""The key by which replay tools sort and look up a URL: its Wayback form of SURT.

pywb gets its keys from the `surt` package, which is under the AGPL and asks DNS about some hosts.
So the tests compare with it, and the product does without it.
"""

import re
import string
from urllib.parse import quote, unquote_to_bytes

from lagotto.core.urls import host_of, hostname_of, origin_of

_UNESCAPED = string.punctuation.replace("#", "").replace("%", "")
_WWW = re.compile(r"^www\d*\.")
_PATH_SESSIONS = [
    re.compile(rf"(.*/)\({token}\)/([^?]+\.aspx.*)")
    for token in (r"(?:[a-z]\([a-z\d]{24}\))+", r"[a-z\d]{24}")
]
_QUERY_SESSIONS = [
    re.compile(rf"(.*){parameter}(?:&(.*))?")
    for parameter in (
        *(rf"{name}=[a-z\d]{{32}}" for name in ("jsessionid", "phpsessid", "sid")),
        r"aspsessionid[a-z]{8}=[a-z]{24}",
        r"cfid=[^&]+&cftoken=[^&]+",
    )
]


def surt(url: str) -> str:
    """The key of a normalised URL: `http://www.a.org/B/?y&x` gives `org,a)/b?x&y`."""
    scheme, host = url.partition(":")[0], host_of(url)
    rest = url[len(origin_of(url)) :] if url.startswith(f"{scheme}://") else url[len(scheme) + 1 :]
    path, _, query = map(_respelled, rest.partition("?"))
    path = _without(_PATH_SESSIONS, _resolved(path) if host else path)
    key = (_host_key(host) if host else f"{scheme}:") + (path.removesuffix("/") or path)
    parameters = _without(_QUERY_SESSIONS, query).split("&")
    query = "&".join(sorted(parameters, key=lambda parameter: parameter.split("=", 1)))
    return f"{key}?{query}" if query else key


def _host_key(host: str) -> str:
    name = hostname_of(host)
    labels = _WWW.sub("", name.replace("..", ".").strip(".[]")).split(".")
    return ",".join(reversed(labels)) + host[len(name) :].removesuffix(":0") + ")"


def _respelled(text: str) -> str:
    """In lower case, with all layers of escapes undone and only the necessary ones made again."""
    raw = text.encode()
    while raw != (plainer := unquote_to_bytes(raw)):
        raw = plainer
    return quote(raw, _UNESCAPED).lower()


def _resolved(path: str) -> str:
    """Without the dot segments that escapes hid, and without doubled slashes."""
    segments: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == ".." and segments:
            segments.pop()
        elif segment != ".":
            segments.append(segment)
    return "/" + "/".join(filter(None, segments))


def _without(sessions: list[re.Pattern[str]], text: str) -> str:
    for session in sessions:
        if found := session.fullmatch(text):
            text = "".join(found.groups(""))
    return text
