"""A site's template: what repeats in the same place across its pages."""

import re
from collections import Counter, OrderedDict
from dataclasses import replace
from typing import Any
from zlib import crc32

from lagotto.core.records import Block, Document
from lagotto.core.urls import origin_of
from lagotto.extract.model.page import place_links, with_content

MIN_PAGES = 3
"""On fewer pages than this, a repeat may be chance."""
MAX_PAGES = 300
"""A site's template is settled after this many pages."""
_MAX_KEYS = 20_000
_REPEATED = 0.4
"""The share of the pages with a place on which a text must stand there."""
_TITLE_PARTS = re.compile(r"(\s+(?:[-–—|·•»«/]|::)\s+|:\s+)")


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _key(block: Block) -> int:
    what = block.text[:300] or "".join(span.source for span in block.spans)
    return _hash(f"{block.place}\n{what}")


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
        self._texts.update({_key(block) for block in blocks[:1_000] + blocks[-1_000:]})
        balance: Counter[str] = Counter()
        for block in blocks:
            balance[block.place] += (len(block.text) + 1) * (1 if block.content else -1)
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
        signature = _hash("\n".join(headings + longest))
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
        content = self._judge(document.blocks)
        if not any(
            flag and block.text for flag, block in zip(content, document.blocks, strict=True)
        ):
            return document
        blocks = with_content(document.blocks, content)
        items = [item for item in document.items if any(content[n] for n in item.blocks)]
        return replace(
            document, blocks=blocks, items=items, links=place_links(document.links, blocks)
        )

    def _judge(self, blocks: list[Block]) -> list[bool]:
        content, repeated = [], []
        for block in blocks:
            pages = self._places[_hash(block.place)] if block.place else 0
            repeats = pages and self._texts[_key(block)] >= max(MIN_PAGES, _REPEATED * pages)
            repeated.append(bool(repeats))
            content.append(block.content)
        own = [n for n, flag in enumerate(content) if flag and not repeated[n]]
        for number, block in enumerate(blocks):
            if repeated[number] and own and not own[0] < number < own[-1]:
                content[number] = content[number] and bool(block.level) and number + 1 == own[0]
        return content

    def title(self, title: str) -> str:
        """Without the parts at either end that most of the site's titles have."""
        parts = _TITLE_PARTS.split(title)
        least = max(MIN_PAGES, self.pages / 2)
        while len(parts) > 1 and self._titles[_hash(parts[-1])] >= least:
            del parts[-2:]
        while len(parts) > 1 and self._titles[_hash(parts[0])] >= least:
            del parts[:2]
        return "".join(parts)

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

    def __init__(self, most: int = 64) -> None:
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
