"""Seeds as people type them, and lists of them as editors and spreadsheets save them."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from lagotto.core import plugins
from lagotto.core.errors import UsageError
from lagotto.core.secrets import mask_password
from lagotto.core.tables import delimiter_of, read_rows
from lagotto.core.textfiles import read_text
from lagotto.core.units import count_of
from lagotto.core.urls import MAX_URL_LENGTH, has_public_suffix, host_of, hostname_of, normalise

log = logging.getLogger("lagotto")

_SCHEMES = ("http", "https", "ftp", "file")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_BARE_HOST = re.compile(r"(localhost|\[[\da-f:.]+]|[\w-]+(\.[\w-]+)+\.?)(:\d+)?([/?#].*)?", re.I)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = re.compile(rf"{_OCTET}(?:\.{_OCTET}){{3}}")
_PRIVATE_NAME = re.compile(r"(?!v?\d+\.)[\w.-]+\.[^\W\d_][\w-]+")
"""Unlike a number, a date or a version, it neither begins with a number nor ends in one."""
_RESERVED = (".test", ".example", ".localhost", ".local", ".internal")
_HEADING = re.compile(r"(?:web ?)?(?:url|site|address|link|host|domain|seed|ip|homepage)s?", re.I)
_CELL_EDGE = re.compile(r"""^[^/,;]*([,;])|^[^/]*//[^/,;]*([,;])|["/]([,;])|([,;])["\s]""")
"""A comma or semicolon where no URL would have one."""
_PUNCTUATION = re.compile(r"[,;] |\d,\d{3}\b")
_MOST_HEADINGS = 5
_PADDING = " \t\r\n\xa0\u200b\ufeff"
_QUOTES = (('"', '"'), ("'", "'"), ("<", ">"), ("“", "”"), ("‘", "’"))


def _unwrap(text: str) -> str:
    text = text.strip(_PADDING)
    wrapped = len(text) > 1 and (text[0], text[-1]) in _QUOTES
    return text[1:-1].strip(_PADDING) if wrapped else text


def _guess_scheme(bare: str) -> str:
    """HTTPS, except where a development server is the likelier thing."""
    host = host_of(normalise(f"https://{bare}") or "")
    name = hostname_of(host)
    plain = host != name or name.endswith(("localhost", "]")) or name.replace(".", "").isdigit()
    return "http" if plain and not re.match(r"[^/]*:8?443\b", bare) else "https"


def parse_seed(seed: str | os.PathLike[str]) -> str:
    """The normal form of a URL, with or without its scheme, or of a local folder or file."""
    text = _unwrap(os.fspath(seed))
    shown = repr(mask_password(text[:200]))
    path = os.path.expanduser(text)
    bare_host = _BARE_HOST.fullmatch(text)
    # A folder named example.org is more likely an earlier crawl than a site to read.
    if os.path.exists(path) and not (bare_host and os.path.exists(f"{path}/crawl.sqlite")):
        uri = Path(path).resolve().as_uri()
        text = uri.removesuffix("/") + "/" if os.path.isdir(path) else uri
    elif bare_host or (text.startswith("//") and _BARE_HOST.fullmatch(text[2:])):
        text = f"{_guess_scheme(text.lstrip('/'))}://{text.lstrip('/')}"
    elif not (scheme := _SCHEME.match(text)):
        raise UsageError(f"{shown} is neither a URL nor a folder that exists.", "seeds")
    elif (name := scheme[1].lower()) not in _SCHEMES and name not in plugins.declared("fetchers"):
        raise UsageError(f"{shown} cannot be crawled. Use http, https, ftp or a folder.", "seeds")
    if re.match(r"[^/]*//[^/?#]*:[^/?#]*@", text):
        raise UsageError(
            f"{shown} holds a password, which would be stored. Leave it out, put USER:PASSWORD "
            "in a variable, and add --auth env:VARIABLE.",
            "seeds",
        )
    if (url := normalise(text)) is None or len(url) > MAX_URL_LENGTH:
        raise UsageError(f"{shown} is not a valid URL.", "seeds")
    return url


class _Likeness(IntEnum):
    """How much a cell looks like a seed. The column with the highest sum holds the seeds."""

    NONE = 0
    DOUBTFUL = 1
    """An IP address or a private name, which could also be a version or a file's name."""
    HOST = 3
    URL = 10


def _likeness(cell: str) -> _Likeness:
    cell = _unwrap(cell)
    if "://" in cell[:12]:
        return _Likeness.URL
    if not (bare := _BARE_HOST.fullmatch(cell)):
        is_path = cell.startswith((".", "/", "~")) and os.path.exists(cell)
        return _Likeness.DOUBTFUL if is_path else _Likeness.NONE
    name = bare[1].rstrip(".").lower()
    if "." not in name or name.startswith("[") or has_public_suffix(name):
        return _Likeness.HOST
    if not (_IPV4.fullmatch(name) or _PRIVATE_NAME.fullmatch(name)):
        return _Likeness.NONE
    return _Likeness.HOST if bare[3] or name.endswith(_RESERVED) else _Likeness.DOUBTFUL


class _Line(NamedTuple):
    number: int
    text: str
    cells: list[str]
    likeness: list[_Likeness]
    in_table: bool


def _split(number: int, line: str, delimiter: str, name: str) -> _Line:
    """A comma may be part of a URL, so it divides only in a table."""
    text = re.sub(r"\s+#(\s.*)?$", "", line)
    marks = f"\t{delimiter}" if "\t" in text else delimiter
    cells = [cell.rstrip(",;") for cell in re.split(r"[,;\s]+(?=[\"']?(?:https?|ftp)://)", text)]
    for mark in marks:
        cells = next((row for _, row in read_rows([text], mark, name, number)), [])
        if any(map(_likeness, cells)):
            break
    in_table = bool(marks) and len(cells) > 1
    return _Line(number, line, cells, [_likeness(cell) for cell in cells], in_table)


def _delimiter(line: str, so_far: str) -> str:
    """What divides a table's cells, as a heading or the first line of seeds shows it."""
    if "://" not in line and not _likeness(line):
        # Tabs are left out, since they divide any line that has them.
        return delimiter_of([line.replace("\t", " ")]) or so_far
    edge = line.count("://") < 2 and _CELL_EDGE.search(line)
    return so_far or (edge[edge.lastindex or 0] if edge else "")


def _is_title(heading: str, delimiter: str) -> bool:
    """Whether a heading has its delimiter only as punctuation, and names no column `url`."""
    cells = [cell.strip().lower() for cell in heading.split(delimiter)]
    return "url" not in cells and delimiter not in _PUNCTUATION.sub("", heading)


def _lines(text: str, name: str) -> Iterator[_Line]:
    delimiter, titled, begun = "", False, False
    for number, raw in enumerate(text.split("\n"), 1):
        # A tab at either end stands beside an empty cell.
        line = raw.strip(_PADDING.replace("\t", ""))
        bare = line.strip(_PADDING)
        if not bare.strip(",;|\t\"' ") or bare.startswith("#"):
            continue
        # Once a heading's delimiter has uncovered a seed, other punctuation is only a cell's text.
        if not begun and not (delimiter and any(_split(number, bare, delimiter, name).likeness)):
            delimiter = _delimiter(bare, delimiter)
        # A title's comma is no proof of a table, so each line under it must show its own cells.
        plain = titled and not _CELL_EDGE.search(bare)
        is_tabbed = "\t" in bare
        found = _split(number, line if is_tabbed else bare, "" if plain else delimiter, name)
        begun = begun or any(found.likeness)
        if not begun and delimiter and delimiter in bare:
            titled = _is_title(bare, delimiter)
        yield found


def _seed_column(lines: list[_Line]) -> int:
    """The column that looks most like seeds, of those that are headed as such if there are any."""
    sums: Counter[int] = Counter()
    headed: set[int] = set()
    for line in lines:
        if line.in_table and any(line.likeness):
            sums.update({at: int(value) for at, value in enumerate(line.likeness) if value})
        elif line.in_table and not sums:
            headed |= {at for at, cell in enumerate(line.cells) if _HEADING.fullmatch(cell)}
    # Under the heading `site` there may be only names, with the URLs beside them.
    headed = {at for at in headed if 4 * sums[at] >= max(sums.values(), default=0)}
    return max(sorted(sums), key=lambda at: (at in headed, sums[at]), default=0)


def _seeds_in(line: _Line, column: int) -> list[str]:
    rated = list(zip(line.cells, line.likeness, strict=True))
    urls = [cell for cell, likeness in rated if likeness is _Likeness.URL]
    if not line.in_table or sum(map(bool, line.cells)) == 1 == line.likeness.count(_Likeness.HOST):
        return urls or [cell for cell, likeness in rated if likeness]
    return [cell for cell, likeness in rated[column : column + 1] if likeness] or urls[:1]


def parse_seed_list(text: str, name: str) -> list[str]:
    """One seed a line, or a column of a table. Comments, and headings above it, are skipped."""
    lines = list(_lines(text, name))
    seeds: list[str] = []
    column, headings, skipped = _seed_column(lines), 0, []
    for line in lines:
        try:
            if found := _seeds_in(line, column):
                seeds += map(parse_seed, found)
            elif line.in_table and any(line.cells[:column] + line.cells[column + 1 :]):
                if seeds and any(line.cells[column : column + 1]):
                    skipped.append(line.number)
            elif seeds or headings >= _MOST_HEADINGS:
                raise UsageError(f"{mask_password(line.text.strip()[:200])!r} is not a URL.")
            else:
                headings += 1
        except UsageError as error:
            raise UsageError(f"{name}, line {line.number}: {error}", "seeds") from error
    if not seeds:
        raise UsageError(f"{name} holds no URL. Write one on each line.", "seeds")
    if skipped:
        rows = count_of(len(skipped), "row")
        log.warning("%s: skipped %s with no URL, the first on line %d.", name, rows, skipped[0])
    return seeds


def read_seed_list(path: str | os.PathLike[str]) -> list[str]:
    return parse_seed_list(read_text(Path(path), "seed list"), os.fspath(path))
