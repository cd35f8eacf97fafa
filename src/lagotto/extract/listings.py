"""Sitemaps, sitemap indexes, RSS and Atom.

Real ones are often not well-formed, so they are scanned tag by tag instead of parsed. Nothing in
a DTD is read, which leaves entity bombs and external entities without effect.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from html import unescape
from itertools import islice

from lagotto.core.dates import http_time, unix_time
from lagotto.core.records import Document, Link, Role
from lagotto.core.urls import normalise
from lagotto.extract.charsets import to_text
from lagotto.extract.links import MAX_ANCHOR, MAX_LINKS, TOO_MANY_LINKS, Resolver, squeeze
from lagotto.extract.sniffing import LISTING_ROOTS, TEXT

MAX_SITEMAP_SIZE = 50 * 2**20
MAX_ENTRIES = 200_000
MAX_TAGS = 2_000_000
_TOO_MANY_ENTRIES = f"it lists more than {MAX_ENTRIES:,} URLs"
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|<(/?)(?:([\w.-]++):)?([\w.-]++)([^<>]*+)>((?:[^<]++|<!\[CDATA\[.*?(?:\]\]>|\Z))*+)",
    re.S,
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.S)
_ENTITY = re.compile(r"&#?\w{1,32};")
_ATTRIBUTE = re.compile(r"""\s([\w:]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTRIES = {"url": "urlset", "sitemap": "sitemapindex", "item": "rss rdf", "entry": "feed"}
_DATES = ("lastmod", "updated", "modified", "pubdate", "date", "published", "publication_date")
_FIELDS = frozenset({"loc", "link", "guid", "title", "description", "summary", *_DATES})


def read_listing(url: str, body: bytes, charset: str, kind: str) -> Document:
    text, encoding = to_text(body, charset)
    listing = _Listing(url)
    problem = listing.scan(text)
    return Document(
        content_type=kind,
        title=listing.title,
        text="\n".join(filter(None, (link.anchor for link in listing.links))),
        links=listing.links[:MAX_ENTRIES] + list(listing.extras)[:MAX_LINKS],
        encoding=encoding,
        listing=True,
        truncated=bool(problem),
        problem=problem,
    )


def read_url_list(text: str, encoding: str) -> Document:
    """A sitemap in plain text."""
    lines = islice(re.finditer(r"(?:\A|[\r\n])[ \t]*+(https?://[^\r\n]+)", text), MAX_ENTRIES + 1)
    links = [Link(url, kind="sitemap") for line in lines if (url := normalise(line[1]))]
    problem = _TOO_MANY_ENTRIES if len(links) > MAX_ENTRIES else ""
    return Document(
        TEXT,
        links=links[:MAX_ENTRIES],
        encoding=encoding,
        listing=True,
        truncated=bool(problem),
        problem=problem,
    )


def parse_date(text: str) -> float | None:
    """Unix time from a W3C or an RFC 822 date. One with no zone is taken as UTC."""
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = (text + "-01-01")[:10]
    try:
        return unix_time(datetime.fromisoformat(text)) if text[:4].isdigit() else http_time(text)
    except (ValueError, OverflowError):
        return None


def _value(content: str) -> str:
    """An element's text. An ampersand that starts no entity stands for itself."""
    if "&" not in content and "<" not in content:
        return content.strip()
    pieces = _CDATA.split(content[:20_000])
    pieces[::2] = [_ENTITY.sub(_entity, piece) for piece in pieces[::2]]
    return "".join(pieces).strip()


def _entity(found: re.Match[str]) -> str:
    # `unescape` would also take the start of a longer name: "&copy2;" as "©2;".
    decoded = unescape(found[0])
    return decoded if len(decoded) <= 2 and decoded[1:] != ";" else found[0]


def _attributes(source: str) -> dict[str, str]:
    return {name: _value(a or b) for name, a, b in _ATTRIBUTE.findall(source[:20_000])}


class _Listing:
    def __init__(self, url: str) -> None:
        self.title = ""
        self.links: list[Link] = []
        self.extras: dict[Link, None] = {}
        """Images, translations and enclosures. They are kept apart so as not to crowd out pages."""
        self._resolver = self._outer_resolver = Resolver(url)
        self._root = self._prefix = ""
        self._entry: dict[str, str] | None = None

    def scan(self, text: str) -> str:
        """Collect the links. The result says why some may be missing, if so."""
        ended = False
        for closing, prefix, name, attributes, content in _tags(text):
            if not self._root:
                if name.encode() not in LISTING_ROOTS:
                    continue
                self._root, self._prefix = name, prefix
                self._outer_resolver = self._rebase(attributes)
                ended = attributes.endswith("/")
            elif self._root in _ENTRIES.get(name, "") and prefix in (self._prefix, ""):
                self._finish_entry()
                # Some leave out `<loc>` and put the URL straight into the entry.
                self._entry = None if closing else {"bare": _value(content)}
                self._resolver = self._outer_resolver
                self._rebase(attributes)
            elif closing:
                ended = ended or name == self._root
            else:
                self._take(prefix in (self._prefix, ""), name, attributes, content)
            if len(self.links) > MAX_ENTRIES:
                return _TOO_MANY_ENTRIES
        self._finish_entry()
        if len(self.extras) > MAX_LINKS:
            return TOO_MANY_LINKS
        return "" if ended else "the list breaks off before its end"

    def _rebase(self, attributes: str) -> Resolver:
        if "xml:base" in attributes:
            base = self._resolver.resolve(_attributes(attributes).get("xml:base", ""))
            self._resolver = Resolver(base) if base else self._resolver
        return self._resolver

    def _take(self, own: bool, name: str, attributes: str, content: str) -> None:
        """Note one element. `own` is false for those of an extension, such as `image:loc`."""
        if name in ("link", "enclosure") and ("href" in attributes or "url" in attributes):
            self._take_reference(name, _attributes(attributes))
        elif self._entry is None:
            if name == "title" and not self.title:
                self.title = squeeze(_value(content)[:MAX_ANCHOR])
        elif name in ("loc", "content_loc") and not own:
            self._add_extra(_value(content), "asset")
        elif name in _FIELDS and (own or name in _DATES or name == "title"):
            self._entry.setdefault(name, _value(content))

    def _take_reference(self, name: str, values: dict[str, str]) -> None:
        reference = values.get("href") or values.get("url", "")
        relation = values.get("rel", "alternate")
        if name == "enclosure" or relation == "enclosure":
            self._add_extra(reference, "asset")
        elif self._entry is None:
            if relation in ("next", "prev-archive"):
                self._add_extra(reference, "feed")
        elif relation == "alternate" and (self._root == "urlset" or "link" in self._entry):
            self._add_extra(reference, "page")
        elif relation == "alternate":
            self._entry["link"] = reference

    def _finish_entry(self) -> None:
        if not (entry := self._entry):
            return
        other = entry.get("guid") or entry["bare"]
        reference = entry.get("loc") or entry.get("link") or (other if "://" in other else "")
        if not reference or not (url := self._resolver.resolve(reference)):
            return
        dates = (parse_date(entry[name]) for name in _DATES if name in entry)
        summary = entry.get("description") or entry.get("summary") or ""
        link = Link(
            url,
            anchor=squeeze(entry.get("title", "")[:MAX_ANCHOR]),
            kind=self._kind(),
            role="sitemap" if self._root == "sitemapindex" else "page",
            context=summary and squeeze(re.sub("<[^<>]*>?", " ", summary[:1_000]))[:MAX_ANCHOR],
            modified=next(filter(None, dates), None),
        )
        self.links.append(link)

    def _add_extra(self, reference: str, role: Role) -> None:
        url = reference and len(self.extras) <= MAX_LINKS and self._resolver.resolve(reference)
        if url:
            self.extras[Link(url, kind=self._kind(), role=role)] = None

    def _kind(self) -> str:
        return "sitemap" if self._root in ("urlset", "sitemapindex") else "feed"


def _tags(text: str) -> Iterator[tuple[str, str, str, str, str]]:
    """Each tag, with the text after it. Text that the end of the file cuts off is left out."""
    for token in islice(_TOKEN.finditer(text), MAX_TAGS):
        closing, prefix, name, attributes, content = token.groups("")
        if name:
            cut_off = token.end() == len(text)
            yield closing, prefix, name.lower(), attributes, "" if cut_off else content
