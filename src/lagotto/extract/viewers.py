"""The files that are named inside the URL of a viewer, such as PDF.js or an office preview."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl

from lagotto.core.records import Link
from lagotto.core.urls import normalise

_DOCUMENT = r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub)"
_MAY_NAME_ONE = re.compile(rf"{_DOCUMENT}|view|pdf", re.I).search
_NAMES_DOCUMENT = re.compile(rf"[^?#]*{_DOCUMENT}(?:[?#]|$)", re.I).match
_IS_VIEWER = re.compile(r"viewer|pdf[._-]?js|/gview$|/op/(?:view|embed)\.aspx$", re.I).search
_PARAMETERS = frozenset({"file", "url", "src", "pdf", "doc", "document"})


def viewed_links(url: str, links: Sequence[Link]) -> Iterator[Link]:
    """A link to each file that the page at `url`, or one that it links to, would show."""
    for link in [link for link in (Link(url), *links) if "?" in link[0]]:
        if _MAY_NAME_ONE(link.url) and (file := _viewed_file(link.url)):
            role = link.role if link.role == "nofollow" else "page"
            yield link._replace(url=file, kind="src", role=role)


def _viewed_file(url: str) -> str | None:
    address, _, query = url.partition("?")
    is_viewer = bool(_IS_VIEWER(address))
    # A script on the server takes a path to mean a file on its disk, which has no such URL.
    runs_in_browser = is_viewer and address.endswith((".html", ".htm", "/"))
    for name, value in parse_qsl(query):
        if name.lower() in _PARAMETERS:
            is_file = bool(_NAMES_DOCUMENT(value))
            if value.startswith(("http://", "https://")):
                is_shown = is_viewer or is_file
            else:
                is_shown = runs_in_browser and (is_file or value.startswith("/"))
            if is_shown and (file := normalise(value, url)) and file.startswith(("http", "file")):
                return file
    return None
