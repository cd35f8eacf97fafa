"""A page's headline, and which of the dates, names and tags on the page belong to it.

Around a post are teasers, comments and tag clouds, all marked up like the post itself.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.urls import normalise

_HEADINGS = "h1, h2, h3, h4, h5, h6"
_ELSEWHERE = re.compile(
    r"comment(?!ary)|related(?![-_](?:tag|topic))|recent|popular|latest|recommend|trending"
    r"|cloud|widget_|menu|navbar|dropdown|teaser|testimonial|review(?<!preview)s?\b",
    re.I,
)
_QUALITY = re.compile(r"\b(?:(?:has|with|no|tag|category)[-_]|\S*[-_](?:with|and)[-_])\S*")
"""Classes such as `with-sidebar` and `tag-cloud-computing` say what a box has, not what it is."""
_DEEPEST, _MOST_NODES = 40, 20_000


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def names_of(node: LexborNode) -> str:
    """An element's class and id."""
    values = node.attributes
    return f"{values.get('class') or ''} {values.get('id') or ''}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:500].lower()))


class Headline:
    def __init__(self, tree: LexborHTMLParser, url: str) -> None:
        self._tree, self._url = tree, url
        self._foreign: dict[int, bool] = {}

    @cached_property
    def node(self) -> LexborNode | None:
        """The heading that says most of what the title says. A site's logo is often an h1 too."""
        title = self._tree.css_first("title")
        words = _words(title.text()) if title else set()

        def likeness(heading: LexborNode) -> float:
            own = _words(heading.text(separator=" "))
            shared = len(own & words) / (len(own | words) or 1)
            return shared + 0.4 * (heading.tag == "h1" and bool(own)) - self._leads_away(heading)

        best = max(self._tree.css("h1")[:8] + self._tree.css("h2")[:6], key=likeness, default=None)
        return best if best is not None and likeness(best) >= 0.3 else None

    @cached_property
    def _around(self) -> set[int]:
        if self.node is None:
            return {node.mem_id for node in self._tree.css("body, main")}
        return {node.mem_id for node in ancestors(self.node)}

    def owns(self, node: LexborNode) -> bool:
        """Whether the node is about this page, and not in a menu, a comment or a teaser."""
        for box in islice(ancestors(node), _DEEPEST):
            if box.mem_id in self._around:
                return not (box.tag == "body" and self._in_site_footer(node))
            if box.mem_id not in self._foreign:
                self._foreign[box.mem_id] = self._is_foreign(box)
            if self._foreign[box.mem_id]:
                return False
        return False

    @cached_property
    def texts(self) -> tuple[list[tuple[LexborNode, str]], int]:
        """The page's pieces of text, and the place of the headline among them.

        A `<time>` stands for its `datetime`.
        """
        pieces: list[tuple[LexborNode, str]] = []
        place, wanted = 0, self.node.mem_id if self.node else None
        body = self._tree.body
        for node in islice(body.traverse(include_text=True) if body else (), _MOST_NODES):
            if node.is_text_node:
                if text := (node.text_content or "").strip():
                    pieces.append((node, " ".join(text[:300].split())))
            elif node.mem_id == wanted:
                place = len(pieces)
            elif node.tag == "time" and (stated := node.attributes.get("datetime")):
                pieces.append((node.first_child or node, stated[:64]))
        return pieces, place

    def lines_below(self) -> list[str]:
        """The first few pieces of text under the headline, each joined to a lone word before it."""
        pieces, place = self.texts
        texts = [text for _, text in pieces[place + 1 : place + 16]] if self.node else []
        pairs = pairwise([*texts, ""])
        return [a if " " in a and a[-2:].lower() != "by" else f"{a} {b}" for a, b in pairs]

    @staticmethod
    def _in_site_footer(node: LexborNode) -> bool:
        boxes = [box.tag for box in ancestors(node)]
        return "footer" in boxes and "article" not in boxes and "main" not in boxes

    def _is_foreign(self, box: LexborNode) -> bool:
        if box.tag in ("nav", "select", "script", "style", "template", "svg"):
            return True
        if box.tag == "a" and len(box.text()) > 80:
            return self._leads_away(box)
        names = names_of(box)[:300].replace("tag-cloud ", "cloud ")
        names = _QUALITY.sub("", names)
        if _ELSEWHERE.search(names) and box.css_first("main, h1") is None:
            return True
        if "sidebar" in names.lower() and box.css_first("main, h1") is None:
            return not any(a.tag == "article" and a.mem_id in self._around for a in ancestors(box))
        return self._is_teaser(box)

    def _is_teaser(self, box: LexborNode) -> bool:
        heading = box.css_first(_HEADINGS)
        if heading is None or len(box.text()) > 3_000:
            return False
        if box.tag == "article" and box.css_first("article > a[href]:empty"):
            return True  # The link is laid over the whole card.
        # Elsewhere, a heading of a word or two that leads away is an author or a category.
        is_title = box.tag in ("li", "article") or len(heading.text().strip()) > 22
        return is_title and self._leads_away(heading)

    def _leads_away(self, heading: LexborNode) -> bool:
        outer = (box for box in islice(ancestors(heading), 3) if box.tag == "a")
        link = heading.css_first("a[href]") or next(outer, None)
        reference = (link.attributes.get("href") or "#") if link else "#"
        if reference.startswith("#") or not (link and link.text().strip()):
            return False
        # By the path alone, since a mirror or an archive serves a page under another host.
        return _path(normalise(reference, self._url) or reference) != _path(self._url)


def _path(url: str) -> str:
    return url.split("/", 3)[-1].rstrip("/")
