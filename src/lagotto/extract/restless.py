"""Elements that change by themselves, also amid a page's content: adverts, clocks and counters."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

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
OFFER = re.compile(r"[$€£¥₹]|\b(?:stock|left|available)\b", re.IGNORECASE)
_DECLARED_ADVERTS = "a[rel~=sponsored], [data-ad], [data-ad-slot], [aria-label=advertisement i]"
_ADVERT_LABELS = ("advertisement", "advert", "sponsored", "anzeige", "publicité")
_LONGEST_ADVERT, _LONGEST_BANNER, _LONGEST_TICKER = 600, 200, 80
_MOST_MINOR_NODES = 500


def restless_in(tree: LexborHTMLParser) -> list[LexborNode]:
    """Each once, in the order of the page."""
    named = filter(_is_restless, tree.css("body :is([class], [id])"))
    headed = filter(_is_headed_as_advert, tree.css("aside, div, section"))
    found = {node.mem_id for node in (*named, *headed, *tree.css(_DECLARED_ADVERTS))}
    return [node for node in tree.css("*") if node.mem_id in found] if found else []


def _is_restless(node: LexborNode) -> bool:
    """Whether an element is named as an advert, a clock or a counter, and is as short as one."""
    is_advert, is_banner, is_ticker = _named_as(
        f"{node.attributes.get('class') or ''} {node.id or ''}"
    )
    if is_advert:
        return _is_minor(node, _LONGEST_ADVERT)
    if is_banner and _is_minor(node, _LONGEST_BANNER) and not node.css_first("[class*=price]"):
        return True
    return is_ticker and _is_minor(node, _LONGEST_TICKER) and not OFFER.search(node.text())


@lru_cache(maxsize=1024)
def _named_as(names: str) -> tuple[bool, bool, bool]:
    """Whether an element's classes and id name an advert, a banner and a ticker."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower().split()
    return (
        any(_ADVERT.search(word) and not _NOT_ADVERT.search(word) for word in words),
        any(map(_BANNER.search, words)),
        any(map(_TICKER.search, words)),
    )


def _is_headed_as_advert(node: LexborNode) -> bool:
    first = next(node.iter(), None)
    if first and first.child and first.child.next is None:
        label = (first.child.text_content or "").strip().lower()
        if label in _ADVERT_LABELS and _is_minor(node, _LONGEST_BANNER):
            return not node.css_first("h2, article, [class*=price]")
    return False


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
