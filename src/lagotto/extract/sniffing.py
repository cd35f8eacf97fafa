"""What a body really is, when the server names no type, a vague one or the wrong one."""

import re
from functools import lru_cache

from lagotto.extract.charsets import UTF8, to_utf8
from lagotto.extract.filenames import type_of_name

HTML, XHTML, TEXT, PDF = "text/html", "application/xhtml+xml", "text/plain", "application/pdf"
XML, GZIP, BINARY = "application/xml", "application/gzip", "application/octet-stream"
ZIP, CSV, RTF = "application/zip", "text/csv", "application/rtf"
HEAD_BYTES = 4096
OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_OFFICE = re.compile(
    r"text/rtf|application/(?:msword|rtf|epub\+zip|(?:x-|vnd\.)?ms-?(?:word|excel|powerpoint).*"
    r"|vnd\.openxmlformats-officedocument\..*"
    r"|vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation).*)"
)
_TABLES = frozenset({CSV, "application/csv", "text/x-csv", "text/tab-separated-values"})
# The name of an archive's first member is at byte 30. OpenDocument and EPUB state their type there.
_STATED_IN_ZIP = re.compile(
    rb"PK\x03\x04.{26}mimetype.{0,64}?(application/(?:epub\+zip"
    rb"|vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation)))",
    re.S,
)
_OOXML = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types]|_rels/|docProps/|customXml/|word/|xl/|ppt/)", re.S
)
_OOXML_PARTS = {b"word/document": ".docx", b"xl/workbook": ".xlsx", b"ppt/presentation": ".pptx"}
_OLE_STREAMS = {"WordDocument": ".doc", "PowerPoint Document": ".ppt", "Workbook": ".xls"}
_VAGUE = frozenset(
    {"", "*/*", "unknown/unknown", "application/unknown", BINARY, "binary/octet-stream"}
    | {"application/download", "application/force-download", "application/x-download"}
    | {"application/x-octet-stream", "application/binary", "application/save"}
)
_MAGIC = {
    b"%PDF-": PDF,
    b"\x1f\x8b": GZIP,
    b"%!PS": "application/postscript",
    b"PK\x03\x04": ZIP,
    b"{\\rtf": RTF,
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


def is_office(media_type: str) -> bool:
    """Whether it is Word, Excel, PowerPoint, OpenDocument, RTF or EPUB."""
    return bool(_OFFICE.fullmatch(media_type))


def is_vague(media_type: str) -> bool:
    """Whether it leaves open what the file holds."""
    return media_type in _VAGUE or media_type in (ZIP, "application/x-zip-compressed")


def is_csv(media_type: str) -> bool:
    return media_type in _TABLES


def is_json(media_type: str) -> bool:
    return media_type.endswith(("/json", "+json", "/x-ndjson", "/jsonl"))


def starts_like_office(start: bytes) -> bool:
    return bool(start.startswith(OLE_MAGIC) or _OOXML.match(start) or _STATED_IN_ZIP.match(start))


def named_type(stated: str, filename: str) -> str:
    """The type that a server's name for a file gives, where its Content-Type says little."""
    named = type_of_name(filename)
    return named if stated in _VAGUE and named not in ("", HTML, XHTML) else stated


def file_type(stated: str, body: bytes, url: str, filename: str) -> str:
    """As `sniff`, but names count too. `filename` is the one in Content-Disposition."""
    kind = sniff(stated, body)
    if kind == HTML and filename:
        # A script that sends a file often leaves its default type in place.
        named = type_of_name(filename)
        return named if _is_data(named) and _from_content(TEXT, body) == TEXT else kind
    is_mislabelled = is_office(kind) and not body.startswith((b"PK", OLE_MAGIC, b"{"))
    if kind not in (TEXT, BINARY, ZIP) and not is_mislabelled:
        return kind
    # Windows calls every CSV file an Excel sheet.
    named = type_of_name(filename or url.partition("?")[0])
    if _is_data(named) and not _CONTROL.search(_head(body)):
        return named
    by_name = named_type(stated, filename)
    return kind if by_name in (stated, BINARY) else by_name


def _is_data(media_type: str) -> bool:
    return is_csv(media_type) or is_json(media_type)


def _office_type(body: bytes) -> str:
    if stated := _STATED_IN_ZIP.match(body):
        return stated[1].decode()
    parts = _OOXML_PARTS
    if body.startswith(OLE_MAGIC):
        parts = {name.encode("utf-16-le"): kind for name, kind in _OLE_STREAMS.items()}
    return next((type_of_name(kind) for part, kind in parts.items() if part in body), "")


def sniff(stated: str, body: bytes) -> str:
    """The media type to read `body` as. `stated` is the one in its header."""
    may_be_office = starts_like_office(body) and (is_vague(stated) or stated in (HTML, TEXT))
    if may_be_office and (office := _office_type(body)):
        return office
    if body.startswith(_SIGNATURES) and (stated in _VAGUE or stated in (HTML, TEXT)):
        found = next(kind for magic, kind in _MAGIC.items() if body.startswith(magic))
        # Many formats are zip files inside, so the signature says less than a file's name.
        return stated if found == ZIP and stated == BINARY else found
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
