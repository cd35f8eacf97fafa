"""Secrets that a server sends back, in a page or a header, are masked before anything sees them.

A mask is as long as what it covers, so lengths and offsets stay true. It carries a number, so
that a link or a form which held the secret still works: on the way out the mask is undone.
"""

import html
import json
import mmap
import re
from collections import deque
from itertools import count
from pathlib import Path
from urllib.parse import quote, quote_plus

SHORTEST_SECRET = 6
"""Anything shorter would match ordinary words."""
SESSION_SECRETS = 32
_MASK = re.compile(rb"\*[0-9a-f]{1,3}\*+")


def _spellings(secret: str) -> list[bytes]:
    """The ways in which pages, URLs and scripts write a text, longest first."""
    escaped, in_json = html.escape(secret), json.dumps(secret)[1:-1]
    forms = {secret, quote(secret, safe=""), quote(secret), quote_plus(secret), in_json, escaped}
    forms |= {html.escape(secret, quote=False), in_json.replace("/", "\\/")}
    forms |= {escaped.replace("&#x27;", "&#39;"), escaped.replace("&#x27;", "&#039;")}
    return sorted((form.encode() for form in forms), key=lambda form: (-len(form), form))


class Echoes:
    """The secrets that one site knows."""

    def __init__(self) -> None:
        self._masks: dict[bytes, bytes] = {}
        self._echoed_by: dict[bytes, set[str]] = {}
        self._passing: deque[list[bytes]] = deque()
        self._numbers = count()

    def add(self, secret: str, lasting: bool = True) -> None:
        """Of the secrets that do not last, such as session ids, only the latest are watched."""
        if len(secret) < SHORTEST_SECRET or secret.encode() in self._masks:
            return
        added = [spelling for spelling in _spellings(secret) if spelling not in self._masks]
        for spelling in added:
            number = next(self._numbers) % 0x1000
            self._masks[spelling] = (b"*%x" % number).ljust(len(spelling), b"*")
        if not lasting:
            self._passing.append(added)
        if len(self._passing) > SESSION_SECRETS:
            for spelling in self._passing.popleft():
                del self._masks[spelling]
                self._echoed_by.pop(spelling, None)
        self._masks = dict(sorted(self._masks.items(), key=lambda item: -len(item[0])))

    def mask(self, data: bytes, origin: str) -> bytes:
        for spelling, mask in self._masks.items():
            if spelling in data:
                self._echoed_by.setdefault(spelling, set()).add(origin)
                data = data.replace(spelling, mask)
        return data

    def mask_file(self, path: Path) -> None:
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            for spelling, mask in self._masks.items():
                start = 0
                while (start := content.find(spelling, start)) >= 0:
                    content[start : start + len(mask)] = mask

    def unmask(self, data: bytes, origin: str, url_encoded: bool = False) -> bytes:
        """Put back what `origin` itself echoed, and so knows already."""
        if b"**" not in data:
            return data
        echoed = {self._masks[s]: s for s, origins in self._echoed_by.items() if origin in origins}

        def original(match: re.Match[bytes]) -> bytes:
            if (spelling := echoed.get(match[0])) is None:
                return match[0]
            if not url_encoded:
                return spelling
            return quote(html.unescape(spelling.decode()), safe="%/").encode()

        return _MASK.sub(original, data)
