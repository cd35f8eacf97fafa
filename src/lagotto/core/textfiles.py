"""Files that users write, read alike however an editor saved them."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from lagotto.core.errors import UsageError

MAX_TEXT_FILE = 256_000_000
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode_text(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, UTF-16, UTF-32 or else Windows-1252.

    charset-normalizer was measured to be wrong on short files, even when held to these encodings:
    it read 11 of 200 random ASCII passwords as UTF-16.
    """
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8")
    head = data[:200]
    if encoding == "utf-8" and head.count(0) > len(head) // 4:
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8" else encoding, "replace")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def read_bytes(path: str | Path, what: str) -> bytes:
    """The content of a user's file. `what` names it in errors, such as `seed list`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_TEXT_FILE + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot read the {what} {path}: {cause}.") from error
    if len(data) > MAX_TEXT_FILE:
        raise UsageError(f"The {what} {path} is larger than 256 MB. Split it.")
    return data


def read_text(path: str | Path, what: str) -> str:
    text = decode_text(read_bytes(path, what))
    if "\0" in text or text.startswith("PK\x03\x04"):
        raise UsageError(f"The {what} {path} is not a text file. Save it as plain text.")
    return text


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """A TOML document. An error names the line, and the likely cause where there is one."""
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise UsageError(f"{name} is nested too deeply.") from error
    except tomllib.TOMLDecodeError as error:
        hint = ""
        if any(quote in text for quote in "“”‘’"):
            hint = ' Use straight quotes (") around values, not curly ones.'
        elif "\\" in str(error) or "hex" in str(error):
            hint = " Put a value that has backslashes in single quotes."
        elif "\xa0" in text:
            hint = " The file has no-break spaces; replace them with ordinary ones."
        raise UsageError(f"{name} is not valid TOML: {error}.{hint}") from error
