"""The chosen pages and the links between them, as GraphML."""

import re
from collections.abc import Iterable
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from lagotto.store.folder import Folder
from lagotto.store.graph import edges_among
from lagotto.store.page import Page

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NODE_KEYS = {
    "url": "string",
    "title": "string",
    "status": "int",
    "depth": "int",
    "relevance": "double",
    "relevant": "boolean",
    "category": "string",
}


def _key(name: str, kind: str, owner: str) -> str:
    return f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'


def _data(name: str, value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else _NOT_XML.sub("", str(value))
    return "" if value is None else f'<data key="{name}">{escape(text)}</data>'


def write_graphml(pages: Iterable[Page], file: IO[bytes], folder: Folder) -> None:
    """A node's id is its URL. Memory grows with the pages' URLs, and not with the links."""
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        *(_key(name, kind, "node") for name, kind in _NODE_KEYS.items()),
        _key("anchor", "string", "edge"),
        '<graph edgedefault="directed">\n',
    ]
    file.write("".join(head).encode())
    names: dict[int, str] = {}
    for page in pages:
        name = names[page._stored.fetch.url_id] = quoteattr(page.url)
        values = [page.url, page.title, page.status, page.depth, page.relevance, page.relevant]
        data = map(_data, _NODE_KEYS, [*values, next(iter(page.categories), None)])
        file.write(f"<node id={name}>{''.join(data)}</node>\n".encode())
    for source, target, anchor in edges_among(folder, names.keys()):
        ends = f"source={names[source]} target={names[target]}"
        file.write(f"<edge {ends}>{_data('anchor', anchor)}</edge>\n".encode())
    file.write(b"</graph>\n</graphml>\n")
