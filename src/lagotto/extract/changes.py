"""What counts as a change to a page, and how to show one."""

import re
from collections.abc import Sequence
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.records import Headers
from lagotto.core.settings import Settings
from lagotto.core.textfiles import decode_text
from lagotto.core.urls import host_of, normalise
from lagotto.extract.alignment import Edit, edits
from lagotto.extract.compression import decode_content
from lagotto.extract.noise import is_noise, steady
from lagotto.extract.readers import html_of, read

_ADVERT = re.compile(
    r"(?:^|[_-])(?:ads?|adverts?|advertis\w+|adsbygoogle|adsense|ad(?:slot|box|unit|banner)"
    r"|sponsored|carbonads|outbrain|taboola)(?:$|[_\d-])|^sponsor(?:$|[_-])"
)
_BANNER = re.compile(r"^(?:promo|promotion|banner)s?(?:$|\d|[_-](?:box|slot|banner|top|\d))")
_NOT_ADVERT = re.compile(
    r"(?:^|[_-])(?:has|no|with|without|free|title|price|description)(?:$|[_-])"
)
_TICKER = re.compile(
    r"(?:^|[_-])(?:clock|timestamp|timeago|countdown|csrf|nonce|views|hits|visitors"
    r"|(?:view|hit|visit|visitor|like|share|page)s?[_-]?count(?:er)?)(?:$|[_-])"
    r"|^(?:counter|generated|last[_-]?(?:updated?|modified))$"
)
_OFFER = re.compile(r"[$€£¥₹]|\b(?:stock|left|available)\b", re.IGNORECASE)
_DECLARED_ADVERTS = "a[rel~=sponsored], [data-ad], [data-ad-slot], [aria-label=advertisement i]"
_ADVERT_LABELS = ("advertisement", "advert", "sponsored", "anzeige", "publicité")
_LONGEST_ADVERT, _LONGEST_BANNER, _LONGEST_TICKER = 600, 200, 80
_UTF8 = [("Content-Type", "text/html; charset=utf-8")]
_MOST_MINOR_NODES = 500
_MOST_MASKED = 1_000_000
"""Characters. A larger diff may show a line in which only a clock has changed."""
_CONTEXT = 1


def content_of(headers: Headers, body: bytes, settings: Settings) -> bytes:
    """A body with its content encoding undone."""
    encoding = ",".join(value for name, value in headers if name.lower() == "content-encoding")
    return decode_content(body, encoding, settings.max_page_size).body


def watched_lines(url: str, headers: Headers, body: bytes, settings: Settings) -> list[str] | None:
    """The lines of text whose changes count, or None for a file that has no text.

    A page on which the watched selector matches nothing is watched whole.
    """
    limit = settings.max_page_size
    if not (html := html_of(headers, body, limit)):
        document = read(url, headers, body, limit=limit)
        # A change may lie past the place where a reader stopped.
        text, kind = "" if document.truncated else document.text, document.content_type
        if not text and (kind.startswith("text/") or kind.endswith(("json", "xml"))):
            text = decode_text(content_of(headers, body, settings))
        return _lines(text) if text else None
    tree = LexborHTMLParser(html)
    if settings.ignore_selector:
        _empty(tree.css(settings.ignore_selector))
    if settings.watch_selector and (parts := tree.css(settings.watch_selector)):
        return [line for part in parts for line in _part_lines(url, part)]
    _empty([node for node in tree.css("body :is([class], [id])") if _is_restless(node)])
    _empty([node for node in tree.css("aside, div, section") if _looks_like_advert(node, url)])
    _empty(tree.css(_DECLARED_ADVERTS))
    document = read(url, _UTF8, (tree.html or "").encode(), limit=limit)
    return [line for line in _lines(f"{document.title}\n{document.text}") if not is_noise(line)]


def differences(
    old: Sequence[str], new: Sequence[str], old_time: float, new_time: float
) -> list[str]:
    """The real changes as the lines of a unified diff. The times are those of the fetches."""
    if not really_differ(old, new, old_time, new_time):
        return []
    lines = []
    for hunk in _hunks(_real_edits(old, new, old_time, new_time)):
        lead = min(_CONTEXT, hunk[0].a)
        trail = min(_CONTEXT, len(old) - hunk[-1].a_end)
        a, b = hunk[0].a - lead, hunk[0].b - lead
        a_end, b_end = hunk[-1].a_end + trail, hunk[-1].b_end + trail
        lines.append(f"@@ -{a + 1},{a_end - a} +{b + 1},{b_end - b} @@")
        for edit in hunk:
            lines += [f" {line}" for line in new[b : edit.b]]
            lines += [f"-{line}" for line in old[edit.a : edit.a_end]]
            lines += [f"+{line}" for line in new[edit.b : edit.b_end]]
            b = edit.b_end
        lines += [f" {line}" for line in new[b:b_end]]
    return lines


def _real_edits(old: Sequence[str], new: Sequence[str], *times: float) -> list[Edit]:
    """Masking is slow, so of a large page only the lines that differ are masked, up to a limit."""
    is_small = sum(map(len, (*old, *new))) <= _MOST_MASKED
    found, left = [], _MOST_MASKED
    for edit in [Edit(0, len(old), 0, len(new))] if is_small else edits(old, new):
        a, a_end, b, b_end = edit
        versions = old[a:a_end], new[b:b_end]
        if (size := sum(len(line) for lines in versions for line in lines)) > left:
            found.append(edit)
            continue
        left -= size
        before, after = ([steady(line, *times) for line in lines] for lines in versions)
        found += [Edit(a + e.a, a + e.a_end, b + e.b, b + e.b_end) for e in edits(before, after)]
    return found


def _hunks(found: list[Edit]) -> list[list[Edit]]:
    """Edits whose context would touch are shown together."""
    hunks: list[list[Edit]] = []
    for edit in found:
        if not hunks or edit.a - hunks[-1][-1].a_end > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(edit)
    return hunks


def really_differ(old: Sequence[str], new: Sequence[str], old_time: float, new_time: float) -> bool:
    """Whether `differences` would find any, without the cost of aligning the lines."""
    return len(old) != len(new) or any(
        a != b and steady(a, old_time, new_time) != steady(b, old_time, new_time)
        for a, b in zip(old, new, strict=True)
    )


def _lines(text: str) -> list[str]:
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


def _part_lines(url: str, part: LexborNode) -> list[str]:
    if part.tag in ("meta", "input"):
        return _lines(part.attributes.get("content") or part.attributes.get("value") or "")
    # A cell or a row would lose its edges if it were parsed outside a table.
    return _lines(read(url, _UTF8, f"<!doctype html><table>{part.html}".encode()).text)


def _empty(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):
        node.decompose(recursive=False)


def _is_restless(node: LexborNode) -> bool:
    """Whether an element is named as an advert, a clock or a counter, and is as short as one."""
    is_advert, is_banner, is_ticker = _named_as(
        f"{node.attributes.get('class') or ''} {node.id or ''}"
    )
    if is_advert:
        return _is_minor(node, _LONGEST_ADVERT)
    if is_banner and _is_minor(node, _LONGEST_BANNER) and not node.css_first("[class*=price]"):
        return True
    return is_ticker and _is_minor(node, _LONGEST_TICKER) and not _OFFER.search(node.text())


@lru_cache(maxsize=1024)
def _named_as(names: str) -> tuple[bool, bool, bool]:
    """Whether an element's classes and id name an advert, a banner and a ticker."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower().split()
    return (
        any(_ADVERT.search(word) and not _NOT_ADVERT.search(word) for word in words),
        any(map(_BANNER.search, words)),
        any(map(_TICKER.search, words)),
    )


def _looks_like_advert(node: LexborNode, url: str) -> bool:
    """Whether a box is headed as an advert, or is an aside whose text all leads to other sites."""
    first = next(node.iter(), None)
    if first and first.child and first.child.next is None:
        label = (first.child.text_content or "").strip().lower()
        if label in _ADVERT_LABELS and _is_minor(node, _LONGEST_BANNER):
            return not node.css_first("h2, article, [class*=price]")
    if node.tag != "aside" or not _is_minor(node, _LONGEST_ADVERT):
        return False
    away = [
        link.text(strip=True)
        for link in node.css("a[href]")
        if host_of(normalise(link.attributes["href"] or "", url) or url) != host_of(url)
    ]
    return "".join(away) == node.text(strip=True)


def _is_minor(node: LexborNode, longest: int) -> bool:
    """This stops early, or nested elements would each cost a reading of all that they hold."""
    if node.tag == "article":
        return False
    for count, inner in enumerate(node.traverse(include_text=True)):
        if inner.is_text_node and inner.parent and inner.parent.tag not in ("script", "style"):
            longest -= len((inner.text_content or "").strip())
        if longest < 0 or count > _MOST_MINOR_NODES or inner.tag in ("h1", "main"):
            return False
    return True
