"""A page's main text as Markdown, with its headings, tables, code and links."""

import re
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.urls import normalise

_NEVER_TEXT = "script, style, template, noscript, iframe, svg, canvas, button, select, dialog"
_FURNITURE = """
    nav, aside, [hidden], [aria-hidden=true], body > header, body > footer, a.headerlink,
    [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=complementary],
    #nav, #navbar, #menu, #sidebar, #footer, #header, #breadcrumbs, #cookie-banner,
    .nav, .navbar, .menu, .sidebar, .footer, .breadcrumb, .breadcrumbs, .cookie-banner"""
_MAIN = ("main, [role=main]", "article", "#content, #main")
_SPECIAL = re.compile(r"[\\`*_\[\]<>#|]")


def escape(text: str) -> str:
    """Plain text that Markdown will show as it is."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _weight(node: LexborNode) -> int:
    return len("".join(node.text().split()))


def _main_part(tree: LexborHTMLParser, body: LexborNode) -> LexborNode:
    for node in reversed(body.css(_NEVER_TEXT)):
        node.decompose(recursive=False)
    total = _weight(body)
    for node in reversed(body.css(_FURNITURE)[:2000]):
        # A name can mislead: what holds most of the page is not its furniture.
        if node.tag != "body" and (node.tag == "nav" or 2 * _weight(node) < total):
            node.decompose(recursive=False)
    total = _weight(body)
    for selector in _MAIN:
        found = tree.css(selector)
        if len(found) == 1 and 4 * _weight(found[0]) >= total:
            return found[0]
    return body


def _make_absolute(part: LexborNode, base: str) -> None:
    for selector, attribute in (("a[href]", "href"), ("img[src]", "src")):
        for node in part.css(selector):
            reference, mark, fragment = (node.attributes[attribute] or "").partition("#")
            url = normalise(reference, base) or ""
            if url.startswith(("http:", "https:", "ftp:", "file:", "mailto:")):
                node.attrs[attribute] = url + mark + quote(fragment, "%/:=&,")
            else:
                del node.attrs[attribute]


def _drop_blank_links(part: LexborNode) -> None:
    for node in part.css("a"):
        if not (node.text(strip=True) or node.css_first("img")):
            node.unwrap(delete_empty=True)


def to_markdown(html: str, url: str) -> str:
    from html_to_markdown import ConversionError, ConversionOptions, convert

    tree = LexborHTMLParser(html)
    if tree.body is None:
        return ""
    base = tree.css_first("base[href]")
    part = _main_part(tree, tree.body)
    _drop_blank_links(part)
    _make_absolute(part, normalise(base.attributes["href"] or "" if base else "", url) or url)
    options = ConversionOptions(
        escape_misc=True, escape_asterisks=True, extract_metadata=False, compact_tables=True
    )
    try:
        return (convert(part.html or "", options).content or "").strip()
    except (ConversionError, RuntimeError):
        return escape(" ".join(part.text(separator=" ").split()))
