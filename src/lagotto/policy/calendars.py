"""Calendars: pages with a date in the URL that go on for ever and differ only in dates."""

import re
from dataclasses import dataclass, field
from datetime import date

from lagotto.core.records import Document
from lagotto.policy.novelty import Novelty, without_noise

PATIENCE = 100
"""How many dated pages in a row may show nothing but another date."""
FIRST_YEAR, YEARS_AHEAD = 1900, 10
_MONTHS = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR, _SMALL = r"(?:19|20)\d\d", rf"(?:[0-3]?\d|w[0-5]?\d|{_MONTHS})"
_DATE = re.compile(
    rf"(?<![a-z\d])(?:{_YEAR}(?:(?:[/_.-]|%2f|&\w+=){_SMALL}){{1,2}}"
    rf"|(?:{_SMALL}(?:[/_.-]|%2f|&\w+=)){{1,2}}{_YEAR}"
    rf"|{_YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?"
    r"|1\d{7}00(?:000)?"  # Unix time, on a full hour
    r"|(?:cal|calendar|kalender|calendrier|calendario|agenda|year|month|week|day|date)"
    r"(?:[/=_-]|[./]?\w{0,4}\?\w+=)-?\d+(?:[/-]\d\d?){0,2})(?![a-z\d])",
    re.I,
)
_DATE_HINT = re.compile(r"1\d\d\d|20\d\d|[cCkK]al|agenda|[yY]ear|[mM]onth|[wW]eek|[dD]a[yt]")
_NAMES = re.compile(
    rf"\b(?:{_MONTHS}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b"
)
_NUMBER = re.compile(r"-?\d+(?:st|nd|rd|th)?")
_ANY_YEAR = re.compile(rf"(?<!\d){_YEAR}")
_YEAR_IN_DATE = re.compile(r"(?<!\d)\d{4}(?=(?:[/_.-]|&\w+=)\d\d?(?!\d))|(?<=year=)\d{4}")


def has_date(url: str) -> bool:
    start = url.find("/", 8)
    return bool(_DATE_HINT.search(url, start) and _DATE.search(url, start))


def without_month(url: str) -> str:
    """The URL with a month's name as a number, so that all months have one shape."""
    return _NAMES.sub("1", url.lower()) if "20" in url or "19" in url else url


@dataclass(slots=True)
class Calendar:
    """The dated pages under one prefix: its months, its days and whatever they list."""

    streaks: dict[str, int] = field(default_factory=dict)
    """For each shape of URL, the pages fetched since the calendar last showed something new."""
    novelty: Novelty = field(default_factory=Novelty)

    def is_spent(self, shape: str) -> bool:
        return self.streaks.get(shape, 0) >= PATIENCE

    def observe(self, url: str, shape: str, document: Document) -> None:
        path = url.split("/", 3)[-1]
        # Far from the present, a new line or two is a counter or an advertisement.
        if self.novelty.add(_undated_content(path, document)) > (0 if _is_plausible(path) else 2):
            self.streaks = {known: n for known, n in self.streaks.items() if n >= PATIENCE}
        elif len(self.streaks) < 100 or shape in self.streaks:
            self.streaks[shape] = self.streaks.get(shape, 0) + 1


def _is_plausible(path: str) -> bool:
    years = [int(digits) for digits in _YEAR_IN_DATE.findall(path)]
    last = date.today().year + YEARS_AHEAD
    return not years or any(FIRST_YEAR <= year <= last for year in years)


def _undated_content(path: str, document: Document) -> set[str]:
    """The lines and links of a page, with every date blanked out."""
    found = _DATE.search(path)
    own = re.findall(r"\d{1,18}", found[0] if found else path)
    near = {str(abs(int(number) + step)) for number in own for step in (-1, 0, 1)}

    def blank(line: str) -> str:
        named, names = _NAMES.subn("#", line)
        numbers = re.findall(r"\d+", named)
        is_date = names or _ANY_YEAR.search(line) or any(len(n) == 4 for n in near & set(numbers))
        if is_date or not re.search(r"[^\W\d]", line):
            return re.sub(r"#(?:\W*#)+", "#", _NUMBER.sub("#", named))
        return _NUMBER.sub(
            lambda n: "#" if n[0].lstrip("-0") in near or n[0] == "0" else n[0], line
        )

    lines = without_noise(f"{document.title}\n{document.text[:20_000]}".lower()).split("\n")
    targets = (link.url.split("/", 3)[-1].lower() for link in document.links[:500])
    return set(map(blank, {*lines, *map(without_noise, targets)}))
