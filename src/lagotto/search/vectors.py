"""The embedding of each page, made once and shared by search and categories."""

import logging
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial

import numpy as np
from xxhash import xxh3_64_hexdigest

from lagotto.core.protocols import Embedder
from lagotto.store import derived
from lagotto.store.derived import Ledger, Position, Progress, batches, reading
from lagotto.store.folder import Folder, StoredPage
from lagotto.text.vectors import Matrix, embed_pages, unit

_TABLES = "CREATE TABLE vectors (url_id INTEGER PRIMARY KEY, fetch INTEGER, vector BLOB NOT NULL);"
_LISTED = "url_id IN (SELECT value FROM json_each(?))"
_SKETCH_BITS = 384
_SKETCH = np.dtype([("id", "<i8"), ("signs", "<u8", _SKETCH_BITS // 64)])


class Vectors:
    """The vectors are rows of a database, a byte to each dimension.

    Beside it lies a file with only their signs, which is quick to scan for candidates. It is
    only appended to: the sketch of an old version is a candidate that comes to nothing.
    """

    def __init__(self, folder: Folder, embedder: Embedder) -> None:
        self._folder, self._embedder = folder, embedder
        self._path = derived.place(folder, f"meaning-1-{xxh3_64_hexdigest(embedder.name.encode())}")
        self._ledger = Ledger(self._path / "vectors.sqlite", _TABLES)
        self._sketches = self._path / "signs"

    def catch_up(self, progress: Progress) -> None:
        """Embed the pages that are new or have changed."""
        if self._reached() != Position.of(self._folder):
            with self._changing() as reached:
                now = Position.of(self._folder)
                self._embed(derived.changed_urls(self._folder, reached, now), progress)
                self._ledger.advance(now)

    def of_pages(self, pages: Sequence[StoredPage]) -> dict[int, Matrix]:
        """The vectors of a few pages by id, embedded now if need be."""
        ids = [page.fetch.url_id for page in pages]
        with self._changing():
            self._embed(ids, derived.no_progress)
        return dict(zip(*self.get(ids), strict=True))

    def get(self, ids: Sequence[int]) -> tuple[list[int], Matrix]:
        """Those of the ids that have a vector, and a row for each."""
        with self._ledger.connect() as db:
            query = f"SELECT url_id, vector FROM vectors WHERE {_LISTED}"
            rows = db.execute(query, (str(list(ids)),)).fetchall()
        packed = np.frombuffer(b"".join(vector for _, vector in rows), np.int8)
        width = len(rows[0][1]) if rows else 0
        with reading(self._path.name):
            matrix = packed.reshape(len(rows), width)
        return [url_id for url_id, _ in rows], unit(matrix.astype("f4"))

    def near(self, vector: Matrix, count: int) -> list[int]:
        """The ids of about `count` pages, among which the nearest ones very likely are."""
        sketches = self._all_sketches()
        if not (size := len(sketches)):
            return []
        distances = np.zeros(size, np.uint16)
        for word, signs in enumerate(_signs(vector[None])[0]):
            distances += np.bitwise_count(sketches["signs"][:, word] ^ signs)
        nearest = np.argpartition(distances, min(count, size) - 1)[:count]
        return list(set(sketches["id"][nearest].tolist()))

    def sample(self, count: int) -> Matrix:
        """The vectors of up to `count` pages, spread evenly over the crawl."""
        ids = self._all_sketches()["id"]
        return self.get(ids[:: len(ids) // count + 1].tolist())[1]

    def _all_sketches(self) -> np.ndarray:
        size = self._sketches.stat().st_size // _SKETCH.itemsize
        return np.memmap(self._sketches, _SKETCH, "r", shape=size) if size else np.zeros(0, _SKETCH)

    def _reached(self) -> Position | None:
        return self._ledger.position() if self._sketches.exists() else None

    @contextmanager
    def _changing(self) -> Iterator[Position]:
        """Take the lock and repair what is broken. Yields how far all pages are embedded."""
        with derived.building(self._path):
            reached, now = self._reached(), Position.of(self._folder)
            if not (reached and reached.leads_to(now)):
                derived.clear(self._path)
                reached = self._ledger.create(now.crawl)
                self._sketches.touch()
            # A run that was killed may have left half a sketch.
            if torn := (size := self._sketches.stat().st_size) % _SKETCH.itemsize:
                os.truncate(self._sketches, size - torn)
            yield reached

    def _embed(self, changed: list[int], progress: Progress) -> None:
        threads, done = min(os.cpu_count() or 1, 8), 0
        with self._ledger.connect() as db, ThreadPoolExecutor(threads) as pool:
            for ids in batches(changed, 32 * threads):
                progress("Embedding", done, len(changed))
                if pages := self._unembedded(db, ids):
                    texts = [
                        (page.fetch.title, derived.document_of(self._folder, page).text)
                        for page in pages
                    ]
                    rows = pool.map(partial(embed_pages, self._embedder), batches(texts, 8))
                    self._add(db, pages, np.concatenate(list(rows)))
                done += len(ids)
        progress("Embedding", done, len(changed))

    def _unembedded(self, db: sqlite3.Connection, ids: Sequence[int]) -> list[StoredPage]:
        query = f"SELECT url_id, fetch FROM vectors WHERE {_LISTED}"
        embedded = dict(db.execute(query, (str(list(ids)),)))
        return [
            page
            for url_id, page in derived.pages_by_id(self._folder, ids).items()
            if 200 <= page.fetch.status < 300 and embedded.get(url_id) != page.fetch.seq
        ]

    def _add(self, db: sqlite3.Connection, pages: list[StoredPage], vectors: Matrix) -> None:
        sketches = np.zeros(len(pages), _SKETCH)
        sketches["id"], sketches["signs"] = [page.fetch.url_id for page in pages], _signs(vectors)
        with self._sketches.open("ab") as file:
            file.write(sketches.tobytes())
        largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        packed = np.rint(127 * vectors / largest).astype(np.int8)
        with db:
            for page, row in zip(pages, packed, strict=True):
                values = (page.fetch.url_id, page.fetch.seq, row.tobytes())
                db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", values)


def _signs(vectors: Matrix) -> np.ndarray:
    signs = np.zeros((len(vectors), _SKETCH_BITS), bool)
    signs[:, : vectors.shape[1]] = vectors[:, :_SKETCH_BITS] > 0
    return np.packbits(signs, axis=1).view("<u8")


def embedder_for(folder: Folder, model: str | None) -> Embedder | None:
    """The model that was named, or else the crawl's own."""
    return _load(model or folder.settings().model)


@lru_cache(maxsize=2)
def _load(model: str | None) -> Embedder | None:
    from lagotto.text.embedder import load_embedder

    return load_embedder(
        model, logging.getLogger("lagotto").warning, bool(sys.stderr and sys.stderr.isatty())
    )
