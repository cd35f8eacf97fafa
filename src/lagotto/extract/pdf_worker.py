"""A PDF's properties and pages, by PDFium. This runs inside `worker.py`."""

import contextlib
import ctypes
import math
import re
import time
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

MAX_STEP_SECONDS = 6
MAX_SECONDS = 10
MAX_PAGES = 5_000
MAX_TEXT = 16_000_000
MAX_PAGE_LINKS = 1_000
MAX_URI = 16_384
MAX_PAGE_LINES = 2_000
_PROPERTIES = {
    "title": "Title",
    "authors": "Author",
    "keywords": "Keywords",
    "created": "CreationDate",
}
_DATE = re.compile(r"^(?:D:)?(\d{8})(\d{6})?(?:([+-]\d\d)'?(\d\d))?.*", re.S)


def messages(data: bytes, layout: bool) -> Iterator[dict[str, Any]]:
    deadline, size = time.process_time() + MAX_SECONDS, 0
    with pypdfium2.PdfDocument(data) as pdf:
        yield properties(pdf)
        for number in range(len(pdf)):
            if number >= MAX_PAGES or size > MAX_TEXT or time.process_time() > deadline:
                yield {"problem": f"only the first {number:,} pages of the PDF were read"}
                return
            with contextlib.closing(pdf[number]) as page:
                words = page.get_textpage()
                text = words.get_text_range()[:MAX_TEXT]
                size += len(text)
                # The first page's layout is always wanted, for the title.
                laid_out = list(lines(words, text)) if layout or not number else []
                yield {"text": text, "links": list(links(pdf, page, words)), "lines": laid_out}
    yield {"problem": ""}


def properties(pdf: Any) -> dict[str, list[str]]:
    found = {}
    for key, name in _PROPERTIES.items():
        with contextlib.suppress(UnicodeError):
            found[key] = [pdf.get_metadata_value(name)[:4_000]]
    # From PDF's own form of a date to ISO 8601.
    found["created"] = [_DATE.sub(r"\1T\2\3\4", d).rstrip("T") for d in found.get("created", ())]
    return found


def lines(words: Any, text: str) -> Iterator[tuple[list[str], float, float]]:
    """Each line's cells, height and bottom edge."""

    def box(position: int) -> Any:
        found = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(words, index(position), found)
        return found

    def font_size(position: int) -> float:
        """As it is printed: many programs set type at size 1 and then scale it."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(words, index(position), matrix)
        size = pdfium.FPDFText_GetFontSize(words, index(position))
        return float(abs(size) * math.hypot(matrix.c, matrix.d))

    def index(position: int) -> int:
        return int(pdfium.FPDFText_GetCharIndexFromTextIndex(words, position))

    for number, line in enumerate(re.finditer(r"\S(?:[^\r\n]*\S)?", text)):
        if number == MAX_PAGE_LINES:
            yield [text[line.start() :]], 0, 0
            return
        start = line.start()
        bottom = round(box(start).bottom, 1)
        # An initial or a mark may have a size of its own, so the middle one of three counts.
        middle = start + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        height = sorted(map(font_size, (start, middle, line.end() - 1)))[1]
        cells = []
        # A line that is drawn in one piece has no columns.
        if pdfium.FPDFText_CountRects(words, index(start), len(line[0])) > 1:
            for gap in re.finditer(" +", line[0]):
                end, after = line.start() + gap.start(), line.start() + gap.end()
                if box(after).left - box(end - 1).right > 1.2 * height:
                    cells.append(text[start:end])
                    start = after
        yield [*cells, text[start : line.end()]], round(height * 2) / 2, bottom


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


def answer(data: bytes, layout: bool) -> Iterator[dict[str, Any]]:
    try:
        yield from messages(data, layout)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        yield {"problem": "the PDF needs a password" if locked else "the PDF is damaged"}
