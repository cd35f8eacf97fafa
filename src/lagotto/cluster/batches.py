"""A batch: all that a folder has gained since the last one, on its way into the shared store."""

import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from lagotto.cluster import changes
from lagotto.cluster.changes import Changes
from lagotto.cluster.objects import Objects
from lagotto.cluster.shared import pack, unpack
from lagotto.store.schema import warc_path
from lagotto.store.writer import Writer

_GZIP = 31


class Segment(NamedTuple):
    """A run of whole records in one of the sender's WARC files."""

    warc: int
    start: int
    end: int


@dataclass
class Batch:
    changes: Changes
    segments: list[Segment]
    bytes_read: int = 0
    promising_outside: int = 0
    landings: list[str] = field(default_factory=list)
    lessons: bytes = b""
    warnings: list[str] = field(default_factory=list)
    name: str = field(default_factory=lambda: os.urandom(12).hex())

    def segment_name(self, position: int) -> str:
        return f"warc/{self.name[:2]}/{self.name}-{position}.warc.gz"

    def upload(self, objects: Objects, folder: Path) -> None:
        for position, segment in enumerate(self.segments):
            with warc_path(folder, segment.warc).open("rb") as source:
                objects.upload(self.segment_name(position), source, segment.start, segment.end)
        data = pack(vars(self) | {"changes": self.changes.lists()})
        objects.write(_object_name(self.name), data)

    @classmethod
    def download(cls, objects: Objects, name: str) -> Self:
        values = unpack(objects.read(_object_name(name)))
        values["changes"] = Changes.from_lists(values["changes"])
        values["segments"] = list(map(Segment._make, values["segments"]))
        return cls(**values)


def _object_name(name: str) -> str:
    return f"batches/{name[:2]}/{name}"


def _after_warcinfo(path: Path) -> int:
    with path.open("rb") as file:
        head = file.read(4096)
    (member := zlib.decompressobj(_GZIP)).decompress(head)
    return len(head) - len(member.unused_data)


class Batcher:
    """Tells a folder's own records and counts from those that it has sent or collected."""

    def __init__(self, store: Writer) -> None:
        self._store = store
        self._state = store.meta.cluster_sent or {
            "end": (0, 0), "own": [], "bytes": 0, "promising_outside": 0, "landings": 0,
        }  # fmt: skip

    def note_own(self) -> None:
        """What has been appended since the last call or `note_collected` is the folder's own."""
        store, (last, length) = self._store, self._state["end"]
        store.warc.sync()
        for number, end in store.warc_lengths(last).items():
            start = length if number == last else 0
            if end > start:
                start = start or _after_warcinfo(warc_path(store.path, number))
                self._state["own"].append((number, start, end))
        self._save()

    def note_collected(self, batch: Batch) -> None:
        self._state["bytes"] += batch.bytes_read
        self._state["promising_outside"] += batch.promising_outside
        self._save()

    def cut(self) -> Batch:
        """Everything that has not been in a batch yet."""
        store, state = self._store, self._state
        self.note_own()
        landings = store.meta.landings
        batch = Batch(
            changes.take(store),
            list(map(Segment._make, state["own"])),
            store.totals.bytes - state["bytes"],
            store.totals.promising_outside - state["promising_outside"],
            landings[state["landings"] :],
        )
        state.update(own=[], landings=len(landings))
        self.note_collected(batch)
        return batch

    def _save(self) -> None:
        self._state["end"] = (self._store.warc.number, self._store.warc.length)
        self._store.meta.cluster_sent = self._state
