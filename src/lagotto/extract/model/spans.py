"""The plain text and the links of a block's spans."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lagotto.core.records import Block, Span, Style
from lagotto.extract.model.names import words

_NOT_AS_WRITTEN = Style.BREAK | Style.IMAGE | Style.READING | Style.RAISED
_ORDINAL_ENDS = words("st nd rd th er re e ère ème o a TM SM")


def is_exponent(text: str) -> bool:
    """Whether raised text would be misread on the line, as 6 would after 10, and `th` would not."""
    text = text.strip()
    return text not in _ORDINAL_ENDS and text[:1] != "[" and any(map(str.isalnum, text))


def plain_text(spans: Sequence[Span]) -> str:
    """With single spaces, and a line for each line break. An exponent follows a caret."""
    whole, styles = "", 0
    for text, style, _, _ in spans:
        whole += text
        styles |= style
    if not styles & _NOT_AS_WRITTEN:
        return " ".join(whole.split())
    lines = [""]
    for style, run in groupby(spans, lambda span: span.style & _NOT_AS_WRITTEN):
        text = "".join([span.text for span in run])
        if style & Style.BREAK:
            lines.append("")
        elif style == Style.RAISED and is_exponent(text):
            core = text.strip()
            lines[-1] += text.replace(
                core, f"^{core}" if core[1:].isdigit() or len(core) == 1 else f"^({core})"
            )
        elif not style & (Style.IMAGE | Style.READING):
            lines[-1] += text
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def spans_of(block: Block) -> Sequence[Span]:
    return [span for row in block.rows for cell in row for span in cell] or block.spans


def links_in(spans: Sequence[Span]) -> Iterator[tuple[str, str]]:
    """The URL, without its fragment, and the text of each link."""
    for url, run in groupby(spans, lambda span: span[2]):
        if url:
            text = "".join([span.text for span in run if not span.source])
            yield url.partition("#")[0], " ".join(text.split())
