"""robots.txt, by RFC 9309."""

import math
import re
from typing import NamedTuple

from lagotto.core.textfiles import decode_text

MAX_SIZE = 512 * 1024
_LINE = re.compile(r"^[ \t]*+([a-z][a-z_-]*+(?: agent)?)(?:[ \t]*+:|[ \t])([^#\n]*)", re.I | re.M)
_FIELDS = {
    **dict.fromkeys(("useragent", "usegagent"), "agent"),
    **dict.fromkeys(("disallow", "dissallow", "dissalow", "disalow", "desallow"), "disallow"),
    **dict.fromkeys(("diasllow", "disallaw"), "disallow"),
    **dict.fromkeys(("sitemap", "sitemaps"), "sitemap"),
    "allow": "allow",
    "crawldelay": "delay",
}
_PRODUCT = re.compile(r"[\w.-]+|\*(?!\S)")
_RESPELL = re.compile(r"%[0-9a-fA-F]{2}|[^!#-&(-;=?-\[\]_a-z~]")
_SAME_ESCAPED = frozenset("-._~0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


class _Rule(NamedTuple):
    length: int
    allows: bool
    start: str
    pieces: tuple[str, ...]
    """The text after each wildcard."""
    anchored: bool
    written: str

    def matches_rest(self, path: str) -> bool:
        """Whether a path that begins with `start` matches. Leftmost search never backtracks."""
        position = len(self.start)
        for piece in self.pieces:
            if (position := path.find(piece, position)) < 0:
                return False
            position += len(piece)
        if not self.anchored:
            return True
        return path.endswith(self.pieces[-1]) if self.pieces else position == len(path)


class Robots:
    """The rules that one robots.txt has for the crawler called `token`."""

    def __init__(self, body: bytes, token: str) -> None:
        self.delay = 0.0
        """The Crawl-delay in seconds, or 0."""
        self.sitemaps: list[str] = []
        """As they are written, so they may be relative."""
        rules = self._parse(_text(body), token.lower())
        self._rules = sorted({_compile(*rule) for rule in rules}, reverse=True)
        self._forbidden_starts = tuple({rule.start for rule in self._rules if not rule.allows})

    def _parse(self, text: str, token: str) -> list[tuple[bool, str]]:
        rules: dict[str, list[tuple[bool, str]]] = {}
        delays: dict[str, float] = {}
        sitemaps: dict[str, None] = {}
        group: set[str] = set()
        # A delay belongs to the agents just above it, but does not end their group.
        latest: set[str] = set()
        previous = ""
        in_rules = False
        for name, value in _LINE.findall(text):
            field, value = _FIELDS.get(re.sub("[ _-]", "", name.lower())), value.strip()
            if field == "agent":
                named = _agents(value) & {token, "*"}
                group = named if in_rules else group | named
                latest = latest | named if previous == "agent" else named
                in_rules = False
                for agent in named:
                    rules.setdefault(agent, [])
            elif field in ("allow", "disallow"):
                in_rules = True
                for agent in group if value else ():
                    rules[agent].append((field == "allow", value))
            elif field == "delay":
                for agent in latest:
                    delays[agent] = max(delays.get(agent, 0), _seconds(value))
            elif field == "sitemap" and value:
                sitemaps[value] = None
            previous = field if field and field != "sitemap" else previous
        agent = token if token in rules else "*"
        self.delay, self.sitemaps = delays.get(agent, 0.0), list(sitemaps)
        return rules.get(agent, [])

    def refusal(self, url: str) -> str:
        """The rule that forbids a normalised URL, or an empty string."""
        if not self._forbidden_starts:
            return ""
        path = _respell(url[url.find("/", url.find("//") + 2) :])
        path = path.replace("*", "%2A").replace("$", "%24")
        if not path.startswith(self._forbidden_starts) or path == "/robots.txt":
            return ""
        for rule in self._rules:
            if path.startswith(rule.start) and rule.matches_rest(path):
                return "" if rule.allows else f"Disallow: {rule.written}"
        return ""


def _text(body: bytes) -> str:
    text = decode_text(body[:MAX_SIZE]).removeprefix("ï»¿")
    # Half a rule could forbid or allow more than the whole one.
    return text.rpartition("\n")[0] if len(body) > MAX_SIZE else text


def _agents(value: str) -> set[str]:
    """The product tokens on a User-agent line: `Name/1.2` is `name`."""
    products = (_PRODUCT.match(part.strip()) for part in value.lower().split(","))
    return {product[0] for product in products if product}


def _seconds(value: str) -> float:
    number = re.match(r"\d*[.,]?\d+", value, re.A)
    seconds = float(number[0].replace(",", ".")) if number else 0.0
    return seconds if math.isfinite(seconds) else 0.0


def _compile(allows: bool, written: str) -> _Rule:
    pattern = re.sub(r"^https?://[^/]*(?=/)", "", written)
    pattern = _respell(pattern if pattern.startswith(("/", "*")) else f"/{pattern}")
    start, *pieces = re.split(r"\*+", pattern.removesuffix("$").replace("$", "%24"))
    return _Rule(len(pattern), allows, start, tuple(pieces), pattern.endswith("$"), written)


def _respell(path: str) -> str:
    """One spelling for all that mean the same: `%62` is `b`, but `%2F` is not `/`."""
    return _RESPELL.sub(_spelling, path)


def _spelling(found: re.Match[str]) -> str:
    text = found[0]
    if len(text) == 1:
        return "".join(f"%{byte:02X}" for byte in text.encode(errors="replace"))
    character = chr(int(text[1:], 16))
    return character if character in _SAME_ESCAPED else text.upper()
