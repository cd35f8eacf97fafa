"""What a response tells a crawler beside its content: robots tags, Link and Refresh headers."""

import dataclasses
import re
from functools import lru_cache

from lagotto.core.records import Document, Link, Role
from lagotto.core.urls import header_reference
from lagotto.extract.links import Resolver, refresh_target

HEADERS = frozenset({"x-robots-tag", "link", "refresh"})
_VALUED_RULES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_NOT_LINKS = frozenset(
    {"dns-prefetch", "preconnect", "pingback", "webmention", "profile", "edituri", "wlwmanifest"}
    | {"hub", "shortlink", "openid.server", "openid.delegate", "https://api.w.org/"}
)
_PAGE_RELATIONS = frozenset(
    {"alternate", "appendix", "author", "canonical", "chapter", "contents", "copyright", "first"}
    | {"glossary", "help", "home", "index", "last", "license", "next", "parent", "prev", "previous"}
    | {"search", "section", "start", "subsection", "toc", "top", "up"}
)
_LINK_VALUE = re.compile(r'<([^<>]*+)>((?:[^,"<]++|"[^"]*+")*+)')
_PARAMETER = re.compile(r';\s*(\w+)\s*=\s*(?:"([^"]*)"|([^;\s]*))')


@lru_cache(maxsize=256)
def role_of_relation(relation: str, media_type: str) -> Role | None:
    """The role of a `<link>` or a Link header. None if it names nothing worth recording."""
    words, media_type = set(relation.split()), media_type.lower()
    if words & _NOT_LINKS:
        return None
    if "sitemap" in words:
        return "sitemap"
    if "feed" in words or ("alternate" in words and re.search("rss|atom|rdf", media_type)):
        return "feed"
    is_page = not media_type or "html" in media_type or "pdf" in media_type
    if is_page and words & _PAGE_RELATIONS and "stylesheet" not in words:
        return "nofollow" if "nofollow" in words else "page"
    return "asset"


class Directives:
    """Collects the directives of one response, and applies them to its document."""

    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token
        self._rules: set[str] = set()
        self._links: list[Link] = []
        self._canonical = ""

    def read_meta(self, name: str, content: str) -> None:
        if name in ("robots", "x-robots-tag", self._token):
            self._read_rules(content)

    def read_header(self, name: str, value: str) -> None:
        """Take in one of `HEADERS`."""
        if name == "x-robots-tag":
            self._read_rules(value)
        elif name == "refresh":
            self._add(refresh_target(value), "refresh", "page")
        else:
            for reference, rest in _LINK_VALUE.findall(value):
                given = {k: a or b for k, a, b in _PARAMETER.findall(rest.lower())}
                relation = given.get("rel", "")
                if role := role_of_relation(relation, given.get("type", "")):
                    url = self._add(reference, "href", role)
                    if "canonical" in relation:
                        self._canonical = url

    def _read_rules(self, value: str) -> None:
        """A name and a colon address the rules after them to one crawler."""
        for_us = True
        for part in value.lower().split(","):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and re.fullmatch(r"[a-z*][\w.-]*", name) and name not in _VALUED_RULES:
                for_us, part = name in (self._token, "*", "robots"), rest
            if for_us and not (colon and name in _VALUED_RULES):
                self._rules.update(part.replace(";", " ").split())

    def _add(self, reference: str, kind: str, role: Role) -> str:
        url = Resolver(self._url).resolve(header_reference(reference))
        if url and url != self._url:
            self._links.append(Link(url, kind=kind, role=role))
        return url

    def apply(self, document: Document) -> Document:
        if not (self._rules or self._links or self._canonical):
            return document
        links = document.links + self._links
        # Sites tag their sitemaps to keep them out of search results, not to have them ignored.
        forbidden = not document.listing and not self._rules.isdisjoint(("nofollow", "none"))
        if nofollow := document.nofollow or forbidden:
            links = [n if n.role == "asset" else n._replace(role="nofollow") for n in links]
        return dataclasses.replace(
            document,
            links=links,
            canonical=document.canonical or self._canonical,
            noindex=document.noindex or not self._rules.isdisjoint(("noindex", "none")),
            nofollow=nofollow,
        )
