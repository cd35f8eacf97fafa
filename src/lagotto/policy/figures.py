"""The numbers on a page that are data, and not its date, its counters or its calendar grid."""

import re

from lagotto.policy.novelty import without_stamps

MONTHS = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_COUNTED = r"(?:results?|items?|products?|match(?:es)?|hits?|views?|visitors?|queries|online)"
_NO_DATA = re.compile(
    "|".join(
        (
            r"\b(?=[a-f-]*\d)(?=[\d-]*[a-f])[\da-f-]{8,}\b",  # a token
            r"(?<![\d.])\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}",
            rf"(?<![\d.])\d\d?(?:st|nd|rd|th|\.)? (?:{MONTHS}\b"
            r"|(?:de )?[^\W\d]{3,},? (?:de )?(?=(?:19|20)\d\d\b))",
            rf"\b(?:{MONTHS}|week|kw|day|page|of|{_COUNTED})\b:? #?\d+(?![.,]?\d)",
            rf"(?<![\d.])\d+ {_COUNTED}\b|\(\d+\)|\bw\d\d?\b",
            r"(?<![\d.])(?:18|19|20|21)\d\d(?![.,]?\d)",
        )
    )
)
_CLOCK = re.compile(r"\d\d?:\d\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WEEKS, _RUN = 53, 4
# Where a page is skimmed, the cells of a grid's row run together.
_GRIDS = " ".join("".join(map(str, range(1, days + 1))) * 2 for days in range(28, 32))


def figures(text: str) -> list[str]:
    text = without_stamps(text[:20_000].lower())
    if len(_CLOCK.findall(text)) == 1:
        text = _CLOCK.sub("", text)
    numbers = _NUMBER.findall(_NO_DATA.sub(" ", text))
    digits = "".join(numbers)
    if "11121314" in digits or "15161718" in digits:
        return [n for n in numbers if not (_small(n) or (len(n) > 2 and n[-5:] in _GRIDS))]
    return _without_runs(numbers)


def _small(number: str) -> int:
    """The value of what could be a day or a week, and 0 for any other number."""
    return int(number) if len(number) < 3 and int(number) <= _WEEKS else 0


def _without_runs(numbers: list[str]) -> list[str]:
    """Leave out numbers that count up, as the days of a week or the links of a pager do."""
    kept: list[str] = []
    run: list[str] = []
    for number in numbers:
        if not (run and _follows(run[-1], number)):
            kept += run if len(run) < _RUN else ()
            run = []
        run.append(number)
    return kept + run if len(run) < _RUN else kept


def _follows(before: str, number: str) -> bool:
    if not (before + number).isdigit() or len(before + number) > 18:
        return False
    return int(number) == int(before) + 1 or (int(number) == 1 and 28 <= int(before) <= 31)
