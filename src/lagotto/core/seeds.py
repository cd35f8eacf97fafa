"""Seeds as people type them, and lists of them as editors and spreadsheets save them."""

import csv
import os
import re
from pathlib import Path

from lagotto.core import plugins
from lagotto.core.errors import UsageError
from lagotto.core.secrets import mask_password
from lagotto.core.textfiles import read_text
from lagotto.core.urls import MAX_URL_LENGTH, host_of, hostname_of, normalise

_SCHEMES = ("http", "https", "ftp", "file")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.I)
_BARE_HOST = re.compile(r"(localhost|\[[\da-f:.]+]|[\w-]+(\.[\w-]+)+\.?)(:\d+)?([/?#].*)?", re.I)
_CELL_EDGE = re.compile(r"""^[^/,;]*([,;])|^[^/]*//[^/,;]*([,;])|["/]([,;])|([,;])["\s]""")
"""A comma or semicolon where no URL would have one."""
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


def _cells(line: str, table: str | None) -> list[str]:
    """A line's cells. A comma may be part of a URL, so it divides only in a table."""
    line = re.sub(r"\s+#(\s.*)?$", "", line)
    if marks := "\t" * ("\t" in line) + (table or ""):
        readings = (next(csv.reader([line], delimiter=mark), []) for mark in marks)
        return next((cells for cells in readings if any(map(_is_address, cells))), [])
    first, *others = re.split(r"[,;\s]+(?=[\"']?(?:https?|ftp)://)", line)
    return [cell.rstrip(",;") for cell in (first, *others)]


def _separator(line: str, so_far: str | None) -> str | None:
    """What divides a table's cells, as a heading or the first line of seeds shows it."""
    if "://" not in line and not _is_address(line):
        return next((mark for mark in ";,|" if mark in line), so_far)
    found = line.count("://") < 2 and _CELL_EDGE.search(line)
    return so_far or (found[found.lastindex or 0] if found else None)


def parse_seed_list(text: str, name: str) -> list[str]:
    """One seed a line, or a column of a table. Comments, and headings above it, are skipped."""
    seeds: list[str] = []
    table, headings = None, 0
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip(_PADDING)
        if not line.strip(",;|\t\"' ") or line.startswith("#"):
            continue
        if not seeds:
            table = _separator(line, table)
        try:
            found = [cell for cell in _cells(line, table) if _is_address(cell)]
            if not found and (seeds or headings >= 5):
                raise UsageError(f"{mask_password(line[:200])!r} is not a URL.")
            urls = [cell for cell in found if "://" in cell] or found
            seeds += map(parse_seed, urls[:1] if table or "\t" in line else urls)
        except (UsageError, csv.Error) as error:
            raise UsageError(f"{name}, line {number}: {error}", "seeds") from error
        headings += not found
    if not seeds:
        raise UsageError(f"{name} holds no URL. Write one on each line.", "seeds")
    return seeds


def read_seed_list(path: str | os.PathLike[str]) -> list[str]:
    return parse_seed_list(read_text(Path(path), "seed list"), os.fspath(path))
