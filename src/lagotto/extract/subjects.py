"""What a page's authors filed it under: its tags and its breadcrumbs."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.extract.declared import Declared, listed, type_of
from lagotto.extract.headline import Headline, ancestors, names_of
from lagotto.extract.links import squeeze

MAX_TAGS = 30
_LONGEST_TAG, _LONGEST_CRUMB, _MOST_CRUMBS = 60, 200, 12
_TAG_PATH = re.compile(
    r"/(?:tags?|tagged|topics?|categor(?:y|ies|ia|ie)|kategorien?|labels?|keywords?|subjects?"
    r"|schlagwort|thema|etiquetas?)/[^/?#]|[?&](?:tag|category|topic)=.|/Category:.",
    re.I,
)
_TAG_BOX = re.compile(r"(?:^|[\s_-])(?:tags?|taglist|topics|categories|keywords)(?:$|[\s_-])", re.I)
_COUNTED = re.compile(r"\(\d+\)$")
_NO_TAG = frozenset({"uncategorized", "uncategorised", "tags", "categories", "topics", "all"})
_TRAILS = (
    "[class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], "
    "[itemtype$=BreadcrumbList]"
)
_SEPARATORS = " >»›/|→·\\"


class Subjects(NamedTuple):
    tags: list[str]
    breadcrumbs: list[str]
    """From the site's top down, as the page gives them."""


def subjects_of(tree: LexborHTMLParser, url: str) -> Subjects:
    """The tree is left as it is. It should still have its scripts, for the JSON-LD."""
    declared = Declared(tree)
    return Subjects(tags_of(tree, declared, Headline(tree, url)), breadcrumbs_of(tree, declared))


def tags_of(tree: LexborHTMLParser, declared: Declared, headline: Headline) -> list[str]:
    """The tags that a post shows or declares. Keywords come last, as many are the whole site's."""
    tags = clean_tags([*_shown_tags(tree, headline), *declared.meta("article:tag")])
    stated = [name for value in declared.values("keywords") for name in declared.names(value)]
    keywords = stated or declared.meta("citation_keywords", "dc.subject", "news_keywords")
    if tags or keywords:
        return tags or split_tags(keywords)
    tags = split_tags(declared.meta("keywords"))
    title = headline.node.text().lower() if tags and headline.node else ""
    is_post = declared.meta("article:published_time") or declared.values("datePublished")
    return tags if is_post or any(tag.lower() in title for tag in tags) else []


def split_tags(lists: Iterable[str]) -> list[str]:
    return clean_tags(tag for text in lists for tag in re.split(r"[,;，、]", text[:5_000]))


def clean_tags(texts: Iterable[str]) -> list[str]:
    tags: dict[str, str] = {}
    for text in texts:
        tag = squeeze(text).lstrip("# ").rstrip(", ")
        if 0 < len(tag) <= _LONGEST_TAG and tag.lower() not in _NO_TAG:
            tags.setdefault(tag.lower(), tag)
    return list(tags.values())[:MAX_TAGS]


def _shown_tags(tree: LexborHTMLParser, headline: Headline) -> list[str]:
    groups: dict[int, list[str]] = {}
    links = islice(filter(_leads_to_tag, tree.css("a[href]")), 500)
    for link in islice(filter(headline.owns, links), 2 * MAX_TAGS):
        if box := _row_of(link):
            groups.setdefault(box.mem_id, []).append(squeeze(link.text(separator=" ")))
    # A list of all the site's tags is long, or counts the posts of each.
    short = (row for row in groups.values() if len(row) <= MAX_TAGS)
    rows = [row for row in short if not any(map(_COUNTED.search, row))]
    # A page with many rows of tags lists other posts.
    return [tag for row in rows for tag in row] if len(rows) <= 4 else []


def _leads_to_tag(link: LexborNode) -> bool:
    values = link.attributes
    return (
        bool(_TAG_PATH.search(values["href"] or "")) or "tag" in (values.get("rel") or "").split()
    )


def _row_of(link: LexborNode) -> LexborNode | None:
    """The element that holds a link's fellow tags, or None for a link in running text."""
    boxes = list(islice(ancestors(link), 4))
    marked = "tag" in (link.attributes.get("rel") or "") or any(
        _TAG_BOX.search(names_of(node)[:80]) and len(node.text()) < 2_000
        for node in (link, *boxes[:3])
    )
    size = len(link.text().strip())
    row = next((box for box in boxes if len(box.text().strip()) > size + 2), boxes[-1])
    if marked:
        return row
    if any(box.tag in ("aside", "ul") for box in boxes) or len(row.text()) > 5_000:
        return None
    in_links = sum(len(other.text().strip()) for other in row.css("a"))
    return None if len(squeeze(row.text())) > in_links + 60 else row


def breadcrumbs_of(tree: LexborHTMLParser, declared: Declared) -> list[str]:
    crumbs = _declared_trail(declared) or _shown_trail(tree)
    return [crumb[:_LONGEST_CRUMB] for crumb in crumbs]


def _declared_trail(declared: Declared) -> list[str]:
    trail = next((t for t in declared.things if type_of(t) == "BreadcrumbList"), {})
    steps = [step for step in listed(trail.get("itemListElement")) if isinstance(step, dict)]
    steps.sort(key=lambda step: str(step.get("position")).zfill(3))
    named = (step if step.get("name") else step.get("item") for step in steps[:_MOST_CRUMBS])
    return [name for step in named if isinstance(step, dict) for name in declared.names(step)]


def _shown_trail(tree: LexborHTMLParser) -> list[str]:
    for box in tree.css(_TRAILS)[:10]:
        if box.tag in ("html", "body", "main") or box.css_first("a") is None:
            continue
        items = [item.text() for item in box.css("li")[: 3 * _MOST_CRUMBS]]
        texts = items or box.text(separator="\0")[:20_000].split("\0")
        crumbs = [squeeze(text).strip(_SEPARATORS) for text in texts]
        crumbs = [crumb for crumb in crumbs if crumb.strip("-–—") and not crumb.endswith(":")]
        if 0 < len(crumbs) <= _MOST_CRUMBS:
            return crumbs
    return []
