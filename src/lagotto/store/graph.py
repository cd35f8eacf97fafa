"""Questions about the link graph, answered from the packed rows of the latest versions."""

import struct
from collections.abc import Collection, Iterator, Set

from lagotto.core.records import Link
from lagotto.store import links
from lagotto.store.folder import Folder

_LINKED = """
    SELECT urls.id, urls.url, links.targets, links.detail FROM links
    CROSS JOIN fetches ON fetches.seq = links.fetch
    CROSS JOIN urls ON urls.id = fetches.url_id AND urls.fetch = fetches.seq
    WHERE fetches.status BETWEEN 200 AND 299"""
_FEW = 8


def landings(folder: Folder) -> dict[int, int]:
    """For every URL that redirects, the one where that ends."""
    query = "SELECT id FROM urls WHERE redirect IS NOT NULL"
    return {id: folder.resolve(id) for (id,) in folder.db.execute(query).fetchall()}


def links_to(folder: Folder, targets: Set[int]) -> Iterator[tuple[str, int, Link]]:
    """Each link to one of these URLs: its page's URL, its target's id, and the link."""
    if not targets:
        return
    query, needles = _LINKED, []
    if len(targets) <= _FEW:
        # SQLite scans the packed ids far faster than they can be unpacked.
        needles = [struct.pack("<q", target) for target in targets]
        query += f" AND ({' OR '.join(['instr(links.targets, ?)'] * len(needles))})"
    for _, source, packed, detail in folder.db.execute(query, needles):
        if not targets.isdisjoint(ids := links.unpack_targets(packed)):
            pairs = zip(ids, links.unpack(detail), strict=True)
            yield from ((source, id, link) for id, link in pairs if id in targets)


def edges_among(folder: Folder, pages: Collection[int]) -> Iterator[tuple[int, int, str]]:
    """Source, target and anchor, with redirects resolved, each link once and no self-links."""
    ends = landings(folder)
    for source in pages:
        row = folder.db.execute(
            "SELECT targets, detail FROM urls JOIN links USING (fetch) WHERE id = ?", (source,)
        ).fetchone()
        anchors: dict[int, str] = {}
        if row:
            for id, link in zip(links.unpack_targets(row[0]), links.unpack(row[1]), strict=True):
                if (target := ends.get(id, id)) != source and target in pages:
                    anchors[target] = anchors.get(target) or link.anchor
        yield from ((source, target, anchor) for target, anchor in anchors.items())
