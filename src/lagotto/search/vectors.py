"""The embeddings of pages, shared by search and categories, and of the passages asked for."""

import logging
import os
import sqlite3
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial

import numpy as np
from xxhash import xxh3_64_hexdigest

from lagotto.core.protocols import Embedder
from lagotto.extract.model.page import Selectors
from lagotto.store import derived
from lagotto.store.derived import Ledger, Position, Progress, batches, reading
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.model import model_of
from lagotto.text.vectors import Matrix, embed_texts, gist, unit

_TABLES = """
CREATE TABLE vectors (url_id INTEGER PRIMARY KEY, fetch INTEGER, vector BLOB NOT NULL);
CREATE TABLE passages (
    url_id INTEGER, number INTEGER, digest TEXT, vector BLOB NOT NULL, UNIQUE (url_id, number)
);
"""
_PASSAGE = "SELECT vector FROM passages WHERE url_id = ? AND number = ? AND digest = ?"
_THREADS = min(os.cpu_count() or 1, 8)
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
        source = repr([embedder.name, *Selectors.of(folder.settings())])
        self._path = derived.place(folder, f"meaning-2-{_digest(source)}")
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

    def of_passages(self, texts: Mapping[tuple[int, int], str]) -> Matrix:
        """A row for each text, which is kept under its page's id and its number there."""
        wanted = {(*key, _digest(text)): text for key, text in texts.items()}
        with self._ledger.connect() as db:
            kept = {key: row[0] for key in wanted for row in db.execute(_PASSAGE, key)}
            if missing := [key for key in wanted if key not in kept]:
                new = _pack(self._embed_texts([wanted[key] for key in missing]))
                kept.update(zip(missing, new, strict=True))
                with db:
                    rows = ((*key, kept[key]) for key in missing)
                    db.executemany("REPLACE INTO passages VALUES (?, ?, ?, ?)", rows)
        return self._unpack([kept[key] for key in wanted])

    def get(self, ids: Sequence[int]) -> tuple[list[int], Matrix]:
        """Those of the ids that have a vector, and a row for each."""
        with self._ledger.connect() as db:
            query = f"SELECT url_id, vector FROM vectors WHERE {_LISTED}"
            rows = dict(db.execute(query, (str(list(ids)),)))
        return list(rows), self._unpack(list(rows.values()))

    def _unpack(self, rows: list[bytes]) -> Matrix:
        packed = np.frombuffer(b"".join(rows), np.int8)
        with reading(self._path.name):
            matrix = packed.reshape(len(rows), len(rows[0]) if rows else 0)
        return unit(matrix.astype("f4"))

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
                derived.remove(self._folder, "meaning-1-*")
                derived.clear(self._path)
                reached = self._ledger.create(now.crawl)
                self._sketches.touch()
            # A run that was killed may have left half a sketch.
            if torn := (size := self._sketches.stat().st_size) % _SKETCH.itemsize:
                os.truncate(self._sketches, size - torn)
            yield reached

    def _embed(self, changed: list[int], progress: Progress) -> None:
        done = 0
        with self._ledger.connect() as db:
            for ids in batches(changed, 32 * _THREADS):
                progress("Embedding", done, len(changed))
                if pages := self._unembedded(db, ids):
                    texts = [gist(model_of(self._folder, page, only_model=True)) for page in pages]
                    self._add(db, pages, self._embed_texts(texts))
                done += len(ids)
        progress("Embedding", done, len(changed))

    def _embed_texts(self, texts: list[str]) -> Matrix:
        with ThreadPoolExecutor(_THREADS) as pool:
            rows = pool.map(partial(embed_texts, self._embedder), batches(texts, 8))
            return np.concatenate(list(rows))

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
        with db:
            for page, row in zip(pages, _pack(vectors), strict=True):
                values = (page.fetch.url_id, page.fetch.seq, row)
                db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", values)


def _pack(vectors: Matrix) -> list[bytes]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return [row.tobytes() for row in np.rint(127 * vectors / largest).astype(np.int8)]


def _digest(text: str) -> str:
    return xxh3_64_hexdigest(text.encode(errors="replace"))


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
