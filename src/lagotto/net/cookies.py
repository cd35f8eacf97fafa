"""Cookies by RFC 6265, in memory only, at a cost that does not grow with the number of hosts.

http.cookiejar looks through every domain for each request. With 10,000 sites that was measured at
60 ms a request, against 0.005 ms here.
"""

import math
import re
import time
from collections import OrderedDict
from typing import NamedTuple

from lagotto.core.dates import http_time
from lagotto.core.urls import domain_of, host_of, hostname_of, path_of

MAX_COOKIE_BYTES = 4096
MAX_DOMAIN_COOKIES = 180
MAX_JAR_BYTES = 16_000_000
_OVERHEAD_BYTES = 400
_CONTROL = re.compile(r"[\0-\x08\x0a-\x1f\x7f]")


class Cookie(NamedTuple):
    name: str
    value: str
    domain: str
    path: str = "/"
    subdomains: bool = False
    secure: bool = False
    expires: float = math.inf

    def matches(self, hostname: str, path: str, secure: bool) -> bool:
        if self.secure and not secure:
            return False
        below = self.subdomains and hostname.endswith("." + self.domain)
        inside = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        return inside and (below or hostname == self.domain)


def _expiry(attributes: dict[str, str]) -> float:
    age = attributes.get("max-age", "")
    if re.fullmatch(r"-?[0-9]{1,18}", age):
        return time.time() + int(age)
    expires = http_time(attributes.get("expires", ""))
    return math.inf if expires is None else expires


def parse_cookie(line: str, url: str) -> Cookie | None:
    """The cookie that a Set-Cookie header from `url` sets, unless it has no right to."""
    pair, *parts = line.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not (equals and name) or len(pair) > MAX_COOKIE_BYTES or _CONTROL.search(pair):
        return None
    attributes = {k.strip().lower(): v.strip() for k, _, v in (p.partition("=") for p in parts)}
    hostname = hostname_of(host_of(url))
    domain = attributes.get("domain", "").lstrip(".").lower()
    if domain and domain != hostname:
        # The registrable domain is the widest that a host may name: never a public suffix.
        within_site = f".{domain}".endswith("." + domain_of(hostname))
        if not (within_site and hostname.endswith("." + domain)):
            return None
    path = attributes.get("path", "")[:1024]
    if not path.startswith("/"):
        path = path_of(url).rpartition("/")[0] or "/"
    secure = "secure" in attributes
    return Cookie(name, value, domain or hostname, path, bool(domain), secure, _expiry(attributes))


def _weight(cookie: Cookie) -> int:
    return len(cookie.name) + len(cookie.value) + len(cookie.path) + _OVERHEAD_BYTES


class CookieJar:
    """Cookies by registrable domain. When it is full, the sites used longest ago lose theirs."""

    def __init__(self) -> None:
        self._sites: OrderedDict[str, dict[tuple[str, str, str], Cookie]] = OrderedDict()
        self._kept: set[str] = set()
        self._bytes = 0

    def spare(self, host: str) -> None:
        """The user is signed in to this site, so its cookies never make room for others."""
        self._kept.add(domain_of(host))

    def add(self, cookie: Cookie) -> None:
        site = self._sites.setdefault(domain_of(cookie.domain), {})
        key = (cookie.name, cookie.domain, cookie.path)
        if key in site:
            self._bytes -= _weight(site[key])
        site[key] = cookie
        self._bytes += _weight(cookie)
        if cookie.expires <= time.time():
            self._bytes -= _weight(site.pop(key))
        if len(site) > MAX_DOMAIN_COOKIES:
            self._bytes -= _weight(site.pop(next(iter(site))))
        if not site:
            del self._sites[domain_of(cookie.domain)]
        if self._bytes > MAX_JAR_BYTES:
            self._make_room()

    def cookies_for(self, url: str, host: str) -> list[Cookie]:
        """The cookies to send, those with the longest paths first."""
        if not self._sites:
            return []
        domain = domain_of(host)
        if not (site := self._sites.get(domain)):
            return []
        self._sites.move_to_end(domain)
        place, now = (hostname_of(host), path_of(url), url.startswith("https:")), time.time()
        found = [c for c in site.values() if c.expires > now and c.matches(*place)]
        return sorted(found, key=lambda cookie: -len(cookie.path))

    def _make_room(self) -> None:
        if oldest := next((domain for domain in self._sites if domain not in self._kept), None):
            self._bytes -= sum(map(_weight, self._sites.pop(oldest).values()))
