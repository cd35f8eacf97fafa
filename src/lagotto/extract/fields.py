"""What a page says about itself, and the user's own fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import orjson
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from lagotto.core.dates import read_date
from lagotto.core.errors import UsageError
from lagotto.core.urls import normalise

_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "date", "pubdate"),
)
_DESCRIPTION_NAMES = ("description", "og:description", "twitter:description", "dc.description")
_LANGUAGE_NAMES = ("content-language", "dc.language", "og:locale")
_DATE_ELEMENTS = "[itemprop=datePublished], time[pubdate], time.published, article time[datetime]"
_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])", re.I)
_ATTRIBUTE = re.compile(r"(.+?)\s*@([\w:-]+)")
_WRAPPING = re.compile(
    r"^\s*(<!--|(//|/\*)?\s*<!\[CDATA\[(\s*\*/)?)|(-->|(//|/\*)?\s*]]>(\s*\*/)?)$"
)
_FEWEST_TO_GUESS = 40


@dataclass(frozen=True)
class About:
    language: str | None = None
    """The language that the page declares."""
    published: datetime | None = None
    description: str | None = None
    json_ld: list[Any] = field(default_factory=list)


def language_code(tag: str | None) -> str | None:
    """The primary part of a language tag: `pt` for `pt-BR`."""
    found = _LANGUAGE.match(tag or "")
    return found[1].lower() if found and found[1].lower() != "und" else None


def guess_language(text: str) -> str | None:
    """The language of a text that is long enough to tell."""
    if len(text.encode(errors="replace")) < _FEWEST_TO_GUESS:
        return None
    import py3langid

    middle = max(0, len(text) // 2 - 1000)
    return language_code(py3langid.classify(text[middle : middle + 2000])[0])


def describe(html: str) -> About:
    if not html:
        return About()
    tree = LexborHTMLParser(html)
    meta: dict[str, str] = {}
    for node in tree.css("meta[content]"):
        values = node.attributes
        for key in ("name", "property", "itemprop", "http-equiv"):
            if (name := values.get(key)) and (content := (values["content"] or "").strip()):
                meta.setdefault(name.strip().lower(), content)
    json_ld = list(_json_ld(tree))
    root = tree.root.attributes if tree.root else {}
    tags = [root.get("lang"), root.get("xml:lang"), *map(meta.get, _LANGUAGE_NAMES)]
    dates = [*_values(json_ld, "datePublished"), *map(meta.get, _DATE_NAMES)]
    dates += [n.attributes.get("datetime") or _value(n) for n in tree.css(_DATE_ELEMENTS)[:3]]
    descriptions = [*map(meta.get, _DESCRIPTION_NAMES), *_values(json_ld, "description")]
    return About(
        language=next(filter(None, map(language_code, tags)), None),
        published=next(filter(None, (read_date(text) for text in dates if text)), None),
        description=next((" ".join(text.split()) for text in descriptions if text), None),
        json_ld=json_ld,
    )


def _json_ld(tree: LexborHTMLParser) -> Iterator[Any]:
    for node in tree.css('script[type^="application/ld+json" i]'):
        # Raw line breaks inside strings are a common fault, and mean no harm elsewhere.
        source = re.sub(r"[\t\r\n]", " ", _WRAPPING.sub("", node.text().strip()))
        with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
            parsed = orjson.loads(source.strip().rstrip(";"))
            orjson.dumps([[parsed]])  # Refuses nesting too deep to export.
            yield from parsed if isinstance(parsed, list) else [parsed]


def _values(items: list[Any], key: str) -> Iterator[str]:
    for item in items:
        if isinstance(item, dict):
            if isinstance(item.get(key), str):
                yield item[key]
            if isinstance(item.get("@graph"), list):
                yield from _values(item["@graph"], key)


def _value(node: LexborNode) -> str:
    content = node.attributes.get("content")
    return " ".join((node.text() or content or "").split())


def split_selector(selector: str) -> tuple[str, str | None]:
    """`a.next@href` names an attribute of the element."""
    found = _ATTRIBUTE.fullmatch(selector)
    return (found[1], found[2]) if found else (selector, None)


def select_fields(html: str, url: str, selectors: Mapping[str, str]) -> dict[str, str | None]:
    """For each name, the text of the first element that its selector matches."""
    tree = LexborHTMLParser(html)
    fields: dict[str, str | None] = {}
    for name, selector in selectors.items():
        css, attribute = split_selector(selector)
        if (node := tree.css_first(css)) is None:
            fields[name] = None
        elif attribute is None:
            fields[name] = _value(node)
        else:
            value = node.attributes.get(attribute)
            is_link = value and attribute in ("href", "src")
            fields[name] = normalise(value or "", url) if is_link else value
    return fields


def check_selector(setting: str, selector: str) -> None:
    try:
        LexborHTMLParser("").css(split_selector(selector)[0] if setting == "field" else selector)
    except SelectolaxError as error:
        option = setting.replace("_", "-")
        raise UsageError(f"--{option}: {selector!r} is not a CSS selector.", setting) from error
