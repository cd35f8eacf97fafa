"""When a page was published: as it declares, as it shows by its headline, or as its URL says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.dates import read_date
from lagotto.extract.declared import Declared, is_post
from lagotto.extract.headline import Headline, ancestors, names_of

_META = (
    *("article:published_time", "og:published_time", "og:article:published_time"),
    *("citation_publication_date", "citation_date", "citation_online_date", "dcterms.issued"),
    *("dc.date.issued", "dcterms.created", "dc.date.created", "dc.date", "dcterms.date"),
    *("parsely-pub-date", "sailthru.date", "article:published", "published_time", "pubdate"),
    *("publish_date", "publish-date", "publishdate", "publication_date", "published-date"),
    *("published", "date"),
)
_ELEMENTS = "[itemprop~=datePublished], time[pubdate], time.published, .dt-published"
# English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio janeiro januari января",
    "february feb februar février févr febrero febbraio fevereiro februari февраля",
    "march mar märz mars marzo março maart марта",
    "april apr avril avr abril abr aprile апреля",
    "may mai mayo maggio maio mei мая",
    "june jun juni juin junio giugno junho июня",
    "july jul juli juillet juil julio luglio julho июля",
    "august aug août agosto augustus августа",
    "september sep sept septembre septiembre settembre setembro сентября",
    "october oct oktober okt octobre octubre ottobre outubro октября",
    "november nov novembre noviembre novembro ноября",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro декабря",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME = r"(?P<month>[^\W\d]{3,10})\.?"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}")
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"\b{_NAME} {_DAY} ?,? ?(?<!\d){_YEAR}",
        rf"{_DAY}\.?[ -](?:de |of )?{_NAME} ?,?[ -](?:de )?{_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        # With slashes the order is a matter of country, unless a number is too large for a month.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d|(?P=month))[/-]{_YEAR}",
    )
]
_HAS_YEAR = re.compile(_YEAR)
_IN_URL = re.compile(rf"[/_-]{_YEAR}([/_-])(?P<month>\d\d?|[a-z]{{3}})\2(?P<day>\d\d?)(?:[/_.-]|$)")
_PACKED_IN_URL = re.compile(r"/(?P<year>20[0-3]\d)(?P<month>[01]\d)(?P<day>[0-3]\d)[/_-]")
_PUBLISHED = re.compile(
    r"(?:publi\w+|posted|written|created|asked|veröffentlicht|\bdate)(?: on| am| le| el)?\W*"
    r"(?:\w+day\W*)?$",
    re.I,
)
_UPDATED = re.compile(
    r"(?:updat|modifi|review|revis|edit|aktualis|actualiz|à jour)[^\d]{0,16}$", re.I
)
_OTHER_EVENT = re.compile(
    r"\b(?:joined|since|until|deadline|due|ends?|expires|accessed|retrieved|born|from"
    r"|release date)\W*$",
    re.I,
)
_DATE_BOX = re.compile(r"date|publish|posted|byline|time|meta", re.I)
_ABOVE, _BELOW = 8, 25
"""How many pieces of text a date that has no label may be from the headline."""
_LONGEST_LINE = 110


def published_of(
    tree: LexborHTMLParser, declared: Declared, headline: Headline, url: str
) -> datetime | None:
    marked = (node for node in tree.css(_ELEMENTS)[:20] if headline.owns(node))
    for text in (
        *declared.names(declared.values("datePublished")),
        *declared.meta(*_META),
        *(_stated_by(node) for node in marked),
        *declared.names(declared.values("dateCreated")),
    ):
        if moment := stated_date(text):
            return moment
    shown = min(_shown(headline), key=lambda found: found[0], default=None)
    in_url = date_in_url(url)
    if shown and not (in_url and shown[0][0]):
        return shown[1]
    return in_url or _last_edit(declared)


def _last_edit(declared: Declared) -> datetime | None:
    """An article that only says when it was edited is of that date. Other pages have none."""
    posts = (thing for thing in declared.things if is_post(thing))
    texts = declared.names([post.get("dateModified") for post in posts])
    if "article" in declared.meta("og:type"):
        texts += declared.meta("article:modified_time", "og:updated_time")
    return next(filter(None, map(stated_date, texts)), None)


def stated_date(text: str) -> datetime | None:
    """The date in a field that is meant to hold one. Programs write year 1 or 1970 for none."""
    moment = read_date(text) or written_date(text[:200])[0]
    return moment if moment and moment.year > 1601 and abs(moment.timestamp()) > 86_400 else None


def written_date(text: str) -> tuple[datetime | None, int]:
    """The first date in a text, and where it begins. 01/02/2024 is not guessed at."""
    matches = (match for form in _FORMS for match in form.finditer(text))
    dates = [(moment, match.start()) for match in matches if (moment := _date(match))]
    return min(dates, key=lambda found: found[1]) if dates else (None, 0)


def date_in_url(url: str) -> datetime | None:
    path = url.partition("?")[0]
    match = _IN_URL.search(path) or _PACKED_IN_URL.search(path)
    return _date(match) if match else None


def _date(match: re.Match[str]) -> datetime | None:
    month = match["month"].lower()
    with suppress(ValueError):
        number = _MONTHS.get(month) or int(month)
        return datetime(int(match["year"]), number, int(match["day"]), tzinfo=UTC)
    return None


def _stated_by(node: LexborNode) -> str:
    values = node.attributes
    return values.get("datetime") or values.get("content") or node.text(separator=" ").strip()


def _dates_a_link(boxes: list[LexborNode]) -> bool:
    """Whether a date stands beside a link in a list, as in an archive."""
    item = next((box for box in boxes if box.tag == "li"), None)
    link = item.css_first("a[href]") if item else None
    if link is None or _HAS_YEAR.search(link.text()):
        return False
    return not re.search("author|user|categor|tag", link.html or "")


def _shown(headline: Headline) -> Iterator[tuple[tuple[int, int], datetime]]:
    """The dates that a page shows as its own, each after a rank in which the least is best."""
    pieces, place = headline.texts
    dated = (
        (index, node, text)
        for index, (node, text) in enumerate(pieces)
        if len(text) <= _LONGEST_LINE and _HAS_YEAR.search(text)
    )
    for index, node, text in islice(dated, 60):
        # The label, and even the day and the month, may be elements of their own.
        before = " ".join(text for _, text in pieces[max(0, index - 3) : index])[-40:]
        before = re.sub(r".*\d{4}", "", before)
        moment, start = written_date(line := f"{before} {text}")
        if moment is None or _OTHER_EVENT.search(line[:start]) or not headline.owns(node):
            continue
        boxes = list(islice(ancestors(node), 3))
        if any(box.tag in ("h1", "table", "tr", "code", "pre") for box in boxes):
            continue
        if _dates_a_link(boxes):
            continue
        near = headline.node is not None and -_ABOVE <= index - place <= _BELOW
        marked = any(box.tag == "time" or _DATE_BOX.search(names_of(box)) for box in boxes)
        distance = index - place if index >= place else 3 * (place - index)
        if boxes[0].tag == "time":
            moment = stated_date(text) or moment
        if _UPDATED.search(line[:start]):
            if near:
                yield (2, distance), moment
        elif _PUBLISHED.search(line[:start]):
            yield (0 if near else 1, distance), moment
        elif len(boxes[0].text().strip()) > _LONGEST_LINE:
            continue
        elif near:
            yield (0 if marked else 1, distance), moment
        elif marked and index >= place:
            yield (3, distance), moment
