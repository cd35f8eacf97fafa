"""Downloads that are sent while they are being written."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import IO
from urllib.parse import quote

from fastapi.responses import StreamingResponse

_CHUNK = 1 << 16
Write = Callable[[IO[bytes]], object]


def _chunks(write: Write) -> Iterator[bytes]:
    """A pipe holds the writer back, and ends it when the reader goes away."""
    reading, writing = os.pipe()

    def fill() -> None:
        with open(writing, "wb") as sink:
            write(sink)

    with ThreadPoolExecutor(1) as thread, open(reading, "rb") as source:
        written = thread.submit(fill)
        # A short chunk is the last, and must not pass for a whole file if the writer failed.
        while len(chunk := source.read(_CHUNK)) == _CHUNK:
            yield chunk
        written.result()
        yield chunk


def download(write: Write, filename: str) -> StreamingResponse:
    """An error in the first chunk is raised here. A later one breaks the connection."""
    chunks = _chunks(write)
    name = quote(re.sub(r"[^\w .-]", "_", filename[-120:]))
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
        # Crawled bytes stay inert even in a browser that shows them after all.
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    body = chain([next(chunks)], chunks)
    return StreamingResponse(body, headers=headers, media_type="application/octet-stream")
