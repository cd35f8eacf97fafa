"""Office files and e-books as HTML, by anydoc. This runs inside `worker.py`."""

import contextlib
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any
from xml.etree import ElementTree

import anydoc
import olefile

MAX_STEP_SECONDS = 15
MAX_CELLS = 200_000
MAX_TEXT = 16_000_000
_LARGEST_PROPERTIES = 1_000_000
_LARGEST_REWRITTEN = 50_000_000
_PROBLEMS = {
    anydoc.EncryptedError: "the document needs a password",
    anydoc.ResourceLimitError: "the document takes too much time or memory to read",
}
# As OOXML, OpenDocument and EPUB name them. OpenDocument's `creator` is the last editor.
_PROPERTIES = {
    "title": ("title",),
    "authors": ("initial-creator", "creator"),
    "keywords": ("keywords", "keyword", "subject"),
    "created": ("created", "creation-date", "date"),
}
_STYLES = {"bold": "b", "italic": "i", "strike": "s", "code": "code"}
_TEXT_PART = re.compile(r"word/(?:document|footnotes|endnotes)\.xml|ppt/slides/\w+\.xml")
_RAISED_RUN = re.compile(
    rb'((?:<w:vertAlign w:val="superscript" ?/>|<a:rPr [^<>]*baseline="[1-9][^<>]*>)'
    rb"(?:<(?!/[wa]:[rp]>|[wa]:t[ >])[^<>]*>){0,20}<[wa]:t(?: [^<>]*)?>)([^<]+)"
)
_RAISE, _LOWER = "\ufdd0", "\ufdd1"
"""Noncharacters, which no text holds."""


def answer(data: bytes, layout: bool) -> Iterator[dict[str, Any]]:
    # Properties are a bonus, and a damaged archive can fail in a dozen ways.
    with contextlib.suppress(Exception):
        yield _zip_properties(data) if data.startswith(b"PK") else _ole_properties(data)
    with contextlib.suppress(Exception):
        yield {"links": _cell_links(data)}
        data = _mark_exponents(data)
    try:
        document = anydoc.to_document(data)
    except anydoc.ConvertError as error:
        yield {"problem": _PROBLEMS.get(type(error), "the document is damaged")}
        return
    writer = _Writer(document.notes)
    html = writer.blocks(document.blocks) + writer.notes()
    yield {"html": html[:MAX_TEXT].replace(_RAISE, "<sup>").replace(_LOWER, "</sup>")}
    if writer.cells > MAX_CELLS:
        yield {"problem": f"only the first {MAX_CELLS:,} cells of the document were read"}
    else:
        yield {"problem": "only the start of the document was read" * (len(html) > MAX_TEXT)}


def _zip_properties(data: bytes) -> dict[str, list[str]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = (n for n in archive.namelist() if n.endswith(("docProps/core.xml", "meta.xml", ".opf")))
    part = min(parts, key=len)
    found: dict[str, list[str]] = {}
    for element in ElementTree.fromstring(archive.open(part).read(_LARGEST_PROPERTIES)).iter():
        if text := (element.text or "").strip():
            found.setdefault(element.tag.rpartition("}")[2], []).append(text)
    if not part.endswith(".opf"):
        found.pop("subject", None)  # Only in an e-book is it a tag.
    return {
        key: next((found[name] for name in names if name in found), [])
        for key, names in _PROPERTIES.items()
    }


def _ole_properties(data: bytes) -> dict[str, list[str]]:
    stated = olefile.OleFileIO(io.BytesIO(data)).get_metadata()
    encoding = f"cp{(stated.codepage or 1252) % 2**16}"
    texts = {"title": stated.title, "authors": stated.author, "keywords": stated.keywords}
    found = {key: [text.decode(encoding, "replace")] for key, text in texts.items() if text}
    return found | {"created": [stated.create_time.isoformat()] if stated.create_time else []}


def _cell_links(data: bytes) -> list[str]:
    """Where the cells of a workbook link to, which anydoc leaves out."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/_rels/")]
    return [
        relation.get("Target", "")
        for part in parts[:100]
        for relation in ElementTree.fromstring(archive.open(part).read(MAX_TEXT))
        if relation.get("Type", "").endswith("/hyperlink")
    ][:MAX_CELLS]


def _mark_exponents(data: bytes) -> bytes:
    """anydoc has no style for raised text, and would read ten to the sixth as 106."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > _LARGEST_REWRITTEN:
        return data
    marked = {}
    for name in filter(_TEXT_PART.fullmatch, archive.namelist()):
        xml, count = _RAISED_RUN.subn(rf"\1{_RAISE}\2{_LOWER}".encode(), archive.read(name))
        if count:
            marked[name] = xml
    if not marked:
        return data
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as rewritten:
        for name in archive.namelist():
            rewritten.writestr(name, marked.get(name) or archive.read(name))
    return copy.getvalue()


class _Writer:
    def __init__(self, notes: Sequence[anydoc.Note]) -> None:
        self._notes = notes
        self._numbers = {note.id: number for number, note in enumerate(notes, 1)}
        self.cells = 0

    def notes(self) -> str:
        items = "".join(f"<li>{self.blocks(note.blocks)}</li>" for note in self._notes)
        return items and f"<ol>{items}</ol>"

    def blocks(self, blocks: Sequence[anydoc.Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: anydoc.Block) -> str:
        if table := block.table:
            return self._table(table)
        if listed := block.list:
            tag = "ul" if listed.marker == "bullet" else "ol"
            items = "".join(f"<li>{self._tight(item.blocks)}</li>" for item in listed.items)
            return f'<{tag} start="{listed.start}">{items}</{tag}>'
        if block.kind == "block_quote":
            return f"<blockquote>{self.blocks(block.blocks or ())}</blockquote>"
        if block.kind == "code_block":
            language = escape(block.lang or "")
            return f'<pre><code class="language-{language}">{escape(block.text or "")}</code></pre>'
        if block.kind == "math":
            return _formula(block.text, "block")
        tag = f"h{block.level}" if block.kind == "heading" else "p"
        return f"<{tag}>{self._inlines(block.content)}</{tag}>"

    def _tight(self, blocks: Sequence[anydoc.Block]) -> str:
        if len(blocks) == 1 and blocks[0].kind == "paragraph":
            return self._inlines(blocks[0].content)
        return self.blocks(blocks)

    def _table(self, table: anydoc.Table) -> str:
        rows = []
        for number, slots in enumerate(table.grid):
            self.cells += len(slots)
            if self.cells > MAX_CELLS:
                break
            tag = "th" if number < table.header_rows else "td"
            cells = (self._tight(cell.blocks) if (cell := slot.cell) else "" for slot in slots)
            rows.append(f"<tr><{tag}>{f'</{tag}><{tag}>'.join(cells)}</{tag}></tr>")
        role = " role=presentation" if table.kind == "layout" else ""
        return f"<table{role}>{''.join(rows)}</table>"

    def _inlines(self, inlines: Sequence[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                html, style = escape(inline.text or ""), inline.style
                for name, tag in _STYLES.items():
                    html = f"<{tag}>{html}</{tag}>" if getattr(style, name, False) else html
                return html
            case "link":
                html, target = self._inlines(inline.content), inline.target
                if target and target.kind != "anchor":
                    return f'<a href="{escape(target.value)}">{html}</a>'
                return html
            case "note_ref":
                return f"[{self._numbers.get(inline.note_id or '', '*')}]"
            case "math":
                return _formula(inline.text, "inline")
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
            case "line_break":
                return "<br>"
        return f" {escape(inline.alt)} " if inline.alt else ""


def _formula(tex: str | None, display: str) -> str:
    annotation = f'<annotation encoding="application/x-tex">{escape(tex or "")}</annotation>'
    return f"<math display={display}><semantics>{annotation}</semantics></math>"
