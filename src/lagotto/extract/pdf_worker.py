"""The process that opens PDFs, run as a script so that it loads nothing but PDFium.

It reads a length and a file from standard input, and answers with lines of JSON: the title, each
page, and last an object with the key `problem`. A file that takes too long or too much memory
ends this process, and what it had sent by then still counts.
"""

import contextlib
import ctypes
import faulthandler
import json
import signal
import sys
import time
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

MAX_MEMORY = 768 * 2**20
MAX_PAGE_SECONDS = 6
MAX_SECONDS = 10
MAX_PAGES = 5_000
MAX_TEXT = 16_000_000
MAX_PAGE_LINKS = 1_000
MAX_URI = 16_384


def messages(data: bytes) -> Iterator[dict[str, Any]]:
    deadline, size = time.process_time() + MAX_SECONDS, 0
    with pypdfium2.PdfDocument(data) as pdf:
        with contextlib.suppress(UnicodeError):
            yield {"title": pdf.get_metadata_value("Title")[:4_000]}
        for number in range(len(pdf)):
            if number >= MAX_PAGES or size > MAX_TEXT or time.process_time() > deadline:
                yield {"problem": f"only the first {number:,} pages of the PDF were read"}
                return
            with contextlib.closing(pdf[number]) as page:
                words = page.get_textpage()
                text = words.get_text_range()[:MAX_TEXT]
                size += len(text)
                yield {"text": text, "links": list(links(pdf, page, words))}
    yield {"problem": ""}


def links(pdf: Any, page: Any, words: Any) -> Iterator[tuple[str, str]]:
    """The target of each link annotation, and the text under it."""
    position, link, box = ctypes.c_int(0), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    target = ctypes.create_string_buffer(MAX_URI)
    for _ in range(MAX_PAGE_LINKS):
        if not pdfium.FPDFLink_Enumerate(page, position, link):
            break
        action = pdfium.FPDFLink_GetAction(link)
        if action and 1 < pdfium.FPDFAction_GetURIPath(pdf, action, target, MAX_URI) <= MAX_URI:
            pdfium.FPDFLink_GetAnnotRect(link, box)
            bottom, top = sorted((box.bottom, box.top))
            anchor = words.get_text_bounded(box.left, bottom, box.right, top)
            yield target.value.decode(errors="replace"), anchor[:1_000]


def answer(data: bytes) -> Iterator[dict[str, Any]]:
    try:
        yield from messages(data)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        yield {"problem": "the PDF needs a password" if locked else "the PDF is damaged"}


def limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):  # A lower limit may be in force.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limit_memory()
    while length := sys.stdin.buffer.readline():
        data = sys.stdin.buffer.read(int(length))
        # This watchdog ends the process even while it is inside native code.
        faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)
        for message in answer(data):
            print(json.dumps(message), flush=True)
            faulthandler.dump_traceback_later(MAX_PAGE_SECONDS, exit=True)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
