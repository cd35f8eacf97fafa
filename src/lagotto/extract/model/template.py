"""A site's template: what repeats in the same place across its pages."""

import re
from collections import Counter, OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any
from zlib import crc32

from lagotto.core.records import Block, Document
from lagotto.core.urls import origin_of
from lagotto.extract.model.page import place_links, with_content
from lagotto.extract.model.spans import links_in, spans_of

MIN_PAGES = 3
"""On fewer pages than this, a repeat may be chance."""
MAX_PAGES = 300
"""A site's template is settled after this many pages."""
_MAX_KEYS = 20_000
_REPEATED = 0.4
"""The share of the pages with a place on which a text must stand there."""
_WIDESPREAD, _AMID_CONTENT = 0.08, 0.25
"""The share of all pages that makes a text furniture: around content, and amid it."""
_MOST, _EVERYWHERE = 0.5, 0.9
_VOTERS, _AGREED = 5, 0.75
_LONGEST_LABEL, _LONGEST_BAR = 60, 250
_LANDMARK = re.compile(r" (?:nav|footer|form|dialog)\b|pagin|pager")
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_TITLE_PARTS = re.compile(r"(\s+(?:[-–—|·•»«/]|::)\s+|:\s+)")


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _keys(block: Block) -> list[int]:
    """Of its text, and then of its links if it is a bar, like "Previous" and "Next" with titles."""
    texts = [block.text[:300] or "".join(span.source for span in block.spans)]
    if len(block.text) < _LONGEST_BAR and len(block.rows) < 4 and len(block.spans) != 1:
        labels = [f"\n{text}" for _, text in links_in(spans_of(block)) if text]
        texts += labels if len(labels) > 1 else []
    return [_hash(f"{block.place}\n{text}") for text in texts]


def _outwards(place: str) -> Iterator[str]:
    """A place, and then the places of the elements around it."""
    while place:
        yield place
        place = place.rpartition(" ")[0]


def _is_links(blocks: list[Block]) -> bool:
    linked = sum(len(text) for block in blocks for _, text in links_in(spans_of(block)))
    return 2 * linked > sum(len(block.text) for block in blocks)


def _heads(block: Block, following: Block) -> bool:
    if block.level:
        return not 0 < following.level <= block.level
    return block.text.endswith(":") and len(block.text) < _LONGEST_LABEL and not following.level


def _touches(run: list[int], blocks: list[Block], content: list[bool]) -> bool:
    """Whether a run of blocks has content beside it, an image aside."""
    return any(content[n] or not blocks[n].text for n in (run[0] - 1, run[-1] + 1))


def _is_insert(blocks: list[Block]) -> bool:
    """Whether what repeats amid content is a thing of its own, and not a label or an example."""
    if any(block.kind in ("code", "formula") for block in blocks):
        return False
    return _is_links(blocks) or any(len(b.text) > _LONGEST_LABEL or _keys(b)[1:] for b in blocks)


class Template:
    """Learns from each page as `read` gave it, never from one that it has been applied to."""

    def __init__(self) -> None:
        self.pages = 0
        self._seen: set[int] = set()
        self._texts: Counter[int] = Counter()
        """On how many pages a text stood in a place."""
        self._places: Counter[int] = Counter()
        """How many pages had a place."""
        self._content: Counter[int] = Counter()
        """On how many of those most of the text there was taken for content."""
        self._titles: Counter[int] = Counter()

    def learn(self, document: Document) -> None:
        blocks = [block for block in document.blocks if block.place]
        if self.pages >= MAX_PAGES or not blocks or self._is_copy(blocks):
            return
        self.pages += 1
        self._texts.update({key for b in blocks[:1_000] + blocks[-1_000:] for key in _keys(b)})
        balance: Counter[str] = Counter()
        for block in blocks:
            balance[block.place] += (len(block.text) + 1) * (1 if block.content else -1)
        for place, lead in list(balance.items()):
            # A space at its end stands for all within a place, which must be mostly content.
            for outer in _outwards(place):
                balance[f"{outer} "] += lead if lead > 0 else 5 * lead
        self._places.update(map(_hash, balance))
        self._content.update(_hash(place) for place, lead in balance.items() if lead > 0)
        self._titles.update({_hash(part) for part in _TITLE_PARTS.split(document.title)[::2]})
        for counts in (self._texts, self._places):
            while len(counts) > _MAX_KEYS:
                rarest = min(counts.values())
                for key in [key for key, count in counts.items() if count == rarest]:
                    del counts[key]
                    self._content.pop(key, None)

    def _is_copy(self, blocks: list[Block]) -> bool:
        """Whether a page was seen before, as in another version of a manual. It counts once."""
        content = [block for block in blocks if block.content] or blocks
        headings = [block.text for block in content if block.level][:2]
        longest = sorted((block.text for block in content), key=len)[-2:]
        signature = _hash(_VERSION.sub("", "\n".join(headings + longest)))
        is_copy = signature in self._seen
        self._seen.add(signature)
        return is_copy

    def apply(self, document: Document) -> Document:
        """The document with the template as furniture, and the site's name out of its title."""
        if self.pages < MIN_PAGES or not document.blocks:
            return document
        document = replace(document, title=self.title(document.title))
        if document.selected:
            return document
        content = self._judge(document)
        if not any(
            flag and block.text for flag, block in zip(content, document.blocks, strict=True)
        ):
            return document
        blocks = with_content(document.blocks, content)
        items = [item for item in document.items if any(content[n] for n in item.blocks)]
        kind = "other" if document.items and not items else document.kind
        links = place_links(document.links, blocks)
        return replace(document, blocks=blocks, kind=kind, items=items, links=links)

    def _judge(self, document: Document) -> list[bool]:
        blocks = document.blocks
        # A post's opening is on many list pages, and is content on each.
        listed = {number for item in document.items for number in item.blocks}
        shares = [self._share(block) for block in blocks]
        if self.pages >= 2 * _VOTERS:
            # Where a lone item ends is only a guess.
            most = _EVERYWHERE if len(document.items) > 1 else _WIDESPREAD
            listed = {number for number in listed if shares[number] < most}
        repeated = [share >= _WIDESPREAD and n not in listed for n, share in enumerate(shares)]
        content = self._by_place(blocks, listed)
        own = [n for n, block in enumerate(blocks) if content[n] and block.text and not repeated[n]]
        if not own:
            return self._nearly_empty(blocks, shares)
        in_prose = {blocks[number].place for number in own if not _is_links([blocks[number]])}
        for is_repeated, group in groupby(range(len(blocks)), repeated.__getitem__):
            if not is_repeated:
                continue
            run = list(group)
            following = run[-1] + 1
            # Such as "Parameters", which is on every page and heads what is on only this one.
            heads = following < len(blocks) and content[following]
            if heads and _heads(blocks[run[-1]], blocks[following]):
                run.pop()
            if run and own[0] < run[0] < own[-1] and _touches(run, blocks, content):
                run = [number for number in run if shares[number] >= _AMID_CONTENT]
                run = run if _is_insert([blocks[number] for number in run]) else []
            for number in run:
                # A sentence that one part of a site repeats among its paragraphs is its authors'.
                content[number] &= blocks[number].place in in_prose and shares[number] < _MOST
        self._drop_idle_headings(blocks, content)
        return content

    def _nearly_empty(self, blocks: list[Block], shares: list[float]) -> list[bool]:
        """A page with nothing of its own, read alone, takes some of the template for content."""
        return [
            (block.content or block.level == 1) and share < _MOST
            for block, share in zip(blocks, shares, strict=True)
        ]

    def _drop_idle_headings(self, blocks: list[Block], content: list[bool]) -> None:
        """A heading that other pages have too goes with the text below it."""
        below = False
        for number in reversed(range(len(blocks))):
            block = blocks[number]
            if block.level > 1 and not below and self._texts[_keys(block)[0]] >= MIN_PAGES:
                content[number] &= _is_links([block])
            if block.text:
                below = content[number]

    def _share(self, block: Block) -> float:
        """Of the site's pages, those that have this block, if that is usual for its place."""
        pages, *links = (self._texts[key] for key in _keys(block))
        if links:
            pages = max(pages, sorted(links)[-2 if len(links) > 2 else -1])
        is_usual = pages >= max(MIN_PAGES, _REPEATED * self._places[_hash(block.place)])
        return pages / self.pages if is_usual else 0

    def _vote(self, place: str) -> float | None:
        """The share of pages on which a place held content. A rare one goes by its outer ones."""
        if self._places[key := _hash(place)] >= _VOTERS:
            return self._content[key] / self._places[key]
        for outer in _outwards(place):
            if self._places[key := _hash(f"{outer} ")] >= _VOTERS:
                is_content = self._content[key] >= _AGREED * self._places[key]
                return 1 if is_content and not _LANDMARK.search(place, len(outer)) else None
        return None

    def _by_place(self, blocks: list[Block], listed: set[int]) -> list[bool]:
        """Where a page alone was judged otherwise than nearly all the others, they decide."""
        sizes: Counter[str] = Counter()
        for block in blocks:
            sizes[block.place] += len(block.text) * block.content
        votes, total = {place: self._vote(place) for place in sizes}, sizes.total()
        content = []
        for number, block in enumerate(blocks):
            vote, flag = votes[block.place], block.content
            if vote is not None and number not in listed:
                if not flag and vote >= _AGREED:
                    is_menu = block.kind == "paragraph" and not block.spans
                    is_sure = vote >= _EVERYWHERE and self._places[_hash(block.place)] >= _VOTERS
                    flag = not is_menu and (is_sure or not _is_links([block]))
                elif vote <= 1 - _AGREED and 3 * sizes[block.place] < total:
                    flag = False
            content.append(flag)
        return content

    def title(self, title: str) -> str:
        """Without the parts at either end that most of the site's titles have."""
        parts = _TITLE_PARTS.split(title)
        least = max(MIN_PAGES, self.pages / 2)
        while len(parts) > 1 and self._titles[_hash(parts[-1])] >= least:
            del parts[-2:]
        while len(parts) > 1 and self._titles[_hash(parts[0])] >= least:
            del parts[:2]
        return "".join(parts).removesuffix(" |")

    def state(self) -> dict[str, Any]:
        """What `restored` takes, in values that JSON can hold."""
        counts = {name: list(getattr(self, f"_{name}").items()) for name in _COUNTS}
        return {"pages": self.pages, "seen": sorted(self._seen), **counts}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Template":
        template = cls()
        template.pages, template._seen = int(state["pages"]), set(state["seen"])
        for name in _COUNTS:
            getattr(template, f"_{name}").update(dict(state[name]))
        return template


_COUNTS = ("texts", "places", "content", "titles")


class Templates:
    """The templates of the sites that a running crawl met last."""

    def __init__(self, most: int = 32) -> None:
        self._most = most
        self._by_origin: OrderedDict[str, Template] = OrderedDict()

    def of(self, url: str) -> Template:
        origin = origin_of(url)
        template = self._by_origin.setdefault(origin, Template())
        self._by_origin.move_to_end(origin)
        if len(self._by_origin) > self._most:
            self._by_origin.popitem(last=False)
        return template

    def read(self, url: str, document: Document) -> Document:
        """Learn from a page, and apply to it what is known of its site so far."""
        template = self.of(url)
        template.learn(document)
        return template.apply(document)
