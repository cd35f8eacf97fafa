"""What a page declares for machines: its meta tags and its JSON-LD."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice
from typing import Any

import orjson
from selectolax.lexbor import LexborHTMLParser

from lagotto.extract.links import squeeze

_WRAPPING = re.compile(r"\A(<!--|(//|/\*)?\s*<!\[CDATA\[(\s*\*/)?)")
_WRAPPING_END = re.compile(r"(-->|(//|/\*)?\s{0,9}]]>(\s*\*/)?)\Z")
_POST = re.compile(r"Article|Posting|Report|Recipe|Question")
_ABOUT_OTHERS = re.compile(r"Comment|Review|Organization|Person|WebSite|ImageObject")
_MOST_THINGS = 200


class Declared:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._meta: dict[str, list[str]] = {}
        for node in tree.css("meta[content]"):
            values = node.attributes
            content = (values["content"] or "").strip()
            for key in ("name", "property", "itemprop", "http-equiv"):
                if content and (name := values.get(key)):
                    self._meta.setdefault(name.strip().lower(), []).append(content)
        self.json_ld = list(_json_ld(tree))
        self.things = list(islice(_things(self.json_ld), _MOST_THINGS))
        """The objects that the JSON-LD is about, with a post before the page that holds it."""
        self.things.sort(key=lambda thing: not is_post(thing))

    def meta(self, *names: str) -> list[str]:
        """The contents of the meta tags of these names, in the order of the names."""
        return [content for name in names for content in self._meta.get(name, ())]

    def values(self, key: str) -> list[Any]:
        """The values of a JSON-LD property of the page itself, not of its site or its reviews."""
        own = (thing for thing in self.things if not _ABOUT_OTHERS.fullmatch(type_of(thing)))
        return [thing[key] for thing in own if thing.get(key)]

    def names(self, value: Any) -> list[str]:
        """A value as text. It may be a string, a named object, a reference to one, or a list."""
        names = []
        for item in listed(value):
            if isinstance(item, dict):
                same = (t for t in self.things if "@id" in item and t.get("@id") == item["@id"])
                item = item.get("name") or next((t["name"] for t in same if "name" in t), None)
            if isinstance(item, str) and (name := squeeze(unescape(item))):
                names.append(name)
        return names


def listed(value: Any) -> list[Any]:
    return value[:200] if isinstance(value, list) else [value]


def type_of(thing: dict[str, Any]) -> str:
    return " ".join(name for name in listed(thing.get("@type")) if isinstance(name, str))


def is_post(thing: dict[str, Any]) -> bool:
    return bool(_POST.search(type_of(thing)))


def _json_ld(tree: LexborHTMLParser) -> Iterator[Any]:
    for node in tree.css('script[type^="application/ld+json" i]'):
        source = _WRAPPING.sub("", node.text().strip())
        source = source[:-30] + _WRAPPING_END.sub("", source[-30:])
        # Raw line breaks inside strings are a common fault, and mean no harm elsewhere.
        source = re.sub(r"[\t\r\n]", " ", source)
        with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
            parsed = orjson.loads(source.strip().rstrip(";"))
            orjson.dumps([[parsed]])  # Refuses nesting too deep to export.
            yield from parsed if isinstance(parsed, list) else [parsed]


def _things(value: Any) -> Iterator[dict[str, Any]]:
    for item in listed(value):
        if isinstance(item, dict):
            yield item
            for key in ("@graph", "mainEntity", "breadcrumb"):
                yield from _things(item.get(key))
