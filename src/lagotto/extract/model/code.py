"""Code with its lines and its language, and without the numbers in its gutter."""

import re

from selectolax.lexbor import LexborNode

_GUTTER = re.compile(
    r"line-?_?n(?:o|um|r)|gutter|blob-num|user-select: ?none|select-none"
    r"|(?<![a-z])(?:lnt?|lnr|nums?|rouge-gl)(?![a-z])",
    re.I,
)
_LINE = re.compile(r"(?:^|\s)(?:code-?|token-|ec-|cm-)?line(?:\s|$)")
_LANGUAGE = re.compile(
    r"(?:(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourceCode |src-)|brush: ?)([\w+#.-]+)"
)
_NO_LANGUAGE = frozenset({"default", "none", "plaintext", "plain", "auto", "undefined"})
_NOT_CODE = frozenset({"button", "script", "style", "svg", "template", "-comment"})


def code_of(element: LexborNode) -> str:
    pieces = [""]
    waiting: list[LexborNode | None] = []
    waiting += [*element.iter(include_text=True)][::-1]
    while waiting:
        node = waiting.pop()
        if node is None:
            if pieces[-1][-1:] not in ("", "\n"):
                # A carriage return stands for a line's end, which the source may yet spell out.
                pieces.append("\r")
        elif (tag := node.tag) == "-text":
            pieces.append(node.text_content or pieces.pop())
        elif tag == "br":
            pieces.append("\n")
        elif tag not in _NOT_CODE:
            names = _names(node)
            if _GUTTER.search(names) and _only_numbers(node.text_lexbor()):
                continue
            if tag in ("div", "p", "li", "tr") or _LINE.search(names):
                waiting.append(None)
            waiting += [*node.iter(include_text=True)][::-1]
    text = re.sub("\r+\n?", "\n", "".join(pieces)).replace("\xa0", " ")
    return re.sub(r"\A(?:[ \t]*+\n)+", "", text).rstrip()


def _names(node: LexborNode) -> str:
    values = node.attributes
    unseen = " gutter" if values.get("aria-hidden") == "true" else ""
    return f"{values.get('class') or ''} {values.get('style') or ''}{unseen}"


def _only_numbers(text: str) -> bool:
    return not text.strip("0123456789 \n\t\xa0.:|")


def beside_gutter(rows: list[list[LexborNode]]) -> list[LexborNode]:
    """The cells with the code, if a table only sets line numbers beside it."""
    if not rows or any(len(row) != 2 for row in rows):
        return []
    gutter, code = rows[0]
    if len(rows) == 1 and code.css_first("pre, code"):
        numbers = gutter.text(separator=" ").split()
        is_code = bool(gutter.css_first("pre")) or len(numbers) > 1 or "gutter" in _names(gutter)
    else:
        is_code = bool(_GUTTER.search(_names(gutter))) and "code" in _names(code)
    if is_code and all(_only_numbers(row[0].text_lexbor()) for row in rows):
        return [row[1] for row in rows]
    return []


def language_of(element: LexborNode) -> str:
    """As the element, the `<code>` in it or one of the wrappers around it names it."""
    nodes = [element.css_first("code") or element, element]
    while len(nodes) < 7 and (parent := nodes[-1].parent) and parent.tag not in ("body", "html"):
        nodes.append(parent)
    for node in nodes:
        values = node.attributes
        stated = values.get("data-language") or values.get("data-lang")
        if not stated and node.tag == "pre":
            stated = values.get("lang")
        found = _LANGUAGE.search(f"lang-{stated}" if stated else values.get("class") or "")
        if found and found[1].lower() not in _NO_LANGUAGE:
            return found[1].lower()[:30]
    return ""
