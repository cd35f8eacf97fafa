"""Changes as an Atom feed (RFC 4287)."""

import html
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice

from lagotto.refresh.changes import Change

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def atom_feed(crawl_id: str, name: str, changes: Iterable[Change]) -> Iterator[str]:
    """The lines of a feed. `changes` has the latest first."""
    rest = iter(changes)
    latest = list(islice(rest, 1))
    updated = latest[0].found_at if latest else datetime.now(UTC)
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<feed xmlns="http://www.w3.org/2005/Atom">'
    yield f"  <id>urn:lagotto:{crawl_id}</id>"
    yield f"  <title>Changes in {_xml(name)}</title>"
    yield f"  <updated>{updated.isoformat()}</updated>"
    yield "  <author><name>Lagotto</name></author>"
    for change in chain(latest, rest):
        content = f"<pre>{html.escape(change.diff or change.note or change.url)}</pre>"
        yield "  <entry>"
        yield f"    <id>urn:lagotto:{crawl_id}:{change.id}</id>"
        yield f"    <title>{change.kind.title()}: {_xml(change.title or change.url)}</title>"
        yield f'    <link href="{_xml(change.url)}"/>'
        yield f"    <updated>{change.found_at.isoformat()}</updated>"
        yield f'    <category term="{change.kind}"/>'
        yield f'    <content type="html">{_xml(content)}</content>'
        yield "  </entry>"
    yield "</feed>"


def _xml(text: str) -> str:
    """Escaped and in ASCII, so that it is right in whatever encoding the feed is printed."""
    return html.escape(_NOT_XML.sub("", text)).encode("ascii", "xmlcharrefreplace").decode()
