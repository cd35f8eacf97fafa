"""Other forms for the stored records that pywb would replay garbled."""

from typing import IO, Any

from lagotto.extract.compression import decode_content
from lagotto.store import records

_KNOWN_TO_PYWB = ("", "identity", "gzip", "x-gzip", "deflate")
_OUTDATED = ("content-encoding", "content-length")


def decoded_response(record: Any, file: IO[bytes], limit: int) -> bytes | None:
    """A response without its Brotli or Zstandard, if it has such, and all of it can be undone.

    `file` stands at the record's first byte, and is left there.
    """
    http = record.http_headers
    if record.rec_type != "response" or not http:
        return None
    encoding = http.get_header("Content-Encoding", "")
    if encoding.lower() in _KNOWN_TO_PYWB or record.length > limit:
        return None
    start = file.tell()
    stored = records.read_payload(file, start)
    packed = b"".join(stored.chunks)
    file.seek(start)
    body, problem = decode_content(packed, encoding, limit)
    if problem or body == packed:
        return None
    headers = [
        (f"X-Crawler-{name}" if name.lower() in _OUTDATED else name, value)
        for name, value in stored.headers
    ]
    headers.append(("Content-Length", str(len(body))))
    head = records.http_head(f"{http.protocol} {http.statusline}", headers)
    changed = {"WARC-Payload-Digest": records.digest_of([body]), "Content-Length": ""}
    return records.packed_record(dict(record.rec_headers.headers) | changed, head + body)


def mended_revisit(record: Any, original_url: str, original_digest: str) -> bytes | None:
    """A revisit that leads to its original as it is exported, unless it does so already.

    It loses its headers. Those of format 1 may be of another payload, though their profile says
    otherwise: only a revisit that was cut from an equal payload has WARC-Truncated.
    """
    fields = dict(record.rec_headers.headers)
    original = {"WARC-Refers-To-Target-URI": original_url, "WARC-Payload-Digest": original_digest}
    sound = not record.length or "WARC-Truncated" in fields
    if sound and original.items() <= fields.items():
        return None
    if not sound and fields["WARC-Profile"] != records.NOT_MODIFIED:
        fields["WARC-Profile"] = records.SAME_TEXT
    emptied = dict.fromkeys(("Content-Type", "Content-Length", "WARC-Truncated"), "")
    return records.packed_record(fields | original | emptied, b"")
