"""Choosing pages: by SQL where the database knows, and by reading the page where it does not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypedDict, get_args

from lagotto.core import options
from lagotto.core.dates import Moment, first_moment, moment_after
from lagotto.core.errors import UsageError, unknown
from lagotto.core.languages import language_code
from lagotto.core.options import checked
from lagotto.core.patterns import compile_pattern
from lagotto.core.records import PageKind
from lagotto.core.settings import Settings
from lagotto.core.urls import first_id, host_id, host_of, last_id, normalise
from lagotto.extract.sniffing import HTML, XHTML
from lagotto.policy.targets import Targets
from lagotto.store.categories import category_paths
from lagotto.store.folder import Folder
from lagotto.store.page import Page
from lagotto.text.taxonomy.tree import find_path

_IN_CATEGORY = """categories != '[]' AND EXISTS (SELECT 1 FROM json_each(fetches.categories)
    WHERE substr(value || '/', 1, length(?) + 1) = ? || '/')"""


class Filters(TypedDict, total=False):
    """Every filter that is given must hold. None is the same as leaving one out."""

    relevant: bool | None
    min_relevance: float | None
    category: str | None
    """A path or an unambiguous name. Its children count."""
    site: str | None
    """A host, as `Crawl.hosts` names it."""
    failed: bool | None
    """Whether the page has an error."""
    status: int | str | Sequence[int | str] | None
    """Such as 200, `4xx` or `200,404`. 0 stands for no response."""
    language: str | Sequence[str] | None
    since: Moment | None
    until: Moment | None
    """These two look at `Page.date`."""
    duplicates: bool
    """False leaves duplicates out."""
    type: str | Sequence[str] | None
    """Extensions or media types, such as `pdf,docx` or `image/*`."""
    kind: str | Sequence[str] | None
    """As `Page.kind` has it, such as `article,document`."""
    allow: str | Sequence[str] | None
    deny: str | Sequence[str] | None
    """These two are URL patterns, as for a crawl."""


@dataclass
class Selection:
    conditions: list[str] = field(default_factory=list)
    parameters: list[object] = field(default_factory=list)
    tests: list[Callable[[Page], bool]] = field(default_factory=list)

    @property
    def where(self) -> str:
        return " AND ".join(f"({condition})" for condition in self.conditions) or "1"

    def require(self, condition: str, *parameters: object) -> None:
        self.conditions.append(condition)
        self.parameters += parameters

    def passes(self, page: Page) -> bool:
        return all(test(page) for test in self.tests)


def _words(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [word.strip().lower() for item in values for word in str(item).split(",")]


def _status_condition(status: object) -> str:
    ranges = []
    for word in _words(status):
        if not re.fullmatch(r"0|[1-9](\d\d|xx)", word, re.A):
            raise UsageError(f"--status: {word!r} is not a status, such as 200 or 4xx.", "status")
        ranges.append(f"status BETWEEN {word.replace('x', '0')} AND {word.replace('x', '9')}")
    return " OR ".join(ranges) or "1"


def _languages(typed: object) -> set[str | None]:
    for word in _words(typed):
        if not language_code(word):
            raise UsageError(f"--language: {word!r} is not a code, such as en or de.", "language")
    return set(map(language_code, _words(typed)))


def _type_test(typed: object) -> Callable[[Page], bool]:
    targets = Targets(Settings(target_type=checked("type", options.words, ",".join(_words(typed)))))
    return lambda page: targets.is_target(
        page.url,
        HTML if page.content_type == XHTML and targets.wants_type(HTML) else page.content_type,
    )


def _url_test(name: str, typed: str | Sequence[str]) -> Callable[[Page], bool]:
    patterns = [compile_pattern(p) for p in getattr(Settings().updated({name: typed}), name)]
    return lambda page: any(matches(page.url) for matches in patterns) == (name == "allow")


def _kind_test(typed: object) -> Callable[[Page], bool]:
    kinds = _words(typed)
    for kind in kinds:
        if kind not in get_args(PageKind):
            raise unknown("kind", kind, get_args(PageKind), "kind")
    return lambda page: page.kind in kinds


def select(folder: Folder, filters: Filters) -> Selection:
    for name in filters.keys() - Filters.__annotations__.keys():
        raise unknown("filter", name, Filters.__annotations__, name)
    chosen = Selection()
    if (relevant := filters.get("relevant")) is not None:
        chosen.require("relevant" if relevant else "NOT relevant")
    if (least := filters.get("min_relevance")) is not None:
        chosen.require("relevance >= ?", checked("min_relevance", options.share, least))
    if (category := filters.get("category")) is not None:
        path = find_path(category, category_paths(folder))
        chosen.require(_IN_CATEGORY, path, path)
    if site := filters.get("site"):
        host = host_of(normalise(site if "://" in site else f"http://{site}") or "")
        ids = (first_id(host), last_id(host), host_id(host))
        chosen.require("url_id BETWEEN ? AND ? AND host = ?", *ids)
    if (failed := filters.get("failed")) is not None:
        chosen.require("error != ''" if failed else "error = ''")
    if (status := filters.get("status")) is not None:
        chosen.require(_status_condition(status))
    if filters.get("duplicates") is False:
        chosen.require("duplicate_of IS NULL")
    # The tests that need no reading come first.
    if allow := filters.get("allow"):
        chosen.tests.append(_url_test("allow", allow))
    if deny := filters.get("deny"):
        chosen.tests.append(_url_test("deny", deny))
    if types := filters.get("type"):
        chosen.tests.append(_type_test(types))
    if kinds := filters.get("kind"):
        chosen.tests.append(_kind_test(kinds))
    if language := filters.get("language"):
        codes = _languages(language)
        chosen.tests.append(lambda page: page.language in codes)
    if (first := first_moment(filters.get("since"), "since")) is not None:
        chosen.tests.append(lambda page: page.date.timestamp() >= first)
    if (after := moment_after(filters.get("until"), "until")) is not None:
        chosen.tests.append(lambda page: page.date.timestamp() < after)
    return chosen
