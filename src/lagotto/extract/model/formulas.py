"""Formulas as TeX, from MathML and from the markup of KaTeX, MathJax and Sphinx."""

import re

from selectolax.lexbor import LexborNode

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|(\\begin\{.*)", re.S)
_FORMS = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mover": "{}^{}",
    "munder": "{}_{}",
    "munderover": "{}_{}^{}",
    "mfrac": r"\frac{}{}",
    "mroot": r"\sqrt[{1}]{0}",
}
_JOINS = {"mtr": " & ", "mtable": r" \\ ", "mfenced": ", "}
_AROUND = {
    "msqrt": (r"\sqrt{", "}"),
    "mtable": (r"\begin{matrix}", r"\end{matrix}"),
    "mfenced": ("(", ")"),
    "mtext": (r"\text{", "}"),
}
_DEEPEST = 40


def tex_of(element: LexborNode) -> tuple[str, bool]:
    """The formula that an element shows, if any, and whether it stands on a line of its own."""
    if math := element.css_first("math"):
        source = math.css_first('annotation[encoding*="tex" i]')
        tex = source.text_lexbor() if source else math.attributes.get("alttext") or _convert(math)
        return tex.strip(), math.attributes.get("display") == "block"
    if element.tag == "script":
        return element.text_lexbor().strip(), "display" in (element.attributes.get("type") or "")
    if element.tag == "img":
        return (element.attributes.get("alt") or "").strip(), False
    if found := _DELIMITED.fullmatch(element.text_lexbor().strip()):
        return "".join(found.groups("")).strip(), found.lastindex not in (1, 4)
    return "", False


def _convert(node: LexborNode, depth: int = 0) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    children = [child for child in node.iter() if child.is_element_node and depth < _DEEPEST]
    parts = [_convert(child, depth + 1) for child in children] or [node.text_lexbor().strip()]
    if (form := _FORMS.get(tag)) and len(parts) == form.count("{"):
        bare = tag != "mfrac" and tag != "mroot"
        return form.format(*(p if bare and len(p) == 1 else f"{{{p}}}" for p in parts))
    opening, closing = _AROUND.get(tag, ("", ""))
    return opening + _JOINS.get(tag, "").join(parts) + closing
