"""PDF: the text, the title, the links and the blocks."""

from itertools import islice
from typing import Any

from lagotto.core.records import Document, Link
from lagotto.extract.isolation import ask
from lagotto.extract.links import (
    MAX_ANCHOR,
    MAX_LINKS,
    TOO_MANY_LINKS,
    Resolver,
    squeeze,
    with_written_links,
)
from lagotto.extract.pdf_layout import Line, blocks_of, largest_text
from lagotto.extract.properties import printable, properties_of, title_of
from lagotto.extract.sniffing import PDF


def read_pdf(url: str, body: bytes, detail: bool, model: bool = False) -> Document:
    messages = ask("pdf_worker", body, layout=model)
    said = messages[0] | messages[-1] if messages else {}
    pages = [message for message in messages if "text" in message]
    text = printable("\n".join(page["text"] for page in pages)).strip()
    lines = [_lines(page) for page in pages]
    largest = largest_text(lines[0]) if lines else ""
    links = with_written_links(_annotations(url, pages), text, detail)
    problem = said.get("problem", "the PDF takes too much time or memory to read")
    problem = problem or (TOO_MANY_LINKS if len(links) > MAX_LINKS else "")
    return Document(
        content_type=PDF,
        title=title_of(*said.get("title", ()), largest, *text[:200].split("\n")),
        text=text,
        links=links[:MAX_LINKS],
        truncated=bool(problem and text),
        problem=problem,
        properties=properties_of(said),
        blocks=blocks_of(lines) if model else [],
    )


def _lines(page: dict[str, Any]) -> list[Line]:
    lines: list[Line] = []
    for texts, height, bottom in page["lines"]:
        cells = [squeeze(printable(text)) for text in texts]
        # PDFium may start a line for a cell that is far to the right.
        if lines and abs(lines[-1].bottom - bottom) < 0.2 * height:
            lines[-1].cells.extend(cells)
        else:
            lines.append(Line(cells, height, bottom))
    return lines


def _annotations(url: str, pages: list[dict[str, Any]]) -> list[Link]:
    resolver = Resolver(url)
    annotations = (annotation for page in pages for annotation in page["links"])
    return [
        Link(target, squeeze(printable(anchor))[:MAX_ANCHOR])
        for reference, anchor in islice(annotations, MAX_LINKS + 1)
        if (target := resolver.resolve(reference)) and target != url
    ]
