"""Spans as Markdown. Text gets a backslash only where it could otherwise be read as markup.

The rules are those of CommonMark 0.31, sections 2.4, 2.5, 4, 5 and 6.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html.entities import html5
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from lagotto.core.records import Span, Style
from lagotto.extract.model.spans import is_exponent

Setting = Literal["paragraph", "heading", "cell"]

_TEXT, _MARKUP, _LABEL = "t", "m", "l"
"""What a character of the line is. A label is the text of a link or an image."""
_EMPHASIS = {Style.BOLD: "**", Style.ITALIC: "*", Style.BOLD | Style.ITALIC: "***"}
_LAYERS = (Style.STRUCK, Style.BOLD | Style.ITALIC, Style.RAISED | Style.LOWERED)
_WHOLE = Style.CODE | Style.FORMULA | Style.IMAGE
_SIGN = re.compile(r"[\\`*_~\[\]<&#|]").search
_BLOCK_START = re.compile(
    r"""^(?:[0-9]{1,9}(?=[.)](?:[ ]|$))
    |(?=\#{1,6}(?:[ ]|$)|>|[-+*](?:[ ]|$)|```|~~~|<[A-Za-z/!?]|\[(?:[^\]\\]|\\.){0,999}+\]:
        |(?:[-_*][ ]*){3,}$|--$)
    |(?<=\n)(?==+[ ]*$|[|: ]*+-[-|: ]*+$))""",
    re.M | re.X | re.S,
)
_HEADING_END = re.compile(r"(?:^|(?<= ))#+$")
_HAZARD = re.compile(
    r"\\(?=[!-/:-@\[-`{-~])"
    r"|<(?=[/!?]|[A-Za-z][\w+.-]{0,99}+[\s/>:\w]|[^\s<>@]{1,99}@)"
    r"|&(?=(#?\w{1,32};))|!(?=\[)|(?<=\])\("
)
_RUN = re.compile(r"\*+|_+|~+|`+")
_UNSAFE_IN_URL = re.compile(r"[\s\0-\x1f<>\\`|\x7f]")


def inert_tex(tex: str) -> str:
    """TeX ignores spaces, which keep a parser that knows no formulas from finding tags or links."""
    tex = re.sub(r"<(?=\S)|\](?=[(:])", r"\g<0> ", " ".join(tex.split()))
    return re.sub(r"(?<!\\)\$", r"\\$", tex).replace("`", "'")


def inline(spans: Sequence[Span], setting: Setting) -> str:
    if len(spans) == 1 and not spans[0].style and not spans[0].url:
        text = " ".join(spans[0].text.replace("\0", " ").split())
        return _escaped(text, _TEXT * len(text), setting) if _is_suspect(text) else text
    line = _Line("  \n" if setting == "paragraph" else "<br>" if setting == "cell" else " ")
    for url, run in groupby(spans, lambda span: span[2]):
        line.link(url, list(run))
    text, roles = line.finish()
    return _escaped(text, roles, setting) if line.is_suspect else text


def _is_suspect(text: str) -> bool:
    """A quick test, which most text fails."""
    return text[:1] in "-+=>:0123456789" or text[-1] == "!" or bool(_SIGN(text))


def _escaped(text: str, roles: str, setting: Setting) -> str:
    places = sorted({n for n in _hazards(text, roles, setting) if roles[n] != _MARKUP})
    cuts = zip([0, *places], [*places, len(text)], strict=True)
    text = "\\".join(text[start:end] for start, end in cuts)
    return text.replace("|", r"\|") if setting == "cell" else text


class _Line:
    """Text and markup in pieces. White space is held back, so that it falls outside the marks."""

    def __init__(self, line_break: str) -> None:
        self._line_break = line_break
        self._pieces: list[str] = []
        self._roles: list[str] = []
        self.is_suspect = False
        """False while no piece could need a backslash."""
        self._gap = ""
        self._role = _TEXT
        self._unopened: list[str] = []
        self._pairs: list[tuple[int, int]] = []
        self._open: list[int] = []

    def link(self, url: str, spans: list[Span]) -> None:
        if not url:
            self._styled(spans, 0)
            return
        self._role = _LABEL
        self._unopened.append("[")
        self._styled(spans, 0)
        self._close(f"]({_destination(url)})")
        self._role = _TEXT

    def _styled(self, spans: list[Span], layer: int) -> None:
        styles = 0
        for span in spans:
            styles |= span[1]
        if not styles:
            self._words("".join([span[0] for span in spans]).replace("\0", " "), 0)
            return
        while layer < len(_LAYERS) and not styles & _LAYERS[layer]:
            layer += 1
        if layer == len(_LAYERS):
            self._leaves(spans)
            return
        for style, group in groupby(spans, lambda span: span[1] & _LAYERS[layer]):
            run = list(group)
            opening, closing = _marks(style, run)
            if opening:
                self._unopened.append(opening)
            self._styled(run, layer + 1)
            if opening:
                self._close(closing)

    def _leaves(self, spans: list[Span]) -> None:
        for style, run in groupby(spans, lambda span: span[1] & (_WHOLE | Style.BREAK)):
            if style & Style.BREAK:
                self._gap = self._line_break
            elif style & Style.IMAGE:
                for span in run:
                    self._write("![", _MARKUP)
                    self._write(" ".join(span.text.split()), _LABEL)
                    self._write(f"]({_destination(span.source)})", _MARKUP)
            else:
                self._words("".join([span[0] for span in run]).replace("\0", " "), style)

    def _words(self, text: str, style: int) -> None:
        if text[:1].isspace():
            self._gap = self._gap or " "
        if core := " ".join(text.split()):
            if style & Style.FORMULA:
                self._write(f"${inert_tex(core)}$", _MARKUP)
            elif style & Style.CODE:
                self._write(_code_span(core), _MARKUP)
            else:
                self._write(core, self._role)
            if text[-1].isspace():
                self._gap = " "

    def _write(self, piece: str, role: str) -> None:
        pieces, roles = self._pieces, self._roles
        if self._gap and pieces:
            pieces.append(self._gap)
            roles.append(_MARKUP)
        self._gap = ""
        for mark in self._unopened:
            self._open.append(len(pieces))
            pieces.append(mark)
            roles.append(_MARKUP)
        self._unopened.clear()
        if (role != _MARKUP and _is_suspect(piece)) or "|" in piece:
            self.is_suspect = True
        pieces.append(piece)
        roles.append(role)

    def _close(self, mark: str) -> None:
        if self._unopened:
            self._unopened.pop()
            return
        opening = self._open.pop()
        if mark[0] in "*~":
            self._pairs.append((opening, len(self._pieces)))
        self._pieces.append(mark)
        self._roles.append(_MARKUP)

    def finish(self) -> tuple[str, str]:
        """The line, and the role of each of its characters if it is suspect."""
        pieces = self._pieces
        # Struck text comes last, since an emphasis that is given up leaves it new neighbours.
        for opening, closing in sorted(self._pairs, key=lambda pair: pieces[pair[0]] == "~~"):
            before, after = self._beside(opening, -1), self._beside(closing, 1)
            opens = _flanks(before, self._beside(opening, 1))
            closes = _flanks(after, self._beside(closing, -1))
            if not (opens and closes) or pieces[opening][0] in (before, after):
                is_struck = pieces[opening] == "~~"
                pieces[opening], pieces[closing] = ("<del>", "</del>") if is_struck else ("", "")
        if not self.is_suspect and "``" not in (text := "".join(pieces)):
            return text, ""
        last = -1
        for number, piece in enumerate(pieces):
            if piece:
                # Two code spans that touch would read as one, with backticks inside.
                touch = last >= 0 and piece[0] == pieces[last][-1] == "`"
                if touch and self._roles[last] == self._roles[number] == _MARKUP:
                    pieces[last] += "<!---->"
                last = number
        roles = (role * len(piece) for piece, role in zip(pieces, self._roles, strict=True))
        return "".join(pieces), "".join(roles)

    def _beside(self, number: int, step: int) -> str:
        number += step
        while 0 <= number < len(self._pieces):
            if piece := self._pieces[number]:
                return piece[0 if step > 0 else -1]
            number += step
        return " "


def _marks(style: int, spans: list[Span]) -> tuple[str, str]:
    if style in _EMPHASIS:
        return _EMPHASIS[style], _EMPHASIS[style]
    if style == Style.STRUCK:
        return "~~", "~~"
    if style & Style.LOWERED:
        return "<sub>", "</sub>"
    if style and is_exponent("".join(span.text for span in spans)):
        return "<sup>", "</sup>"
    return "", ""


def _code_span(code: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{fence} {code} {fence}" if len(fence) > 1 else f"`{code}`"


def _destination(url: str) -> str:
    url = _UNSAFE_IN_URL.sub(lambda found: quote(found[0]), url)
    if "(" in url or ")" in url:
        url = url if re.fullmatch(r"[^()]*(?:\([^()]*\)[^()]*)*", url) else f"<{url}>"
    return re.sub(r"&(?=#?\w+;)", "&amp;", url) if ";" in url else url


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _flanks(outside: str, inside: str) -> bool:
    """Whether a run of delimiters between these characters can begin or end an emphasis."""
    if inside.isspace():
        return False
    return not _is_punctuation(inside) or outside.isspace() or _is_punctuation(outside)


def _hazards(text: str, roles: str, setting: Setting) -> Iterator[int]:
    """The places of the characters that would be read as markup."""
    if setting == "paragraph":
        yield from (found.end() for found in _BLOCK_START.finditer(text))
    elif setting == "heading" and (found := _HEADING_END.search(text)):
        yield found.start()
    first_bracket, last_angle = text.find("["), text.rfind(">")
    for found in _HAZARD.finditer(text):
        place, sign = found.start(), found[0]
        if (
            sign == "\\"
            or (sign == "<" and place < last_angle)
            or (sign == "&" and (found[1] in html5 or found[1][0] == "#"))
            or (sign == "!" and roles[place + 1] == _MARKUP)
            or (sign == "(" and 0 <= first_bracket < place)
        ):
            yield place
    if _LABEL in roles:
        yield from _unpaired_brackets(text, roles)
    yield from _delimiters(text, roles)


def _unpaired_brackets(text: str, roles: str) -> Iterator[int]:
    opened: list[int] = []
    for found in re.finditer(r"[\[\]]", text):
        place = found.start()
        if roles[place] == _MARKUP:
            yield from opened
            opened.clear()
        elif roles[place] == _LABEL and found[0] == "[":
            opened.append(place)
        elif roles[place] == _LABEL and opened:
            opened.pop()
        elif roles[place] == _LABEL:
            yield place


def _delimiters(text: str, roles: str) -> Iterator[int]:
    """Runs of `*`, `_`, `~` or backticks that have a partner. It is enough to escape the first."""
    closers: set[str] = set()
    in_markup: set[str] = set()
    for found in reversed(list(_RUN.finditer(text))):
        start, end = found.span()
        sign = text[start]
        before, after = text[start - 1] if start else " ", text[end : end + 1] or " "
        opens, closes = _flanks(before, after), _flanks(after, before)
        if sign == "`":
            opens = closes = True
        elif sign == "_" and opens and closes:
            opens, closes = _is_punctuation(before), _is_punctuation(after)
        if _MARKUP in roles[start:end]:
            in_markup.add(sign)
            yield from range(start, end)
        elif (opens and sign in closers) or (closes and sign in in_markup):
            yield from range(start, end)
            closes = sign == "`"
        if closes:
            closers.add(sign)
