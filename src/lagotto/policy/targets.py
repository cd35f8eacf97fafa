"""Which URLs and media types are the files that the user hunts, and which are not pages at all."""

from fnmatch import fnmatchcase
from urllib.parse import quote

from lagotto.core.patterns import compile_regex
from lagotto.core.settings import Settings
from lagotto.core.urls import extension_of
from lagotto.extract.filenames import type_of_name
from lagotto.extract.sniffing import is_office

_NOT_PAGES = (
    *("image/", "audio/", "video/", "font/", "text/css", "text/javascript"),
    *("application/" + rest for rest in ("vnd.", "ms", "epub", "gzip", "zip", "octet-stream")),
    *("application/" + rest for rest in ("javascript", "postscript", "wasm", "x-tar", "x-dvi")),
)
_VAGUE_TYPES = frozenset({"application/octet-stream", "text/plain"})
_PAGE_TYPES = frozenset({"text/html", "application/xhtml+xml"})


def guess_type(url: str) -> str:
    """The media type that a URL's extension suggests, or an empty string."""
    return type_of_name(f".{extension_of(url)}")


def is_media(url: str) -> bool:
    """Whether the URL names an image, a recording, an archive or another file that is no page."""
    # Wikis name the page about a file after it, as in /wiki/File:Wren.jpg.
    name = url.partition("?")[0].rpartition("/")[2]
    return guess_type(url).startswith(_NOT_PAGES) and ":" not in name and "%3A" not in name


class Targets:
    """The user's --target-type and --target-url."""

    def __init__(self, settings: Settings) -> None:
        names = [name.lower() for name in settings.target_type]
        self._extensions = tuple(f".{name.lstrip('*.')}" for name in names if "/" not in name)
        self._globs = [name for name in names if "/" in name]
        self._implied = {type_of_name(e) for e in self._extensions} - {"", *_VAGUE_TYPES}
        self._url = compile_regex(settings.target_url) if settings.target_url else None
        self._needs_both = settings.match == "all" and bool(names and self._url)
        by_text = settings.topic or settings.like or settings.target_text or settings.categories
        self.reads_documents = bool(by_text or not (names or self._url))
        """False in a hunt for files alone, which has no use for office files of other types."""

    def is_asset(self, url: str) -> bool:
        """Whether the URL names a file that is fetched only if it is a target."""
        return is_media(url) and not (self.reads_documents and is_office(guess_type(url)))

    def wants_type(self, content_type: str) -> bool:
        return content_type in self._implied or any(
            fnmatchcase(content_type, glob) for glob in self._globs
        )

    def _named_like_one(self, url: str) -> bool:
        if url.partition("?")[0].lower().endswith(self._extensions):
            return True
        return bool(self._globs) and any(fnmatchcase(guess_type(url), g) for g in self._globs)

    def wants_url(self, url: str) -> bool:
        """Whether the URL alone says that this is a target."""
        return self._combine(self._named_like_one(url), url)

    def is_target(self, url: str, content_type: str, filename: str = "") -> bool:
        """Whether a successful response is a target. A web page named `a.pdf` is no PDF.

        `filename` is the name that its server gives it.
        """
        return self._combine(self._is_of_type(url, content_type, filename), url)

    def _combine(self, of_type: bool, url: str) -> bool:
        matches = bool(self._url and self._url.search(url))
        return (of_type and matches) if self._needs_both else (of_type or matches)

    def _is_of_type(self, url: str, content_type: str, filename: str) -> bool:
        if self.wants_type(content_type):
            return True
        if content_type in _PAGE_TYPES:
            return False
        if filename and self._named_like_one(f"file:///{quote(filename)}"):
            return True
        return self._named_like_one(url)
