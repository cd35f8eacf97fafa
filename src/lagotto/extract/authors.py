"""Who wrote a page."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.extract.declared import Declared
from lagotto.extract.headline import Headline
from lagotto.extract.links import squeeze

_META = (
    *("citation_author", "author", "article:author", "dc.creator", "dcterms.creator"),
    *("parsely-author", "sailthru.author", "byl"),
)
# From the surest sign of a name to the least sure.
_BYLINES = (
    "a[rel~=author], [itemprop~=author] [itemprop=name], .p-author, .author .fn",
    "[class*=author i][class*=name i], a[href*='/author/'], a[href*='/authors/']",
    "[itemprop~=author], [class*=byline i] a, [class*=author i] a, a[class*=author i], .username",
    "[class*=byline i], [class*=author i]",
)
_BY = r"(?:(?:written|posted|published|words|story) )?(?:by|von|par|por|door)\b:?|authors?\b:?"
_LEAD_IN = re.compile(rf"^(?:{_BY})\s*", re.I)
_REST = re.compile(r"\s(?:[|•·/–—-]|on|in|am|le|[Uu]pdated|[Pp]ublished)\s.*|[|•·].*")
_NO_NAME = re.compile(
    r"://|@|^/|\d{4}|^\W*$|^\d+\b|^(?:admin\w*|user|unknown|owner|author|guest|python-\w+|openpyxl)$"
    r"|^(?:view|read|more|see|skip|about|all|follow|share|posts?)\b|\b(?:office|windows) user$",
    re.I,
)
_MOST_AUTHORS, _LONGEST_NAME = 20, 80


def author_of(tree: LexborHTMLParser, declared: Declared, headline: Headline) -> str | None:
    return next(filter(None, map(join_names, _candidates(tree, declared, headline))), None)


def join_names(texts: Iterable[str]) -> str | None:
    """The names in these bylines, with `; ` between them. A program's default is no name."""
    names = (_REST.sub("", _LEAD_IN.sub("", squeeze(text[:400]))).strip(" ,") for text in texts)
    kept = [name for name in names if len(name) <= _LONGEST_NAME and not _NO_NAME.search(name)]
    return "; ".join(list(dict.fromkeys(kept))[:_MOST_AUTHORS]) or None


def _first_line(byline: LexborNode) -> str:
    """A byline's name, without the job title or biography that follows in another element."""
    pieces = byline.text(separator="\0")[:2_000].split("\0")
    return next((piece for piece in pieces if _LEAD_IN.sub("", piece.strip())), "")


def _candidates(
    tree: LexborHTMLParser, declared: Declared, headline: Headline
) -> Iterator[list[str]]:
    stated = [*map(declared.names, declared.values("author")), *map(declared.meta, _META)]
    # A site often declares itself as the author of a post that a person has signed.
    site = {*declared.meta("og:site_name"), *declared.names(declared.values("publisher"))}
    yield from (names for names in stated if not site.issuperset(names))
    for selector in _BYLINES:
        nodes = (node for node in tree.css(selector)[:60] if node.tag not in ("html", "body"))
        named = [(node, _first_line(node)) for node in nodes if headline.owns(node)]
        named = [(node, text) for node, text in named if join_names([text])]
        if named:
            # Co-authors stand side by side. A name further on is that of a reply.
            box = named[0][0].parent
            while box and box.parent and len(squeeze(box.parent.text())) < 200:
                box = box.parent
            beside = {node.mem_id for node in box.css(selector)} if box else set()
            texts = [text for node, text in named if node.mem_id in beside]
            yield texts if selector in _BYLINES[:2] else texts[:1]
    yield [line for line in headline.lines_below() if re.match(rf"(?i:{_BY}) [A-Z]", line)][:1]
    yield from stated
