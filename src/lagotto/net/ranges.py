"""Going on with a broken download (RFC 9110, section 14)."""

import re

from lagotto.core.records import Headers, Response
from lagotto.net.bodies import declared_length

_CONTENT_RANGE = re.compile(r"bytes[ =](\d{1,19})-(\d{1,19})/(\d{1,19}|\*)")


def _validator(partial: Response) -> str:
    """What proves that the file has not changed. A date cannot vouch for a compressor's bytes."""
    if (etag := partial.header("etag")) and not etag.startswith("W/"):
        return etag
    return "" if partial.header("content-encoding") else partial.header("last-modified")


def _intact(partial: Response) -> bool:
    if not partial.spool:
        return len(partial.body) == partial.size
    return partial.spool.is_file() and partial.spool.stat().st_size == partial.size


def range_headers(partial: Response) -> Headers:
    """The headers that ask for the rest, or none if the download must start again."""
    if not (partial.status == 200 and partial.size and _intact(partial)):
        return []
    rest = ("Range", f"bytes={partial.size}-")
    if validator := _validator(partial):
        return [rest, ("If-Range", validator)]
    # With nothing else to go by, an equal length must vouch for a file that is served in ranges.
    plain = declared_length(partial) and not partial.header("content-encoding")
    return [rest] if plain and partial.header("accept-ranges") == "bytes" else []


def whole_length(partial: Response, answer: Response) -> int | None:
    """The length of the whole file if `answer` is exactly the rest of `partial`."""
    found = _CONTENT_RANGE.fullmatch(answer.header("content-range"))
    if not found or int(found[1]) != partial.size:
        return None
    length = int(found[2]) + 1
    if found[3] not in ("*", str(length)) or declared_length(partial) not in (None, length):
        return None
    # Some servers honour Range but ignore If-Range.
    unchanged = all(answer.header(n) in ("", partial.header(n)) for n in ("etag", "last-modified"))
    same_coding = answer.header("content-encoding") in ("", partial.header("content-encoding"))
    return length if unchanged and same_coding else None


def abandon(partial: Response | None) -> None:
    if partial and partial.spool:
        partial.spool.unlink(missing_ok=True)
