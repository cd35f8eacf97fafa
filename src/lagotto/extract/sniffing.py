"""What a body really is, when the server names no type, a vague one or the wrong one."""

import re
from functools import lru_cache

from lagotto.extract.charsets import UTF8, to_utf8

HTML, XHTML, TEXT, PDF = "text/html", "application/xhtml+xml", "text/plain", "application/pdf"
XML, GZIP, BINARY = "application/xml", "application/gzip", "application/octet-stream"
HEAD_BYTES = 4096
_VAGUE = frozenset(
    {"", "*/*", "unknown/unknown", "application/unknown", BINARY, "binary/octet-stream"}
    | {"application/download", "application/force-download", "application/x-download"}
)
_MAGIC = {
    b"%PDF-": PDF,
    b"\x1f\x8b": GZIP,
    b"%!PS": "application/postscript",
    b"PK\x03\x04": "application/zip",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"ID3\x03": "audio/mpeg",
    b"ID3\x04": "audio/mpeg",
    b"OggS\0": "audio/ogg",
    b"fLaC\0": "audio/flac",
}
_SIGNATURES = tuple(_MAGIC)
_MEDIA_TYPE = re.compile(r"[\w.+*-]+/[\w.+*-]+", re.A)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""")
_ROOT = re.compile(
    rb"(?:\s|<\?.*?>|<!--.*?-->|<!doctype\s+(?!html)[^>\[]*+(?:\[.*?\]\s*)?>)*+"
    rb"<(?:[\w.-]+:)?(!doctype|[\w-]+)",
    re.I | re.S,
)
_HTML_ROOTS = frozenset(
    b"!doctype html head body title meta link base script style iframe frameset h1 h2 h3 div span "
    b"p a b br img pre font center table ul ol form main nav header section article".split()
)
LISTING_ROOTS = frozenset({b"urlset", b"sitemapindex", b"rss", b"feed", b"rdf"})
_WARNINGS = (b"Warning", b"Notice", b"Deprecated")
_LISTING_AFTER_WARNINGS = re.compile(rb"<\?xml[^>]*+>\s*+<(?:urlset|sitemapindex|rss|feed)\b")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")


@lru_cache(maxsize=256)
def parse_content_type(value: str) -> tuple[str, str]:
    """The media type and the charset label in a Content-Type header. Either may be empty."""
    media_type, charset = _MEDIA_TYPE.search(value.lower()), _CHARSET.search(value.lower())
    return media_type[0] if media_type else "", charset[1] if charset else ""


def _head(body: bytes) -> bytes:
    return to_utf8(body[:HEAD_BYTES], UTF8)[0]


def _root(body: bytes) -> bytes:
    """The name of the first element, in lower case and without a prefix."""
    found = _ROOT.match(_head(body))
    return found[1].lower() if found else b""


def is_listing(body: bytes) -> bool:
    """Whether the body is an XML sitemap or feed, whatever type it was served as."""
    root = _root(body)
    # A script's warnings may come first. In other text, such markup is only an example.
    if root in (b"br", b"b") or body[:99].lstrip().startswith(_WARNINGS):
        return bool(_LISTING_AFTER_WARNINGS.search(body, 0, HEAD_BYTES))
    return root in LISTING_ROOTS


def is_xml(media_type: str) -> bool:
    return media_type.endswith(("/xml", "+xml")) and not media_type.startswith("image/")


def sniff(stated: str, body: bytes) -> str:
    """The media type to read `body` as. `stated` is the one in its header."""
    if body.startswith(_SIGNATURES) and (stated in _VAGUE or stated in (HTML, TEXT)):
        found = next(kind for magic, kind in _MAGIC.items() if body.startswith(magic))
        # Many formats are zip files inside, so the signature says less than a file's name.
        return stated if found == "application/zip" and stated == BINARY else found
    if stated in _VAGUE:
        return _from_content(stated, body)
    if stated in (XML, "text/xml") and _root(body) in (b"html", b"!doctype"):
        return XHTML
    if stated == PDF and b"%PDF-" not in body[:1024] and _root(body) in _HTML_ROOTS:
        return HTML
    return stated


def _from_content(stated: str, body: bytes) -> str:
    if not body:
        return stated
    if (root := _root(body)) in _HTML_ROOTS:
        return HTML
    head = _head(body)
    if _CONTROL.search(head):
        return BINARY
    if root in LISTING_ROOTS or head.lstrip().startswith(b"<?xml"):
        return XML
    if stated == BINARY:
        return BINARY
    return HTML if re.search(rb"(?i)<(?:html|body|a\s+href)\b", head) else TEXT
