"""JSON Lines, CSV and Parquet: one row for each page, with the same columns."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import IO, Any

import orjson

from lagotto.core.errors import import_extra
from lagotto.store.page import Page

COLUMNS = {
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
LATER_COLUMNS = {"main_text": "text", "kind": "text", "author": "text", "tags": "list"}
"""In a table they follow the user's fields, whose names and places were settled before them."""
_ROW_GROUP_BYTES = 32_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
LONGEST_CELL = 32_000
"""Spreadsheets spill a longer cell into the next rows, where its rest could begin a formula."""


def _row(page: Page, columns: Iterable[str]) -> dict[str, Any]:
    row = {name: getattr(page, name) for name in columns}
    if "error" in row and page._stored.fetch.seq in page._folder.lost:
        row["error"] = "its stored copy is damaged or missing"
    return row


def _flat_rows(pages: Iterable[Page], fields: Sequence[str]) -> Iterator[list[Any]]:
    for page in pages:
        own = [page.fields[name] for name in fields]
        yield [*_row(page, COLUMNS).values(), *own, *_row(page, LATER_COLUMNS).values()]


def _flat_names(fields: Sequence[str]) -> list[str]:
    names = [*COLUMNS, *(f"field_{name}" if name in COLUMNS else name for name in fields)]
    for name in LATER_COLUMNS:
        while name in names:
            name = f"page_{name}"
        names.append(name)
    return names


def write_jsonl(pages: Iterable[Page], file: IO[bytes], fields: Sequence[str]) -> None:
    for page in pages:
        row = _row(page, COLUMNS | LATER_COLUMNS) | {"fields": page.fields}
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        # Python's own splitlines, among others, would end a line at these.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
        file.write(line)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, list):
        value = orjson.dumps(value).decode() if value else ""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")[:LONGEST_CELL]
    risky = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return f"'{text}" if risky else text


def write_csv(pages: Iterable[Page], file: IO[bytes], fields: Sequence[str]) -> None:
    line = io.StringIO()
    file.write(",".join(map(_heading, _flat_names(fields))).encode() + b"\r\n")
    # Quoting all text keeps it in one cell, also where the separator is taken to be a semicolon.
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in _flat_rows(pages, fields):
        writer.writerow(map(_cell, row))
        file.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()


def _heading(name: str) -> str:
    return name if name.isidentifier() else '"{}"'.format(str(_cell(name)).replace('"', '""'))


def write_parquet(pages: Iterable[Page], file: IO[bytes], fields: Sequence[str]) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    types = {
        "text": arrow.string(),
        "json": arrow.string(),
        "whole": arrow.int64(),
        "number": arrow.float64(),
        "flag": arrow.bool_(),
        "time": arrow.timestamp("us", "UTC"),
        "list": arrow.list_(arrow.string()),
    }
    kinds = [*COLUMNS.values(), *["text"] * len(fields), *LATER_COLUMNS.values()]
    schema = arrow.schema(zip(_flat_names(fields), (types[kind] for kind in kinds), strict=True))
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(_flat_rows(pages, fields)):
            columns = [
                [orjson.dumps(value).decode() for value in column] if kind == "json" else column
                for kind, column in zip(kinds, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(arrow.table(columns, schema=schema))


def _row_groups(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += 1000 + sum(len(value) for value in row if isinstance(value, str))
        if size >= _ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
