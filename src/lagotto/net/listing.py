"""A folder as a web page, so that folders are crawled like everything else."""

import html
from collections.abc import Iterable
from urllib.parse import unquote

from lagotto.core.records import Response
from lagotto.core.urls import normalise, path_of

LISTING_TYPE = "text/html; charset=utf-8"
_RESERVED = frozenset(b'%?#\\;"<>')


def _href(name: bytes) -> str:
    """Escapes no more than it must, so that the URL equals that of a link written by hand."""
    return "./" + "".join(
        f"%{b:02X}" if b in _RESERVED or not 32 < b < 127 else chr(b) for b in name
    )


def set_listing(response: Response, names: Iterable[bytes]) -> None:
    """Make the body a page that links to each name. The name of a folder ends with a slash."""
    title = html.escape(f"Index of {unquote(path_of(response.request.url))}")
    items = "".join(
        f'<li><a href="{html.escape(_href(name))}">'
        f"{html.escape(name.decode(errors='replace'))}</a>\n"
        for name in sorted(names)
    )
    page = f"<!doctype html>\n<title>{title}</title>\n<h1>{title}</h1>\n<ul>\n{items}</ul>\n"
    response.body = page.encode()
    response.size = len(response.body)
    response.headers = [("Content-Type", LISTING_TYPE), ("Content-Length", str(response.size))]


def relative_url(base: str, path: bytes) -> str:
    """The URL of a relative path below the folder at `base`."""
    return normalise(_href(path), base) or base
