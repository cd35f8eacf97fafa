"""The visible text of an HTML tree, with a line for each block."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

BREAK = "\x1e"
"""Marks the edge of a block in the tree's text. Python counts it as white space."""
_SPACES = re.compile("   *")


def tag_ids(names: Iterable[str]) -> frozenset[int]:
    """The parser's numbers for these elements, which are quicker to ask for than names."""
    parser = LexborHTMLParser("")
    return frozenset(parser.create_node(name).tag_id for name in names)


_BLOCK_NAMES = (
    "address article aside blockquote center details dialog div dl fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header legend main menu nav ol p pre section summary table ul"
)
_EDGES = {
    **dict.fromkeys(tag_ids(_BLOCK_NAMES.split()), (BREAK, BREAK)),
    **dict.fromkeys(
        tag_ids(("br", "hr", "li", "dt", "dd", "tr", "caption", "option")), (BREAK, "")
    ),
    **dict.fromkeys(tag_ids(("td", "th", "button", "label", "select")), ("", " ")),
}


def mark_blocks(root: LexborNode) -> None:
    """Put `BREAK` at the edges of the blocks under `root`, and a space after each cell."""
    edges_of = _EDGES.get
    for node in root.traverse():
        if edges := edges_of(node.tag_id):
            if edges[0]:
                node.insert_before(edges[0])
            if edges[1]:
                node.insert_after(edges[1])


def asks_for_scripts(noscript: LexborNode) -> bool:
    text = noscript.text_lexbor()
    return len(text) < 400 and "javascript" in text.lower()


def keep_lines(pre: LexborNode) -> None:
    """Make the line ends of preformatted text count as the edges of blocks."""
    pre.replace_with(pre.text_lexbor().replace("\n", BREAK))


def lay_out(marked: str) -> str:
    """From the text of a marked tree to lines, with single spaces between words."""
    for space in "\n\t\r\f\xa0":
        marked = marked.replace(space, " ")
    return _SPACES.sub(" ", "\n".join(filter(None, map(str.strip, marked.split(BREAK)))))
