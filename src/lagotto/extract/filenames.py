"""A file's name as its server gives it, and the media types that names suggest."""

import mimetypes
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import collapse_rfc2231_value
from functools import cache
from urllib.parse import unquote

from lagotto.core.records import Headers

# Python's own table lacks these, and the system's differs from machine to machine.
_MORE_TYPES = {
    "application/epub+zip": "epub",
    "application/gzip": "gz tgz",
    "application/octet-stream": "apk deb dmg iso jar msi rpm whl 7z bz2 rar xz z zst",
    "application/msword": "doc",
    "application/rtf": "rtf",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-excel.sheet.binary.macroenabled.12": "xlsb",
    "application/vnd.ms-excel.sheet.macroenabled.12": "xlsm",
    "application/vnd.ms-word.document.macroenabled.12": "docm",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/vnd.openxmlformats-officedocument.presentationml.slideshow": "ppsx",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/x-ndjson": "jsonl ndjson",
    "audio/flac": "flac",
    "audio/midi": "mid midi",
    "audio/mp4": "m4a",
    "audio/ogg": "ogg oga",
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
_LONGEST_HEADER = 2_000


@cache
def _types() -> dict[str, str]:
    built_in = {suffix[1:]: kind for suffix, kind in mimetypes._types_map_default.items()}  # type: ignore[attr-defined]
    return built_in | {e: kind for kind, names in _MORE_TYPES.items() for e in names.split()}


def type_of_name(name: str) -> str:
    """The media type that a file name's extension suggests, or an empty string."""
    _, dot, extension = name.rpartition(".")
    return _types().get(extension.lower(), "") if dot else ""


def usual_extension(media_type: str) -> str:
    """With its dot, or an empty string."""
    listed = _MORE_TYPES.get(media_type, "").split() if "octet" not in media_type else []
    return f".{listed[0]}" if listed else mimetypes.guess_extension(media_type) or ""


def served_name(headers: Headers) -> str:
    """The file name in Content-Disposition (RFC 6266) without any folder, or an empty string."""
    for header, value in headers:
        if header.lower() == "content-disposition":
            name = re.split(r"[/\\]", _filename(value[:_LONGEST_HEADER]))[-1]
            return "".join(filter(str.isprintable, name)).strip(" .")
    return ""


def _filename(disposition: str) -> str:
    with suppress(UnicodeError):  # Many servers send raw UTF-8.
        disposition = disposition.encode("latin-1").decode()
    message = Message()
    with suppress(ValueError, TypeError, LookupError, HeaderParseError):
        message["Content-Type"] = f"attachment; {disposition}"
        names = [value for key, value in message.get_params([]) if key.lower() == "filename"]
        # `filename*` comes last here, and is the one to prefer.
        if isinstance(name := names[-1], tuple):
            return collapse_rfc2231_value(name)
        # Browsers undo these two encodings as well.
        return str(make_header(decode_header(name))) if name.startswith("=?") else unquote(name)
    return ""
