"""A page's blocks in numbers. The weights must be fitted again after any change here."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.core.records import Block
from lagotto.extract.model.items import Entry, extents
from lagotto.extract.model.names import BIT, HINTS, bits, words
from lagotto.extract.model.spans import spans_of
from lagotto.extract.model.trees import Floats
from lagotto.extract.model.walk import Outline

Numbers = NDArray[Any]
_KINDS = {"paragraph": 0, "list": 1, "table": 2, "code": 3, "formula": 3, "image": 4, "heading": 5}
_STOCK_WORDS = (
    words("© copyright reserved privacy terms cookie cookies policy trademark affiliate"),
    words("subscribe newsletter sign login log email inbox share follow facebook twitter linkedin"),
    words("related recent popular more next previous prev also latest back skip tags categories"),
    words("comment comments reply replies says: posted joined likes ago views quote"),
    words("by published updated author min written"),
    words("cart buy price sale shipping stock reviews add shop"),
    words("contact demo free started today learn call book get"),
    words("the of and to is that in it with"),
)
_STOCK = {word: 1 << number for number, group in enumerate(_STOCK_WORDS) for word in group}
_ENDS = {".": 1, "。": 1, "!": 2, "?": 3, "？": 3, ":": 4, "…": 5, "]": 6}
_LANDMARKS = ("<nav>", "<footer>", "<aside>", "<dialog>", "nav", "footer", "sidebar", "breadcrumb")
_ADDRESSES = [
    re.compile(pattern)
    for pattern in (
        r"/(?:tags?|categor\w+|topics?|authors?|archives?|series|search|collections?|c)(?:/|$)",
        r"[/?&]paged?[/=]\d",
        r"/(?:products?|p|dp|item|shop)/",
        r"/(?:forums?|threads?|t|questions|discussions?|comments)/|topic\.php|thread",
        r"/(?:docs?|documentation|manual|reference|api|guides?|wiki)/",
        r"/(?:blog|news|articles?|posts?|\d{4})/.",
        r"/(?:blog|news|articles|posts|index\.\w+|)/?$",
    )
]


def _sums(values: Numbers) -> Numbers:
    """Running totals along the last axis, from 0."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def _describe(block: Block, url: str, title: set[str]) -> tuple[float, ...]:
    text = block.text
    linked = inward = bold = images = 0
    for piece, style, target, source in spans_of(block) if block.rows else block.spans:
        if source:
            images += 1
        elif target:
            size = len(piece.strip())
            linked += size
            inward += size if target.partition("#")[0] == url else 0
        elif style:
            bold += len(piece)
    opening = text[:120].lower().split()
    stock = 0
    for word in _STOCK.keys() & opening:
        stock |= _STOCK[word]
    shared = len(title.intersection(opening))
    return (
        *(len(text), min(linked, len(text)), inward, bold, images, text.count(" ")),
        *(text.count(","), text.count(". "), _ENDS.get(text[-1:], 0), _KINDS[block.kind]),
        *(block.level, len(block.nesting), text[:1].isdigit(), text.isupper()),
        *(2 * shared / (len(title) + len(opening) + 1), block.place.count(" "), stock),
    )


def _numbered(keys: list[str]) -> Numbers:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


class Features:
    """Of a page with at least one block. A group is a box with several blocks, or the page."""

    def __init__(self, url: str, title: str, outline: Outline) -> None:
        self._url, self._outline = url, outline
        blocks, title_words = outline.blocks, set(title.lower().split())
        self.count = count = len(blocks)
        self._own = np.array([_describe(b, url, title_words) for b in blocks], np.float32).T
        self._own[1, outline.menus] = self._own[0, outline.menus]
        self.size, self.linked = self._own[0], self._own[1]
        self.kind, self.level = self._own[9], self._own[10]
        self._total = float(self.size.sum()) + 1
        self._prose = (self.size - self.linked) * (self.size - self.linked > 80)
        self._places = _numbered([block.place for block in blocks])
        self._texts = _numbered([block.text for block in blocks])
        self._position = np.arange(count)
        self.title = int(np.argmax((self._own[14] + (self.level == 1)) * (1 + (self.level > 0))))
        """The block that is likeliest to be the page's own heading."""
        self._group()
        self._find_landmarks()

    def _group(self) -> None:
        count, outline = self.count, self._outline
        is_short = (self.size < 80).tolist()
        own = [hints * short for hints, short in zip(outline.inner_hints, is_short, strict=True)]
        starts, ends, hints, parents, above = [0], [count], [0], [0], [0]
        self._parent = np.zeros(count, np.intp)
        # The body's classes tell of the whole page, such as that it has a sidebar.
        for start, end, found in outline.boxes[-2::-1]:
            if end - start == 1:
                own[start] |= found
                continue
            while start < starts[above[-1]]:
                above.pop()
            if start == starts[above[-1]] and end == ends[above[-1]]:
                hints[above[-1]] |= found
                continue
            parents.append(above[-1])
            above.append(len(starts))
            self._parent[start:end] = len(starts)
            starts.append(start)
            ends.append(end)
            hints.append(found)
        self._starts, self._ends, self._parents = np.array([starts, ends, parents])
        self._group_hints = np.array(hints, np.uint64)
        sums = _sums(self.size)
        self._share = (sums[self._ends] - sums[self._starts]) / self._total
        nearest, up = _where_hinted(self._group_hints, self._share), self._parents
        while up.any():
            nearest, up = np.minimum(nearest, nearest[:, up]), up[up]
        nearest = np.minimum(nearest, nearest[:, :1])
        mine = _where_hinted(np.array(own, np.uint64), self.size / self._total)
        self.hinted: Numbers = np.minimum(nearest[:, self._parent], mine)
        """For each hint, the share of the page in the nearest element with it. 2 if none has."""
        self._ancestors = [self._parent, self._parents[self._parent]]
        self._ancestors.append(self._parents[self._ancestors[1]])
        for least in (0.1, 0.4):
            up = np.where(self._share < least, self._parents, np.arange(len(starts)))
            while (up != up[up]).any():
                up = up[up]
            self._ancestors.append(up[self._parent])

    def under(self, *hints: str, below: float = 1.5) -> Numbers:
        """Whether each block is in an element with one of the hints, and under a given size."""
        return np.asarray(self.hinted[[HINTS.index(hint) for hint in hints]].min(axis=0) < below)

    def in_landmark(self) -> Numbers:
        """Whether the markup itself calls each block furniture."""
        return np.asarray(self._landmark)

    def _find_landmarks(self) -> None:
        in_main = self.under("<main>", "<article>")
        # A page may well be about cookies, and then its heading is in the same element.
        consent = self.under("consent", below=0.98) & ~in_main
        consent &= not (consent & (self.level == 1)).any()
        footer = self.under("<footer>", below=0.8) & ~in_main & ~self.under("<blockquote>")
        self.surely_furniture: Numbers = consent | footer | self.under("<nav>", below=0.5)
        self.surely_furniture[self._outline.menus] = True
        named = self.under(*_LANDMARKS, below=0.5) & ~(in_main & self.under("notes"))
        self._landmark = self.surely_furniture | named

    def _in_groups(self, values: Numbers) -> Numbers:
        sums = _sums(values)
        return np.asarray(sums[..., self._ends] - sums[..., self._starts])

    def _in_window(self, sums: Numbers, first: int, last: int) -> Numbers:
        ends = np.minimum(
            np.maximum(self._position + np.array([[first], [last + 1]]), 0), self.count
        )
        return np.asarray(sums[:, ends[1]] - sums[:, ends[0]])

    def _by_place(self, values: Numbers) -> Numbers:
        return np.asarray(np.bincount(self._places, values)[self._places])

    def mean_around(self, values: Numbers) -> Numbers:
        """The mean, by text, in the nearest group of each block that has text."""
        sums, sizes = self._in_groups(np.array([values * self.size, self.size]))
        groups = self._parent
        for _ in range(4):
            groups = np.where(sizes[groups] > 0, groups, self._parents[groups])
        return np.asarray(sums[groups] / np.maximum(sizes[groups], 1))

    def first_table(self) -> Floats:
        """A row for each feature: of the block, its elements, its neighbours and its place."""
        own, size, total, prose = self._own, self.size, self._total, self._prose
        all_prose, ones = prose.sum() + 1, np.ones(self.count)
        stock = own[16].astype(np.intp) >> np.arange(len(_STOCK_WORDS))[:, None] & 1
        copies = np.bincount(self._texts)[self._texts]
        is_first = np.diff(np.maximum.accumulate(self._texts), prepend=-1) > 0
        heading = np.maximum.accumulate(np.where(self.level > 0, self._position, 0))
        title = self.title
        counted = np.array([size, self.linked, prose, ones, own[4], self.level > 0, copies > 1])
        sums = _sums(counted)
        rows = [own[:1], own[1:4] / (size + 1), own[4:16], stock, self.hinted]
        rows += [copies, is_first, self._position - title, stock[:4, heading]]
        rows += [self._position - heading, (sums[0, :-1] - sums[0, title]) / total]
        rows += [sums[2, :-1] / all_prose, sums[0, :-1] / total, self._position / self.count]
        rows += [ones * total, ones * all_prose / total, ones * self.under("<main>").any()]
        in_place, alike = self._by_place(size), self._by_place(ones)
        rows += [alike, in_place / alike, in_place / total, self._by_place(prose) / all_prose]
        rows += [self._by_place(self.linked) / (in_place + 1)]
        text, links, long, blocks, images, headings, repeats = self._in_groups(counted)
        has_title = (self._starts <= title) & (title < self._ends)
        groups = [text / total, links / (text + 1), long / all_prose, text / blocks, blocks]
        groups += [images / blocks, headings / blocks, repeats / blocks, has_title]
        of_groups = np.array(groups)
        rows += [of_groups[:, ancestors] for ancestors in self._ancestors]
        for first, last in ((-1, -1), (1, 1), (-5, -1), (1, 5)):
            text, links, _, _, _, headings, _ = self._in_window(sums, first, last)
            rows += [text, links / (text + 1), headings]
        return np.vstack(rows, dtype=np.float32, casting="unsafe")

    def second_table(self, first: Floats, chances: Floats) -> Floats:
        """The first, and what was made of it for each block and for those around it."""
        weight = self.size + 1
        counted = np.array([chances * weight, weight])
        sums = _sums(counted)
        whole = sums[0, -1] + 1
        rows = [first, chances, sums[0, :-1] / whole, np.full(self.count, whole)]
        rows += [chances / (chances.max() + 0.01), np.full(self.count, whole / sums[1, -1])]
        rows.append(self._by_place(counted[0]) / self._by_place(weight))
        kept, text = self._in_groups(counted)
        of_groups = np.array([kept / text, kept / whole])
        rows += [of_groups[:, ancestors] for ancestors in self._ancestors]
        for first_step, last in ((-1, -1), (1, 1), (-3, -1), (1, 3), (-12, -1), (1, 12)):
            kept, text = self._in_window(sums, first_step, last)
            rows.append(kept / (text + 0.01))
        return np.vstack(rows, dtype=np.float32, casting="unsafe")

    def page_table(self, chances: Floats, series: list[list[Entry]]) -> Floats:
        """One column, which describes the whole page."""
        outside = self.size * ~self.in_landmark()
        values: list[Any] = [
            bool(address.search("/" + self._url.split("/", 3)[-1])) for address in _ADDRESSES
        ]
        path = self._url.rstrip("/").split("/")[3:]
        values += [len(path), path[-1].count("-") if path else 0]
        inside = np.zeros(self.count, bool)
        for extent in extents(series[0], self._outline) if series else ():
            inside[extent.start : extent.stop] = True
        for weight in (chances * self.size, outside):
            whole = weight.sum() + 1
            values += [whole, weight.max() / whole, weight @ self.size / whole]
            shares = [self.linked / (self.size + 1), self._prose > 0, self._own[8] == 5]
            shares += [self.kind == kind for kind in (1, 2, 3, 5)]
            shares += [
                (self.level > 0) & (self.linked > 0),
                np.bincount(self._texts)[self._texts] > 1,
            ]
            values += list(np.array(shares) @ weight / whole)
            values.append(np.bincount(self._parent, weight).max() / whole)
            values += self._of_series(series[0], inside, weight / whole) if series else [0] * 8
        values += list((self.hinted < 1.5) @ outside / (outside.sum() + 1))
        values += [np.count_nonzero(self._group_hints & np.uint64(BIT[h])) for h in _COUNTED]
        body = self._outline.boxes[-1].hints if self._outline.boxes else 0
        values += [bool(body & bits(hint)) for hint in ("grid", "post", "product", "reply")]
        stock = self._own[16].astype(np.intp) >> np.arange(len(_STOCK_WORDS))[:, None] & 1
        values += list(stock @ (outside > 0) / (np.count_nonzero(outside) + 1))
        return np.array(values, np.float32)[:, None]

    def _of_series(self, series: list[Entry], inside: Numbers, weight: Numbers) -> list[Any]:
        host = self._url.split("/")[2:3]
        return [
            *(len(series), weight @ inside, weight[: series[0].block].sum()),
            *(self.size @ inside / len(series), self.level[series[0].block]),
            sum(len(entry.title) for entry in series) / len(series),
            sum(entry.url.split("/")[2:3] == host for entry in series) / len(series),
            self._own[4] @ inside / len(series),
        ]


_COUNTED = ("<article>", "card", "product", "reply", "byline", "paging", "search")
_BITS = np.array(list(BIT.values()), np.uint64)[:, None]


def _where_hinted(hints: Numbers, shares: Numbers) -> Numbers:
    return np.where(hints & _BITS, shares.astype(np.float32), np.float32(2))
