"""Which URLs and media types are the files that the user hunts, and which are not pages at all."""

import mimetypes
from fnmatch import fnmatchcase
from functools import cache

from lagotto.core.patterns import compile_regex
from lagotto.core.settings import Settings
from lagotto.core.urls import extension_of

# Python's own table lacks these, and the system's differs from machine to machine.
_MORE_TYPES = {
    "application/epub+zip": "epub",
    "application/gzip": "gz tgz",
    "application/octet-stream": "apk deb dmg iso jar msi rpm whl 7z bz2 rar xz z zst",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "audio/flac": "flac",
    "audio/midi": "mid midi",
    "audio/mp4": "m4a",
    "audio/ogg": "oga ogg",
    "audio/wav": "wav",
    "audio/x-ms-wma": "wma",
    "font/woff": "eot otf ttf woff woff2",
    "image/webp": "webp",
    "text/markdown": "md",
    "video/mp4": "m4v",
    "video/ogg": "ogv",
    "video/x-flv": "flv",
    "video/x-matroska": "mkv",
    "video/x-ms-wmv": "wmv",
}
_NOT_PAGES = (
    *("image/", "audio/", "video/", "font/", "text/css", "text/javascript"),
    *("application/" + rest for rest in ("vnd.", "ms", "epub", "gzip", "zip", "octet-stream")),
    *("application/" + rest for rest in ("javascript", "postscript", "wasm", "x-tar", "x-dvi")),
)
_VAGUE_TYPES = frozenset({"application/octet-stream", "text/plain"})
_PAGE_TYPES = frozenset({"text/html", "application/xhtml+xml"})


@cache
def _types() -> dict[str, str]:
    built_in = {suffix[1:]: kind for suffix, kind in mimetypes._types_map_default.items()}  # type: ignore[attr-defined]
    return built_in | {e: kind for kind, names in _MORE_TYPES.items() for e in names.split()}


def guess_type(url: str) -> str:
    """The media type that a URL's extension suggests, or an empty string."""
    return _types().get(extension_of(url), "")


def is_media(url: str) -> bool:
    """Whether the URL names an image, a recording, an archive or a like file with no links."""
    # Wikis name the page about a file after it, as in /wiki/File:Wren.jpg.
    name = url.partition("?")[0].rpartition("/")[2]
    return guess_type(url).startswith(_NOT_PAGES) and ":" not in name and "%3A" not in name


class Targets:
    """The user's --target-type and --target-url."""

    def __init__(self, settings: Settings) -> None:
        names = [name.lower() for name in settings.target_type]
        self._extensions = tuple(f".{name.lstrip('*.')}" for name in names if "/" not in name)
        self._globs = [name for name in names if "/" in name]
        self._implied = {_types().get(e[1:]) for e in self._extensions} - {None, *_VAGUE_TYPES}
        self._url = compile_regex(settings.target_url) if settings.target_url else None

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
        return self._named_like_one(url) or bool(self._url and self._url.search(url))

    def is_target(self, url: str, content_type: str) -> bool:
        """Whether a successful response is a target. A web page named `a.pdf` is no PDF."""
        if self.wants_type(content_type) or (self._url and self._url.search(url)):
            return True
        return content_type not in _PAGE_TYPES and self._named_like_one(url)
