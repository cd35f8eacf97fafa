"""From a batch to the rows that one transaction writes: journal entries, and links for others."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lagotto.cluster.batches import Batch
from lagotto.cluster.changes import Changes
from lagotto.cluster.database import Connection
from lagotto.cluster.partitions import Partitioner
from lagotto.cluster.shared import Shared, pack
from lagotto.core.refusals import Refusal
from lagotto.core.urls import host_of
from lagotto.store.folder import UrlRow
from lagotto.store.states import PURPOSES, State

FIREWALL = Refusal.FIREWALL.message()
_SEED = PURPOSES.index("seed")
_TURNED_AWAY = (State.REFUSED, State.PASSED)
Trails = dict[int, list[int]]
"""For a link that is a redirect's target: the URLs that led to it, so that a loop can be seen."""


class InboxRow(NamedTuple):
    """A row for `inbox`."""

    partition: int
    holder: str | None
    links: int
    data: bytes


@dataclass
class StagedBatch:
    """A batch that is in the store, and counts for nothing until `commit`."""

    name: str
    entries: dict[int, bytes]
    posts: list[InboxRow]
    links_sent: int
    landings: list[str]

    def commit(self, connection: Connection, gained: tuple[int, int, int, int]) -> None:
        """`gained` is what it adds to the crawl's pages, finds, errors and bytes."""
        if self.entries:
            connection.execute(
                """INSERT INTO journal (partition, data)
                   SELECT * FROM unnest(%s::integer[], %b::bytea[])""",
                (list(self.entries), list(self.entries.values())),
            )
        if self.posts:
            connection.execute(
                """INSERT INTO inbox (partition, holder, links, data)
                   SELECT * FROM unnest(%s::integer[], %s::text[], %s::integer[], %b::bytea[])""",
                [list(column) for column in zip(*self.posts, strict=True)],
            )
        connection.execute(
            """WITH numbered AS (
                   UPDATE crawl SET head = head + 1, pages = pages + %s, finds = finds + %s,
                       errors = errors + %s, bytes = bytes + %s, links_sent = links_sent + %s,
                       landings = landings || %s::text[]
                   RETURNING head)
               INSERT INTO batches (number, name) SELECT head, %s FROM numbered""",
            (*gained, self.links_sent, self.landings, self.name),
        )


@dataclass(frozen=True)
class Sender:
    shared: Shared
    partitioner: Partitioner
    folder: Path
    owned: Collection[int]
    mode: str = "exchange"
    name: str = ""
    region: str = ""

    def owns(self, host: str) -> bool:
        return self.partitioner.known(host) in self.owned

    def send(self, batch: Batch, trails: Trails) -> StagedBatch:
        """Sort a batch by partition, and upload it. This waits for DNS and the store."""
        changes = batch.changes
        urls = [row.url for row in changes.urls if row.state not in _TURNED_AWAY]
        urls += [page.url for page in changes.pages]
        self.partitioner.place(self.shared.db, map(host_of, urls))
        posts = self._set_apart(changes, trails)
        entries = {number: pack(part.lists()) for number, part in self._split(changes).items()}
        batch.upload(self.shared.objects, self.folder)
        sent = sum(p.links for p in posts if p.holder is None and p.partition not in self.owned)
        return StagedBatch(batch.name, entries, posts, sent, batch.landings)

    def _set_apart(self, changes: Changes, trails: Trails) -> list[InboxRow]:
        """Turn the rows of others' URLs into foreign rows, and return the links to post."""
        links: defaultdict[int, list[UrlRow]] = defaultdict(list)
        rows, changes.urls = changes.urls, []
        for row in rows:
            partition = self.partitioner.known(host_of(row.url))
            if row.state != State.FOREIGN:
                (changes.urls if partition in self.owned else changes.foreign).append(row)
            elif self.mode == "firewall" and partition not in self.owned and row.purpose != _SEED:
                changes.foreign.append(row._replace(state=State.REFUSED, note=FIREWALL))
            else:
                assert partition is not None
                links[partition].append(row)
                changes.foreign.append(row._replace(state=State.QUEUED))
        posts = []
        for partition, rows in links.items():
            data = pack((rows, {row.id: trails[row.id] for row in rows if row.id in trails}))
            posts.append(InboxRow(partition, self._holder(partition), len(rows), data))
        return posts

    def _holder(self, partition: int) -> str | None:
        may_cross = self.partitioner.region_of(partition) in ("", self.region)
        crosses = self.mode == "crossover" and may_cross and partition not in self.owned
        return self.name if crosses else None

    def _split(self, changes: Changes) -> dict[int, Changes]:
        """What a successor needs for each partition. Links and bodies are not among it."""
        parts: defaultdict[int | None, Changes] = defaultdict(Changes)
        known = self.partitioner.known
        for row in changes.urls:
            parts[known(host_of(row.url))].urls.append(row)
        for page in changes.pages:
            fetch = page.fetch._replace(warc=None, offset=None, rendered=None, summary=b"")
            parts[known(host_of(page.url))].pages.append(page._replace(fetch=fetch, links=None))
        for robots in changes.robots:
            parts[known(host_of(robots[0]))].robots.append(robots)
        for pause in changes.pauses:
            parts[known(pause[0])].pauses.append(pause)
        return {p: part for p, part in parts.items() if p is not None and p in self.owned}
