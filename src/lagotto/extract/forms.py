"""A page's forms, and what a browser would send for them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lagotto.core.urls import normalise
from lagotto.extract.charsets import UTF8, codec_of, encoding_named

MAX_FORMS = 20
MAX_FIELDS = 200
MAX_OPTIONS = 500
_CONTROLS = "input, select, textarea, button"
_NEVER_SENT = ("reset", "button", "image")
_NOT_FOR_SEARCH = frozenset({"password", "email", "file", "tel", "textarea"})
_CHANGES_THINGS = re.compile(
    r"(?<![a-z])(?:(?:un)?subscribe|newsletter|delete|remove|cart|basket|checkout|buy|vote|send"
    r"|save|register|(?:log|sign)[-_ ]?(?:in|out|up|off))(?![a-z])",
    re.IGNORECASE,
)


class Field(NamedTuple):
    name: str
    kind: str
    """An input's type, or select, textarea or submit."""
    value: str | None
    """What is sent if the field is left alone. None for nothing, as for an unticked box."""
    options: tuple[str, ...] = ()


class Form(NamedTuple):
    action: str
    method: str
    fields: tuple[Field, ...]
    encoding: str = UTF8
    buttons: str = ""
    """The words on its buttons."""

    @property
    def names(self) -> set[str]:
        return {field.name for field in self.fields}

    @property
    def text_box(self) -> Field | None:
        """The field that a search's words go into."""
        boxes = [field for field in self.fields if field.kind in ("search", "text")]
        return min(boxes, key=lambda field: field.kind != "search", default=None)

    @property
    def is_search(self) -> bool:
        """Whether it can be submitted freely: it asks by GET, and nothing hints at an effect."""
        if self.method != "get" or any(field.kind in _NOT_FOR_SEARCH for field in self.fields):
            return False
        hidden = [field.value or "" for field in self.fields if field.kind == "hidden"]
        path = self.action.split("/", 3)[-1]
        if _CHANGES_THINGS.search(" ".join([path, self.buttons, *hidden])):
            return False
        return bool(self.text_box) or any(field.options for field in self.fields)

    def encoded(self, values: Mapping[str, str]) -> str:
        """The form's data, URL-encoded, with `values` filled in."""
        pairs = [(f.name, values.get(f.name, f.value)) for f in self.fields]
        codec = codec_of(self.encoding)

        def escape(text: str) -> str:
            return quote_plus(codec.encode(text, "xmlcharrefreplace")[0], safe="*")

        sent = dict.fromkeys((name, value) for name, value in pairs if value is not None)
        return "&".join(f"{escape(name)}={escape(value)}" for name, value in sent)

    def query_url(self, values: Mapping[str, str]) -> str:
        return f"{self.action.partition('?')[0]}?{self.encoded(values)}"


def read_forms(url: str, html: str, encoding: str = UTF8) -> list[Form]:
    """The forms of the page at `url` that lead to a web address. `encoding` is the page's."""
    tree = LexborHTMLParser(html)
    base_tag = tree.css_first("base[href]")
    base = (base_tag and normalise(_attribute(base_tag, "href"), url)) or url
    strays = tree.css("[form]")[: MAX_FORMS * MAX_FIELDS]
    forms = []
    for node in tree.css("form")[:MAX_FORMS]:
        written = _attribute(node, "action").strip()
        action = normalise(written, base) if written else url
        if not action or not action.startswith("http"):
            continue
        controls = _controls(node, strays)
        labels = [c.text() or _attribute(c, "value") for c in controls if _kind(c) == "submit"]
        method = _attribute(node, "method").lower() or "get"
        fields = _merge_radios(_fields(controls))
        buttons = " ".join(labels)[:200]
        forms.append(Form(action, method, fields, _encoding(node, encoding), buttons))
    return forms


def _attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def _encoding(form: LexborNode, of_page: str) -> str:
    labels = _attribute(form, "accept-charset").replace(",", " ").split()
    name = next(filter(None, map(encoding_named, [*labels[:8], of_page])), UTF8)
    return UTF8 if name.startswith(("utf-16", "replacement")) else name


def _controls(form: LexborNode, strays: list[LexborNode]) -> list[LexborNode]:
    inside = [node for node in form.css(_CONTROLS) if "form" not in node.attributes]
    if not inside and form.parent and form.parent.tag in ("table", "tbody", "tr"):
        # The parser closes a form that opens between a table's rows, yet browsers keep its fields.
        inside = form.parent.css(_CONTROLS)
    named = [node for node in strays if _attribute(node, "form") == form.id]
    return [node for node in inside + named if "disabled" not in node.attributes][:MAX_FIELDS]


def _kind(control: LexborNode) -> str:
    if control.tag in ("select", "textarea"):
        return control.tag
    return _attribute(control, "type").lower() or ("submit" if control.tag == "button" else "text")


def _fields(controls: list[LexborNode]) -> Iterator[Field]:
    pressed = next((control for control in controls if _kind(control) == "submit"), None)
    for control in controls:
        name, value = _attribute(control, "name"), _attribute(control, "value")
        kind = _kind(control)
        if not name or kind in _NEVER_SENT or (kind == "submit" and control is not pressed):
            continue
        if kind == "select":
            yield _select(name, control)
        elif kind in ("radio", "checkbox"):
            value = value if "value" in control.attributes else "on"
            yield Field(name, kind, value if "checked" in control.attributes else None, (value,))
        else:
            yield Field(name, kind, control.text() if kind == "textarea" else value)


def _select(name: str, control: LexborNode) -> Field:
    nodes = control.css("option:not([disabled])")[:MAX_OPTIONS]
    values = [
        _attribute(node, "value") if "value" in node.attributes else " ".join(node.text().split())
        for node in nodes
    ]
    chosen = [v for node, v in zip(nodes, values, strict=True) if "selected" in node.attributes]
    if "multiple" not in control.attributes:
        chosen += values[:1]
    return Field(name, "select", chosen[0] if chosen else None, tuple(dict.fromkeys(values)))


def _merge_radios(fields: Iterator[Field]) -> tuple[Field, ...]:
    """A group of radio buttons is one field with options, like a select."""
    merged: dict[object, Field] = {}
    for position, field in enumerate(fields):
        key = field.name if field.kind == "radio" else position
        if group := merged.get(key):
            value = group.value if field.value is None else field.value
            field = Field(field.name, "radio", value, group.options + field.options)
        merged[key] = field
    return tuple(merged.values())
