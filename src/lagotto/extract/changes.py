"""What counts as a change to a page, and how to show one."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.records import Block, Document, Headers
from lagotto.core.settings import Settings
from lagotto.core.textfiles import decode_text
from lagotto.extract.alignment import Edit, edits
from lagotto.extract.compression import decode_content
from lagotto.extract.model.doubt import doubtful_in
from lagotto.extract.model.page import Selectors
from lagotto.extract.model.template import Template
from lagotto.extract.noise import is_noise, steady
from lagotto.extract.readers import html_of, read
from lagotto.extract.restless import OFFER, restless_in

_UTF8 = [("Content-Type", "text/html; charset=utf-8")]
_MOST_MASKED = 1_000_000
"""Characters. A larger diff may show a line in which only a clock has changed."""
_CONTEXT = 1

Content = tuple[Headers, bytes]


def content_of(headers: Headers, body: bytes, settings: Settings) -> bytes:
    """A body with its content encoding undone."""
    encoding = ",".join(value for name, value in headers if name.lower() == "content-encoding")
    return decode_content(body, encoding, settings.max_page_size).body


def watched_lines(
    url: str, old: Content, new: Content, settings: Settings, template: Callable[[], Template]
) -> tuple[list[str] | None, list[str] | None]:
    """Of two versions, the lines whose changes count, or None for a file that has no text.

    A page on which the watched selector matches nothing is watched like any other.
    `template` gives that of the page's site, and is called only if the texts differ.
    """
    versions = [_watched(url, *content, settings) for content in (old, new)]
    pages = [version for version in versions if isinstance(version, Document)]
    texts = {tuple(block.text for block in page.blocks) for page in pages}
    counted = _content_of_any(pages, template() if len(texts) > 1 else Template())

    def lines(version: Document | list[str] | None) -> list[str] | None:
        if not isinstance(version, Document):
            return version
        content = [block.text for block in version.blocks if (block.place, block.text) in counted]
        return [line for line in _lines("\n".join([version.title, *content])) if not is_noise(line)]

    return lines(versions[0]), lines(versions[1])


def _watched(
    url: str, headers: Headers, body: bytes, settings: Settings
) -> Document | list[str] | None:
    """A page's model, or the lines of its watched part or of a file."""
    limit = settings.max_page_size
    if not (html := html_of(headers, body, limit)):
        document = read(url, headers, body, limit=limit)
        text, kind = document.text, document.content_type
        if not text and (kind.startswith("text/") or kind.endswith(("json", "xml"))):
            text = decode_text(content_of(headers, body, settings))
        return _lines(text) if text else None
    tree = LexborHTMLParser(html)
    for selector in filter(None, (settings.ignore_selector, settings.drop_selector)):
        _empty(tree.css(selector))
    if settings.watch_selector and (parts := tree.css(settings.watch_selector)):
        return [line for part in parts for line in _part_lines(url, part)]
    _empty(restless_in(tree))
    model = Selectors(settings.content_selector)
    return read(url, _UTF8, (tree.html or "").encode(), limit=limit, model=model, only_model=True)


def _content_of_any(pages: list[Document], template: Template) -> set[tuple[str, str]]:
    """The place and text of each block that is content in some version.

    So a block that the model judges differently in the two is no change. The template has never
    seen new furniture, so it rules out places, and only those outside the content's own element:
    "In stock" repeats across a shop as a menu does.
    """
    content: set[tuple[str, str]] = set()
    spared: set[tuple[str, str]] = set()
    furniture: set[str] = set()
    for page in pages:
        in_site = template.apply(page)
        kept = in_site.content
        content |= {(block.place, block.text) for block in (*page.content, *kept)}
        within = _common_place(kept)
        for block in doubtful_in(in_site):
            if block.place == f"{within}p" or OFFER.search(block.text):
                spared.add((block.place, block.text))
        furniture |= {
            block.place for block in page.content if not f"{block.place} ".startswith(within)
        }
    return {key for key in content if key[0] not in furniture} | spared


def _common_place(blocks: list[Block]) -> str:
    """How the place of everything begins that is in the innermost element around all these."""
    levels = zip(*(block.place.split()[:-1] for block in blocks), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1, levels)
    return "".join(f" {names[0]}" for names in shared) + " "


def differences(
    old: Sequence[str], new: Sequence[str], old_time: float, new_time: float
) -> list[str]:
    """The real changes as the lines of a unified diff. The times are those of the fetches."""
    if not really_differ(old, new, old_time, new_time):
        return []
    lines = []
    for hunk in _hunks(_real_edits(old, new, old_time, new_time)):
        lead = min(_CONTEXT, hunk[0].a)
        trail = min(_CONTEXT, len(old) - hunk[-1].a_end)
        a, b = hunk[0].a - lead, hunk[0].b - lead
        a_end, b_end = hunk[-1].a_end + trail, hunk[-1].b_end + trail
        lines.append(f"@@ -{a + 1},{a_end - a} +{b + 1},{b_end - b} @@")
        for edit in hunk:
            lines += [f" {line}" for line in new[b : edit.b]]
            lines += [f"-{line}" for line in old[edit.a : edit.a_end]]
            lines += [f"+{line}" for line in new[edit.b : edit.b_end]]
            b = edit.b_end
        lines += [f" {line}" for line in new[b:b_end]]
    return lines


def _real_edits(old: Sequence[str], new: Sequence[str], *times: float) -> list[Edit]:
    """Masking is slow, so of a large page only the lines that differ are masked, up to a limit."""
    is_small = sum(map(len, (*old, *new))) <= _MOST_MASKED
    found, left = [], _MOST_MASKED
    for edit in [Edit(0, len(old), 0, len(new))] if is_small else edits(old, new):
        a, a_end, b, b_end = edit
        versions = old[a:a_end], new[b:b_end]
        if (size := sum(len(line) for lines in versions for line in lines)) > left:
            found.append(edit)
            continue
        left -= size
        before, after = ([steady(line, *times) for line in lines] for lines in versions)
        found += [Edit(a + e.a, a + e.a_end, b + e.b, b + e.b_end) for e in edits(before, after)]
    return found


def _hunks(found: list[Edit]) -> list[list[Edit]]:
    """Edits whose context would touch are shown together."""
    hunks: list[list[Edit]] = []
    for edit in found:
        if not hunks or edit.a - hunks[-1][-1].a_end > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(edit)
    return hunks


def really_differ(old: Sequence[str], new: Sequence[str], old_time: float, new_time: float) -> bool:
    """Whether `differences` would find any, without the cost of aligning the lines."""
    return len(old) != len(new) or any(
        a != b and steady(a, old_time, new_time) != steady(b, old_time, new_time)
        for a, b in zip(old, new, strict=True)
    )


def _lines(text: str) -> list[str]:
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]


def _part_lines(url: str, part: LexborNode) -> list[str]:
    if part.tag in ("meta", "input"):
        return _lines(part.attributes.get("content") or part.attributes.get("value") or "")
    # A cell or a row would lose its edges if it were parsed outside a table.
    return _lines(read(url, _UTF8, f"<!doctype html><table>{part.html}".encode()).text)


def _empty(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):
        node.decompose(recursive=False)
