"""A label file: the user's own answer to which URLs are wanted."""

import re
from pathlib import Path

from lagotto.core.errors import UsageError, unknown
from lagotto.core.tables import DELIMITERS, delimiter_of, read_rows
from lagotto.core.textfiles import read_text
from lagotto.core.urls import normalise

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_YES = frozenset({"1", "1.0", "1,0", "yes", "y", "true", "x", "relevant", "wanted"})
_NO = frozenset({"0", "0.0", "0,0", "no", "n", "false", "", "irrelevant", "unwanted"})
_LABEL_HEADINGS = ("label", "relevant", "wanted", "category", "class")

Row = list[str]


def read_wanted(path: str | Path, label: str | None = None) -> set[str]:
    """The wanted URLs in a list of URLs, or in a table of URLs and labels.

    The labels are yes and no, or names, of which `label` picks one with all below it.
    """
    rows = _rows(read_text(path, "label file"), f"The label file {path}")
    entries, has_labels = _entries(rows, path)
    names = {name for _, name in entries}
    if names == {""} and (label or has_labels):
        raise UsageError(f"No URL in the label file {path} has a label.", "labels")
    if label:
        return _under(entries, "/".join(part.strip() for part in label.split("/")).strip("/"))
    if not has_labels:
        return {url for url, _ in entries}
    if others := sorted(name for name in names if name.casefold() not in _YES | _NO):
        raise UsageError(
            f"The label file {path} has labels other than yes and no, such as {others[0]!r}. "
            "Name the wanted one with --label, or put quotes around URLs that have commas.",
            "label",
        )
    return {url for url, name in entries if name.casefold() in _YES}


def _under(entries: list[tuple[str, str]], label: str) -> set[str]:
    prefix = f"{label.casefold()}/"
    if wanted := {url for url, name in entries if f"{name.casefold()}/".startswith(prefix)}:
        return wanted
    raise unknown("label", label, {name for _, name in entries}, "label")


def _rows(text: str, name: str) -> list[Row]:
    """URLs may hold commas and semicolons, so a delimiter must show on top, or in most rows."""
    lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    heading = next((line for line in lines if re.search(r"(?i)\burl\b", line)), "")
    on_top = "" if _URL.search(heading) else delimiter_of([heading])
    in_most = delimiter_of([line for line in lines if _URL.search(line)])
    if on_top or in_most:
        delimiter = min({on_top, in_most} - {""}, key=DELIMITERS.index)
        return [cells for _, cells in read_rows(lines, delimiter, name)]
    return [[cell.strip('" ') for cell in line.strip().split(maxsplit=1)] for line in lines]


def _entries(rows: list[Row], path: str | Path) -> tuple[list[tuple[str, str]], bool]:
    """Each URL with its label, and whether labels have a column. Rows with no URL are skipped."""
    data = [row for row in rows if any(map(_URL.match, row))]
    if not data:
        raise UsageError(
            f"The label file {path} has no URLs. Give one a line, each with its http:// or "
            "https://, and optionally a label after it.",
            "labels",
        )
    url_at = next(n for n, cell in enumerate(data[0]) if _URL.match(cell))
    label_at = _label_column(rows[: rows.index(data[0])], data, url_at, path)
    entries = []
    for row in data:
        if not (url := normalise(_cell(row, url_at))):
            raise UsageError(f"The label file {path} has no URL in {' '.join(row)!r}.", "labels")
        entries.append((url, _cell(row, label_at)))
    return entries, label_at is not None


def _label_column(above: list[Row], data: list[Row], url_at: int, path: str | Path) -> int | None:
    for row in reversed(above):
        names = [cell.casefold() for cell in row]
        if named := [names.index(name) for name in _LABEL_HEADINGS if name in names]:
            return named[0]
    others = {n for row in data for n, cell in enumerate(row) if cell and n != url_at}
    if len(others) > 1:
        raise UsageError(
            f"The label file {path} has several columns besides the URL. Add a heading row "
            "that calls one of them 'label', and put quotes around URLs that have commas.",
            "labels",
        )
    return others.pop() if others else None


def _cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""
