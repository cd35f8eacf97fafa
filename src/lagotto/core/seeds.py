"""Seeds as people type them, and lists of them as editors and spreadsheets save them."""

import os
import re
from pathlib import Path

from lagotto.core import plugins
from lagotto.core.errors import UsageError
from lagotto.core.secrets import mask_password
from lagotto.core.tables import delimiter_of, read_rows
from lagotto.core.textfiles import read_text
from lagotto.core.urls import MAX_URL_LENGTH, host_of, hostname_of, normalise

_SCHEMES = ("http", "https", "ftp", "file")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_BARE_HOST = re.compile(r"(localhost|\[[\da-f:.]+]|[\w-]+(\.[\w-]+)+\.?)(:\d+)?([/?#].*)?", re.I)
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


def _is_address(cell: str) -> bool:
    cell = _unwrap(cell)
    found = "://" in cell[:12] or _BARE_HOST.fullmatch(cell)
    return bool(found) or (cell.startswith((".", "/", "~")) and os.path.exists(cell))


def _addresses(line: str, delimiter: str, name: str, number: int) -> list[str]:
    """A line's seeds. A comma may be part of a URL, so it divides only in a table."""
    line = re.sub(r"\s+#(\s.*)?$", "", line)
    delimiters = f"\t{delimiter}" if "\t" in line else delimiter
    if not delimiters:
        cells = re.split(r"[,;\s]+(?=[\"']?(?:https?|ftp)://)", line)
        return _likeliest([cell.rstrip(",;") for cell in cells])
    for mark in delimiters:
        for _, cells in read_rows([line], mark, name, number):
            if found := _likeliest(cells):
                return found[:1]
    return []


def _likeliest(cells: list[str]) -> list[str]:
    """The cells that are URLs or, if none is, those that are bare hosts or paths."""
    found = [cell for cell in cells if _is_address(cell)]
    return [cell for cell in found if "://" in cell] or found


def _delimiter(line: str, so_far: str) -> str:
    """What divides a table's cells, as a heading or the first line of seeds shows it."""
    if "://" not in line and not _is_address(line):
        # Tabs are left out, since they divide any line that has them.
        return delimiter_of([line.replace("\t", " ")]) or so_far
    edge = line.count("://") < 2 and _CELL_EDGE.search(line)
    return so_far or (edge[edge.lastindex or 0] if edge else "")


def _is_title(heading: str, delimiter: str) -> bool:
    """Whether a heading has its delimiter only as punctuation, and names no column `url`."""
    cells = [cell.strip().lower() for cell in heading.split(delimiter)]
    return "url" not in cells and delimiter not in _PUNCTUATION.sub("", heading)


def parse_seed_list(text: str, name: str) -> list[str]:
    """One seed a line, or a column of a table. Comments, and headings above it, are skipped."""
    seeds: list[str] = []
    delimiter, headings, titled = "", 0, False
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip(_PADDING)
        if not line.strip(",;|\t\"' ") or line.startswith("#"):
            continue
        if not seeds:
            delimiter = _delimiter(line, delimiter)
        # A title's comma is no proof of a table, so each line under it must show its own cells.
        plain = titled and not _CELL_EDGE.search(line)
        found = _addresses(line, "" if plain else delimiter, name, number)
        try:
            if found:
                seeds += map(parse_seed, found)
            elif seeds or headings >= _MOST_HEADINGS:
                raise UsageError(f"{mask_password(line[:200])!r} is not a URL.")
            else:
                headings += 1
                if delimiter and delimiter in line:
                    titled = _is_title(line, delimiter)
        except UsageError as error:
            raise UsageError(f"{name}, line {number}: {error}", "seeds") from error
    if not seeds:
        raise UsageError(f"{name} holds no URL. Write one on each line.", "seeds")
    return seeds


def read_seed_list(path: str | os.PathLike[str]) -> list[str]:
    return parse_seed_list(read_text(Path(path), "seed list"), os.fspath(path))
