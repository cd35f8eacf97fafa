"""The columns of an export, and the choice among them."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from lagotto.core.errors import UsageError, unknown
from lagotto.store.page import Page

_FIRST = {
    "url": "text",
    "status": "whole",
    "content_type": "text",
    "title": "text",
    "text": "text",
    "fetched_at": "time",
    "depth": "whole",
    "parent": "text",
    "relevance": "number",
    "relevant": "flag",
    "categories": "list",
    "truncated": "flag",
    "error": "text",
    "redirected_from": "list",
    "duplicate_of": "text",
    "size": "whole",
    "noindex": "flag",
    "language": "text",
    "published": "time",
    "description": "text",
    "json_ld": "json",
}
_LATER = {"main_text": "text", "kind": "text", "author": "text", "tags": "list"}
"""In a table they follow the user's fields, whose names and places were settled before them."""
_ON_REQUEST = {"markdown": "text"}


class Column(NamedTuple):
    name: str
    type: str
    value: Callable[[Page], Any]
    """Called only for the columns that are written, since a page reads its record on demand."""


def _error(page: Page) -> str | None:
    is_lost = page._stored.fetch.seq in page._folder.lost
    return "its stored copy is damaged or missing" if is_lost else page.error


def _own(types: dict[str, str], taken: Sequence[str] = ()) -> list[Column]:
    columns = []
    for attribute, kind in types.items():
        name = attribute
        while name in taken:
            name = f"page_{name}"
        columns.append(Column(name, kind, _error if name == "error" else attrgetter(attribute)))
    return columns


def _field(name: str, taken: Sequence[str]) -> Column:
    return Column(f"field_{name}" if name in taken else name, "text", lambda p: p.fields[name])


def names_in(typed: str | Sequence[str]) -> list[str]:
    parts = [typed] if isinstance(typed, str) else typed
    names = [name.strip() for part in parts for name in part.split(",") if name.strip()]
    if not names:
        raise UsageError("--columns: name at least one, such as url,title.", "columns")
    return list(dict.fromkeys(names))


def choose(
    names: Sequence[str] | None, fields: Sequence[str], flat: bool, more: Sequence[str] = ()
) -> list[Column]:
    """The named columns, or the usual ones. Each of the user's fields is one if rows are `flat`.

    The names in `more` are the caller's own, and are passed over.
    """
    if flat:
        users = [_field(name, list(_FIRST)) for name in fields]
        taken = [column.name for column in users]
        usual = [*_own(_FIRST), *users, *_own(_LATER, taken)]
        known = {"fields": users} | {c.name: [c] for c in [*usual, *_own(_ON_REQUEST, taken)]}
    else:
        usual = _own(_FIRST | _LATER | {"fields": "json"})
        known = {column.name: [column] for column in [*usual, *_own(_ON_REQUEST)]}
        users = [_field(name, list(known)) for name in fields]
        known |= {column.name: [column] for column in users}
    if names is None:
        return usual
    for name in names:
        if name not in known and name not in more:
            raise unknown("column", name, [*dict.fromkeys([*more, *known])], "columns")
    chosen = {c.name: c for name in names if name not in more for c in known[name]}
    return list(chosen.values())
