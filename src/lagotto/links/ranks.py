"""The PageRank of a stored crawl, kept under index/ until the crawl moves on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_hexdigest

from lagotto.core.drafts import replacing
from lagotto.store.derived import Position, building, place
from lagotto.store.folder import Folder
from lagotto.store.graph import landings, nodes, packed_outlinks

Ids: TypeAlias = NDArray[np.int64]

_KEPT_FILES = 6


class Weighting(NamedTuple):
    """The parameters of PageRank."""

    damping: float = 0.85
    tolerance: float = 1e-9
    jumps: tuple[tuple[int, float], ...] = ()
    """The pages that a random jump may reach, as (id, weight). Empty means all alike."""


class Ranks(NamedTuple):
    """Arrays with an entry for each page, in the order of the ids."""

    ids: Ids
    hosts: Ids
    values: NDArray[np.float64]
    places: Ids
    """0 for the best page. Among equals, the most recently changed comes first."""
    order: Ids
    """The indexes of the pages, from the best down."""

    def of(self, ids: ArrayLike) -> tuple[NDArray[np.float64], Ids]:
        """The values and places of these URLs. One that is not a page has 0, and comes last."""
        at = _indexes(self.ids, np.asarray(ids, np.int64))
        values, places = np.zeros(len(at)), np.full(len(at), len(self.ids))
        values[at >= 0], places[at >= 0] = self.values[at[at >= 0]], self.places[at[at >= 0]]
        return values, places


def ranks_of(folder: Folder, weighting: Weighting | None = None) -> Ranks:
    """The ranks, from a file if one is recent enough. Reading one takes constant time."""
    weighting = weighting or Weighting()
    path, now = place(folder, "ranks-1"), Position.of(folder)
    key = xxh3_64_hexdigest(repr((now.crawl, weighting)).encode())

    def serves(fetches: int, edits: int) -> bool:
        return Position(now.crawl, fetches, edits).serves(folder, now)

    if (table := _stored(path, key, serves)) is None:
        with building(path):
            if (table := _stored(path, key, serves)) is None:
                table = _compute(folder, weighting)
                _keep(table, path / f"{key}-{now.fetches}-{now.edits}.npy")
    ids, hosts, values, places, order = table
    return Ranks(ids, hosts, values.view(np.float64), places, order)


def _stored(path: Path, key: str, serves: Callable[[int, int], bool]) -> Ids | None:
    for file in path.glob(f"{key}-*.npy"):
        with suppress(OSError, ValueError, EOFError):
            if serves(*map(int, file.stem.split("-")[1:])):
                return np.asarray(np.load(file, mmap_mode="r"))
    return None


def _keep(table: Ids, file: Path) -> None:
    others = sorted(file.parent.glob("*.npy"), key=lambda other: -other.stat().st_mtime)
    for age, other in enumerate(others, 1):
        if age >= _KEPT_FILES or other.name.partition("-")[0] == file.name.partition("-")[0]:
            with suppress(OSError):  # Windows keeps a file that a reader has mapped.
                other.unlink()
    with replacing(file) as stream:
        np.save(stream, table)


def _compute(folder: Folder, weighting: Weighting) -> Ids:
    from lagotto.focus.pagerank import link_graph, pagerank

    pages = np.fromiter(
        nodes(folder), [("id", np.int64), ("host", np.int64), ("changed", np.float64)]
    )
    pages = pages[np.argsort(pages["id"])]
    ids = np.ascontiguousarray(pages["id"])
    sources, targets = np.concatenate([np.zeros((2, 0), np.int32), *_links(folder, ids)], axis=1)
    jump = None
    if weighting.jumps:
        at = _indexes(ids, np.array([url_id for url_id, _ in weighting.jumps], np.int64))
        weights = np.array([weight for _, weight in weighting.jumps])
        jump = np.bincount(at[at >= 0], weights[at >= 0], len(ids))
    graph = link_graph(sources, targets, len(ids))
    values = pagerank(graph, weighting.damping, weighting.tolerance, jump)
    # Equal ranks may differ in their last bits, by the order in which they were summed.
    order = np.lexsort((-pages["changed"], -values.astype(np.float32)))
    return np.stack([ids, pages["host"], values.view(np.int64), np.argsort(order), order])


def _links(folder: Folder, ids: Ids) -> Iterator[NDArray[np.int32]]:
    """The links between pages, in chunks of two rows: the indexes of sources and of targets."""
    names, pages = _names(folder, ids)
    linked = packed_outlinks(folder)
    while len(ids) and (rows := list(islice(linked, 5000))):
        sources = _indexes(ids, np.array([source for source, _ in rows], np.int64))
        sources = np.repeat(sources, [len(targets) // 8 for _, targets in rows])
        at = _indexes(names, np.frombuffer(b"".join(targets for _, targets in rows), "<i8"))
        known = (sources >= 0) & (at >= 0)
        yield np.array([sources[known], pages[at[known]]], np.int32)


def _names(folder: Folder, ids: Ids) -> tuple[Ids, Ids]:
    """Every id that leads to a page, directly or by redirects, sorted; and that page's index."""
    moved = landings(folder)
    aliases, ends = (
        np.array([*moved], np.int64),
        _indexes(ids, np.array([*moved.values()], np.int64)),
    )
    names, first = np.unique(np.concatenate([ids, aliases[ends >= 0]]), return_index=True)
    return names, np.concatenate([np.arange(len(ids)), ends[ends >= 0]])[first]


def _indexes(known: Ids, wanted: Ids) -> Ids:
    """Where each wanted id is among the sorted known ones, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    at = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[at] == wanted, at, -1)
