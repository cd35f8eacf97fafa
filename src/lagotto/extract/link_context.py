"""The words around a link and the elements above it, for strategies that learn from them."""

from selectolax.lexbor import LexborNode

from lagotto.extract.html_text import BREAK
from lagotto.extract.links import squeeze

REACH = 100
"""How many characters of context are taken on each side of a link."""
PATH_LENGTH = 6
_MOST_STEPS = 12


class Surroundings:
    """Describes the links of one page, whose blocks have been marked with `BREAK`."""

    def __init__(self) -> None:
        self._paths: dict[int, str] = {}

    def of(self, node: LexborNode, anchor: str) -> tuple[str, str]:
        """The context and the tag path of a link."""
        context = f"{_beside(node, False)}{anchor}{_beside(node, True)}"
        return squeeze(context), self._path(node.parent, PATH_LENGTH)

    def _path(self, node: LexborNode | None, length: int) -> str:
        """Such as `main ul.menu li`."""
        if node is None or not length or (tag := node.tag) in ("body", "html", None):
            return ""
        key = node.mem_id + length
        if (path := self._paths.get(key)) is None:
            classes = (node.attributes.get("class") or "")[:40].split()
            step = f"{tag}.{classes[0]}" if classes else tag
            path = self._paths[key] = f"{self._path(node.parent, length - 1)} {step}".lstrip()
        return path


def _beside(node: LexborNode, forward: bool) -> str:
    """The text on one side of a node, up to the edge of its block."""
    text = ""
    for _ in range(_MOST_STEPS):
        sibling = node.next if forward else node.prev
        if sibling is None:
            if (parent := node.parent) is None:
                break
            node = parent
            continue
        node = sibling
        if node.is_comment_node:
            continue
        piece = node.text_lexbor()
        text = text + piece[: 2 * REACH] if forward else piece[-2 * REACH :] + text
        if BREAK in text or len(text) > REACH:
            break
    if forward:
        text = text.partition(BREAK)[0]
        return text if len(text) <= REACH else text[:REACH].rpartition(" ")[0] or text[:REACH]
    text = text.rpartition(BREAK)[2]
    return text if len(text) <= REACH else text[-REACH:].partition(" ")[2] or text[-REACH:]
