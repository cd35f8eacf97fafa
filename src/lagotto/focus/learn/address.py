"""The parts of a URL that links are grouped by."""

import re
from urllib.parse import unquote

_LETTER, _DIGIT = re.compile(r"\D"), re.compile(r"\d")
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_+-]")
_EXTENSION = re.compile(r"\.([a-zA-Z]\w{0,4})$")
_DEEPEST = 5


def form_of(title: str) -> str:
    """How a name is written: `AA` for Claude Monet, `Aa` for Red kite, `A9` for Apollo 11."""
    starts = (word[0] for word in title.split()[:4])
    return "".join("A" if c.isupper() else "9" if c.isdigit() else "a" for c in starts)


class Address:
    __slots__ = ("extension", "folders", "host", "name", "query")

    def __init__(self, url: str) -> None:
        path, _, self.query = url.partition("?")
        self.host, _, path = path.partition("://")[2].partition("/")
        *self.folders, name = path.split("/")
        match = _EXTENSION.search(name)
        self.name, self.extension = (name[: match.start()], match[1]) if match else (name, "")

    def folder(self, depth: int | None = None) -> str:
        """The host and the first `depth` folders, or all of them."""
        return f"{self.host}/{'/'.join(self.folders[:depth])}"

    def title(self) -> str:
        """The last part of the URL that says something, as words."""
        name = self.name if self.name not in ("", "index") else "".join(self.folders[-1:])
        return _BREAK.sub(" ", unquote(f"{name} {self.query}"[:120])).strip()

    def shape(self) -> str:
        """The URL's pattern, such as /*/*/a9.html."""
        folders = "*/" * min(len(self.folders), _DEEPEST)
        letters = "a" if _LETTER.search(self.name) else ""
        digits = "9" if _DIGIT.search(self.name) else ""
        extension = f".{self.extension.lower()}" if self.extension else ""
        query = "?" if self.query else ""
        return f"/{folders}{letters}{digits}{extension}{query}"

    def seen_from(self, page: "Address") -> str:
        """Which way a link to this address leads."""
        if self.host != page.host:
            return "out"
        if self.folders == page.folders:
            return "beside"
        if self.folders[: len(page.folders)] == page.folders:
            return "down"
        return "up" if page.folders[: len(self.folders)] == self.folders else "across"
