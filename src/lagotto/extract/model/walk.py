"""From an HTML tree to blocks, and to the boxes that hold them. The tree is left as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from lagotto.core.records import Block, BlockKind, Nest, Span, Style
from lagotto.extract.html_text import asks_for_scripts
from lagotto.extract.links import Resolver
from lagotto.extract.model import code, tables
from lagotto.extract.model.formulas import tex_of
from lagotto.extract.model.images import image_source
from lagotto.extract.model.names import BIT, OF_ROLE, OF_TAG, bits, hints_of_id, read_names, words
from lagotto.extract.model.spans import plain_text

MAX_BLOCKS = 50_000
"""Past this, the rest of a page is one paragraph."""
_DEEPEST = 180
"""Deeper elements give only their text, which keeps the walk within Python's stack."""
_LONGEST_PLACE = 600
_DEEPEST_NESTING = 8
_LARGEST_CARD = 8
_LITTLE_TEXT = 300
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BOXES = words(
    "address article aside blockquote body caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol p pre search section summary table td th tr ul xmp listing"
)
_SKIPPED = words(
    "-comment style template svg select datalist iframe input title noembed noframes rp rt link "
    "meta source track video audio head"
)
_STYLES = {
    **dict.fromkeys(("b", "strong"), Style.BOLD),
    **dict.fromkeys(("i", "em", "var"), Style.ITALIC),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Style.CODE),
    **dict.fromkeys(("s", "del", "strike"), Style.STRUCK),
    "sup": Style.RAISED,
    "sub": Style.LOWERED,
}
_SPECIAL = words("br img script math mjx-container pre xmp listing table noscript code")
_PARTICULAR = _SPECIAL | {*_LEVELS, "li", "ul", "ol", "blockquote"}
_CONTROLS = words("button label")
_STATING = words("id name role hidden style aria-hidden aria-expanded aria-controls itemprop")
_MAIN = bits("<main>", "<article>")
_MENU = bits("<nav>", "<header>", "<footer>", "nav", "footer")
_LONG_MENU, _LONGEST_MENU_ENTRY = 10, 50
_FORMULA = re.compile(r"(?:^|\s)(?:katex|math|mwe-math-element|arithmatex|latex)(?:\s|$)").search
_DRAWN_FORMULA = re.compile(r"(?:^|\s)MathJax(?:_Preview|_Display|_SVG|_CHTML)?(?:\s|$)").search
_UNSEEN = re.compile(r"sr-only|visually-?hidden|screen-reader|material-(?:icons|symbols)").search
_ODD = re.compile("ath|tex(?!t)|sr-o|visually|screen-r|material-").search
_NOT_SHOWN = re.compile(r"display: ?none|visibility: ?hidden").search
_PERMALINKS = frozenset({"", "¶", "#", "§", "🔗", "\u200b", "⚓", "\uf0c1"})
_BREAK, _SPACE = Span("\n", Style.BREAK), Span(" ")
_new = tuple.__new__


class Box(NamedTuple):
    """An element that holds the blocks from `start` up to `end`."""

    start: int
    end: int
    hints: int


@dataclass(slots=True)
class Outline:
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Each comes after those that it holds."""
    inner_hints: list[int] = field(default_factory=list)
    """For each block, the hints of the inline elements in it."""
    selected: list[Box] = field(default_factory=list)
    menus: list[int] = field(default_factory=list)
    """The blocks that each stand for a whole menu, and have only its text."""


def outline_of(
    body: LexborNode,
    resolver: Resolver,
    selected: Sequence[LexborNode] = (),
    dropped: Sequence[LexborNode] = (),
    skim: bool = False,
) -> Outline:
    """With `skim`, long menus are not taken apart, unless the page has little else."""
    walk = _Walk(resolver, selected, dropped, skim)
    walk.element(body, "body", 0, "", 0)
    walk.end_block(last=True)
    sizes = [len(block.text) for block in walk.outline.blocks]
    in_menus = sum(sizes[number] for number in walk.outline.menus)
    if in_menus and sum(sizes) - in_menus < _LITTLE_TEXT:
        return outline_of(body, resolver, selected, dropped)
    return walk.outline


class _Walk:
    def __init__(
        self,
        resolver: Resolver,
        selected: Sequence[LexborNode],
        dropped: Sequence[LexborNode],
        skim: bool,
    ) -> None:
        self.outline = Outline()
        self._blocks = self.outline.blocks
        self._resolver = resolver
        self._chosen = {n.mem_id: True for n in selected} | {n.mem_id: False for n in dropped}
        self._spans: list[Span] = []
        self._hints = self._level = self._lists = 0
        self._anchor = self._place = self._reading = self._last_image = self._cover = ""
        self._nesting: tuple[Nest, ...] = ()
        self._number: int | None = None
        self._in_cell = self._in_main = self._anchor_is_own = False
        self._skims = skim

    def _children(self, parent: LexborNode, style: int, url: str, depth: int) -> None:
        spans = self._spans
        if depth > _DEEPEST:
            self._flat(parent, style, url)
            return
        for node in parent.iter(include_text=True):
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and (spans or not text.isspace()):
                    spans.append(_new(Span, (text, style, url, "")))
            elif tag and tag not in _SKIPPED:
                self.element(node, tag, style, url, depth + 1)

    def _flat(self, parent: LexborNode, style: int, url: str) -> None:
        for node in parent.traverse(include_text=True):
            if node.tag in _BOXES or node.tag == "br":
                self.end_block()
            elif node.is_text_node and node.parent and node.parent.tag not in ("script", "style"):
                self._spans.append(Span(node.text_content or "", style, url))

    def element(self, node: LexborNode, tag: str, style: int, url: str, depth: int) -> None:
        """Most of a page's time is spent here, so the common cases make no further calls."""
        spans, blocks = self._spans, self._blocks
        selected = self._chosen.get(node.mem_id) if self._chosen else None
        if selected is False:
            return
        is_box = tag in _BOXES or selected or (tag in _CONTROLS and not (spans or self._level))
        if is_box and spans:
            self.end_block()
        hints, name, values = OF_TAG.get(tag, 0), "", node.attributes
        if classes := values.get("class"):
            named, name, is_odd = _read_classes(classes)
            hints |= named
            if is_odd and self._odd(node, classes, bool(is_box)):
                return
        if not _STATING.isdisjoint(values):
            hints |= _stated_hints(values) | self._identify(tag, values)
            if "line-through" in (values.get("style") or ""):
                style |= Style.STRUCK
        start = len(blocks)
        if is_box:
            place, in_main = self._place, self._in_main
            if len(place) < _LONGEST_PLACE and depth:
                self._place = f"{place} {tag}.{name}" if name else f"{place} {tag}"
            if hints & _MAIN:
                self._in_main = True
            if hints & _MENU and self._skims and depth and self._skim(node, hints):
                pass
            elif tag in _PARTICULAR:
                self._box(node, tag, style, url, depth)
            else:
                self._children(node, style, url, depth)
                if spans:
                    self.end_block()
            if self._cover and len(blocks) > start + 1:
                self._link_card(start)
            self._place, self._in_main = place, in_main
        elif tag == "span":
            self._children(node, style, url, depth)
        else:
            self._inline(node, tag, values, style, url, depth)
        if len(blocks) > start and (is_box or not spans):
            box = _new(Box, (start, len(blocks), hints))
            self.outline.boxes.append(box)
            if selected:
                self.outline.selected.append(box)
        elif spans:
            self._hints |= hints

    def _identify(self, tag: str, values: dict[str, str | None]) -> int:
        """Note an element's id as the coming block's anchor, and return the id's hints."""
        identity = values.get("id") or (tag == "a" and values.get("name"))
        if not identity:
            return 0
        if not (self._anchor and (self._spans or self._anchor_is_own)):
            self._anchor, self._anchor_is_own = identity, bool(self._level) or tag in _LEVELS
        return hints_of_id(identity, tag)

    def _odd(self, node: LexborNode, classes: str, is_box: bool) -> bool:
        """Read a formula, or pass over a label that only screen readers get."""
        if self._formula(node, classes):
            return True
        return not is_box and bool(_UNSEEN(classes)) and len(node.text_lexbor()) < 60

    def _skim(self, node: LexborNode, hints: int) -> bool:
        """A long menu becomes one block. Menus hold about half of a modern page's elements."""
        if self._in_cell or hints & BIT["paging"] or (self._in_main and not hints & BIT["<nav>"]):
            return False
        links = len(node.css("a"))
        if links < _LONG_MENU or node.css_first("h1, main, article, [role=main], [class*=pagina]"):
            return False
        pieces = (piece.text_lexbor() for piece in node.css("script, style, svg"))
        text = node.text(separator=" ")
        for piece in islice(filter(None, pieces), 50):
            text = text.replace(piece, "", 1)
        text = " ".join(text.split())
        if len(text) > _LONGEST_MENU_ENTRY * links:
            return False
        if text:
            self.outline.menus.append(len(self._blocks))
            self._add("paragraph", text)
        return True

    def _box(self, node: LexborNode, tag: str, style: int, url: str, depth: int) -> None:
        level, nesting, number, start = self._level, self._nesting, self._number, len(self._blocks)
        if tag in _SPECIAL and self._special(node, tag, style, url, depth):
            return
        if tag in _LEVELS:
            self._level = _LEVELS[tag]
        elif tag == "li":
            number = self._open_item(node)
        elif tag == "ul" or tag == "ol":
            self._number = tables.whole_number(node, "start", 1) if tag == "ol" else None
        elif tag == "blockquote":
            self._nest("> ")
        self._children(node, style, url, depth)
        if self._spans:
            self.end_block()
        if tag == "li" and number is None and len(self._nesting) > len(nesting):
            self._unnest_card(start, len(nesting))
        self._level, self._nesting = level, nesting
        if tag in ("li", "ul", "ol"):
            self._number = number

    def _open_item(self, node: LexborNode) -> int | None:
        """Returns the next item's number."""
        if self._number is None:
            self._nest("- ")
            return None
        number = tables.whole_number(node, "value", self._number)
        self._nest(f"{number}. ")
        return number + 1

    def _nest(self, marker: str) -> None:
        if len(self._nesting) < _DEEPEST_NESTING:
            self._lists += 1
            self._nesting = (*self._nesting, _new(Nest, (self._lists, marker)))

    def _link_card(self, start: int) -> None:
        """An empty link that a style sheet spreads over a card is the link of its heading."""
        url, self._cover = self._cover, ""
        card = self._blocks[start : start + _LARGEST_CARD + 1]
        headings = [(n, block) for n, block in enumerate(card, start) if block.level]
        if len(card) <= _LARGEST_CARD and len(headings) == 1:
            number, block = headings[0]
            spans = tuple(span._replace(url=span.url or url) for span in block.spans)
            self._blocks[number] = block._replace(spans=spans) if block.level > 1 else block

    def _unnest_card(self, start: int, depth: int) -> None:
        """An item with a heading is a section, which only its markup makes part of a list."""
        blocks = self._blocks
        if any(block.level for block in blocks[start : start + 3]):
            for number in range(start, len(blocks)):
                block = blocks[number]
                nesting = block.nesting[:depth] + block.nesting[depth + 1 :]
                kind = "paragraph" if block.kind == "list" and not nesting else block.kind
                blocks[number] = block._replace(kind=kind, nesting=nesting)

    def _inline(
        self,
        node: LexborNode,
        tag: str,
        values: dict[str, str | None],
        style: int,
        url: str,
        depth: int,
    ) -> None:
        if tag == "a":
            if href := values.get("href"):
                if "#" in href and self._is_permalink(node, href):
                    return
                url = self._address(href)
                if not node.first_child and "#" not in href:
                    self._cover = url
        elif tag in _SPECIAL and self._special(node, tag, style, url, depth):
            return
        elif tag == "q":
            self._spans.append(Span("“", style, url))
        self._children(node, style | _STYLES.get(tag, 0), url, depth)
        if tag == "ruby":
            self._ruby(node, style, url)
        elif tag == "q":
            self._spans.append(Span("”", style, url))
        elif tag in _CONTROLS and self._spans:
            self._spans.append(_SPACE)

    def _is_permalink(self, node: LexborNode, href: str) -> bool:
        """Whether a link is only the sign beside a heading that gives its address."""
        if node.text_lexbor().strip() not in _PERMALINKS or node.css_first("img"):
            return False
        if self._level and not self._anchor_is_own and href.startswith("#"):
            self._anchor = href[1:] or self._anchor
        return True

    def _address(self, href: str) -> str:
        reference, mark, fragment = href.partition("#")
        if url := self._resolver.resolve(reference):
            return url + mark + fragment[:300] if fragment else url
        return href[:300] if href.startswith(("mailto:", "tel:")) else ""

    def _special(self, node: LexborNode, tag: str, style: int, url: str, depth: int) -> bool:
        """Read an element that is more than its children. False if it proves not to be."""
        if tag == "br":
            if self._spans:
                self._line_break()
        elif tag == "img":
            self._image(node, url)
        elif tag == "table":
            return self._table(node, style, url, depth)
        elif tag == "noscript":
            return asks_for_scripts(node)
        elif tag == "script":
            if (node.attributes.get("type") or "").startswith("math/tex"):
                self._formula(node, "math")
        elif tag in ("math", "mjx-container"):
            return self._formula(node, "math")
        elif self._in_cell:
            self._children(node, style | Style.CODE, url, depth)
        elif tag != "code" or (not self._spans and _has_lines(node)):
            self._add("code", code.code_of(node), language=code.language_of(node))
        else:
            return False
        return True

    def _line_break(self) -> None:
        """Two in a row end a paragraph."""
        spans = self._spans
        while spans[-1] is not _BREAK and len(spans) > 1 and spans[-1].text.isspace():
            spans.pop()
        if spans[-1] is _BREAK and not self._level:
            self.end_block()
        else:
            spans.append(_BREAK)

    def _image(self, node: LexborNode, url: str) -> None:
        values = node.attributes
        alt = values.get("alt") or ""
        if alt and "emoji" in (values.get("class") or ""):
            self._spans.append(Span(alt, 0, url))
        # A lazy image is often given again for browsers without scripts.
        elif (source := image_source(node, self._resolver)) and source != self._last_image:
            self._spans.append(Span(alt, Style.IMAGE, url, source))
            self._last_image = source

    def _ruby(self, node: LexborNode, style: int, url: str) -> None:
        """The readings of neighbouring characters follow the whole word."""
        self._reading += "".join(part.text_lexbor() for part in node.iter() if part.tag == "rt")
        if self._reading and not (node.next and node.next.tag == "ruby"):
            self._spans.append(Span(f"({self._reading.strip()})", style | Style.READING, url))
            self._reading = ""

    def _formula(self, node: LexborNode, classes: str) -> bool:
        if _DRAWN_FORMULA(classes):
            # MathJax 2 leaves the source in a script after what it draws.
            return True
        tex, on_own_line = tex_of(node) if _FORMULA(classes) else ("", False)
        if not tex or (node.tag in _BOXES and len(node.css("p, li")) > 1):
            return False
        if on_own_line and not (self._in_cell or self._level):
            self.end_block()
            self._add("formula", " ".join(tex.split()))
        else:
            self._spans.append(Span(tex, Style.FORMULA))
        return True

    def _table(self, node: LexborNode, style: int, url: str, depth: int) -> bool:
        if self._in_cell:
            return False
        rows = tables.rows_of(node)
        if cells := code.beside_gutter(rows):
            text = "\n".join(map(code.code_of, cells))
            self._add("code", text, language=code.language_of(cells[0]))
            return True
        holds_selected = self._chosen and any(self._chosen.get(n.mem_id) for n in node.traverse())
        if holds_selected or not tables.holds_data(node, rows):
            return False
        for caption in node.iter():
            if caption.tag == "caption":
                self.element(caption, "caption", style, url, depth + 1)
        if self._chosen:
            rows = [row for row in rows if (row[0].parent or node).mem_id not in self._chosen]
        anchor, self._in_cell = self._anchor, True
        grid = tables.grid_of(rows, lambda cell: self._cell(cell, style, url, depth + 3))
        self._anchor, self._in_cell = anchor, False
        lines = (" | ".join(filter(None, map(plain_text, row))).replace("\n", " ") for row in grid)
        self._add("table", "\n".join(filter(None, lines)), rows=grid)
        return True

    def _cell(self, cell: LexborNode, style: int, url: str, depth: int) -> tuple[Span, ...]:
        if cell.mem_id not in self._chosen:
            self._children(cell, style, url, depth)
        spans = tuple(self._spans)
        self._spans.clear()
        return spans

    def end_block(self, last: bool = False) -> None:
        spans = self._spans
        if self._in_cell or (len(self._blocks) >= MAX_BLOCKS and not last):
            spans.append(_BREAK)
            return
        text = plain_text(spans)
        kind: BlockKind = "paragraph"
        if not text:
            kind = "image"
        elif self._level:
            kind, text = "heading", text.replace("\n", " ")
        elif self._nesting and self._nesting[-1].marker != "> ":
            kind = "list"
        if text or any(span.source for span in spans):
            self._add(kind, text, tuple(spans))
        spans.clear()

    def _add(
        self,
        kind: BlockKind,
        text: str,
        spans: tuple[Span, ...] = (),
        rows: tables.Grid = (),
        language: str = "",
    ) -> None:
        if text or spans:
            level = self._level if kind == "heading" else 0
            fields = (level, self._anchor, True, spans, rows, language, self._nesting, self._place)
            self._blocks.append(_new(Block, (kind, text, *fields)))
            self.outline.inner_hints.append(self._hints)
            self._anchor, self._anchor_is_own, self._hints = "", False, 0
            if text:
                self._last_image = ""


@lru_cache(maxsize=20_000)
def _read_classes(classes: str) -> tuple[int, str, bool]:
    """Their hints and lasting name, and whether they may mark a formula or an unseen label."""
    return *read_names(classes[:300]), bool(_ODD(classes))


def _stated_hints(values: dict[str, str | None]) -> int:
    hints = OF_ROLE.get(values.get("role") or "", 0)
    if "hidden" in values or values.get("aria-hidden") == "true":
        hints |= BIT["not shown"]
    if (style := values.get("style")) and _NOT_SHOWN(style):
        hints |= BIT["not shown"]
    if "aria-expanded" in values or "aria-controls" in values:
        hints |= BIT["opens"]
    if meaning := values.get("itemprop"):
        hints |= read_names(meaning[:100])[0]
    return hints


def _has_lines(element: LexborNode) -> bool:
    """Whether a `<code>` outside any `<pre>` is laid out as one."""
    values = element.attributes
    if "\n" in element.text_lexbor().strip():
        return "lang" in (values.get("class") or "") or "pre" in (values.get("style") or "")
    return element.css_first("br, div") is not None
