"""The full-text index on tantivy, and how it catches up with the crawl."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import tantivy

from lagotto.core.records import Document
from lagotto.core.urls import path_of
from lagotto.extract.fields import date_of, describe_file
from lagotto.extract.readers import html_of
from lagotto.search import anchors
from lagotto.search.tags import FETCHED, tags_of
from lagotto.store import derived
from lagotto.store.derived import Ledger, Position, Progress, batches, reading
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.schema import Fetch
from lagotto.text.prose import split_prose
from lagotto.text.terms import fold, full_analyzer

NAME = "words-1"
"""The number rises when the fields or the terms change, so that an old index is never read."""

_LONGEST_TEXT = 2_000_000
_LEAD = 1500
_COMMIT_EVERY = 20_000
_HEAP_A_THREAD = 48_000_000


@cache
def schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_integer_field("id", indexed=True, fast=True)
    fields.add_float_field("date", fast=True)
    fields.add_text_field("tags", tokenizer_name="raw", index_option="basic")
    fields.add_bytes_field("url", stored=True)
    for name in ("title", "lead", "text", "anchors"):
        fields.add_text_field(name, stored=name in ("text", "anchors"), tokenizer_name="terms")
    return fields.build()


def current_searcher(folder: Folder, progress: Progress) -> tantivy.Searcher:
    """A view of the index with everything in it that the crawl has committed."""
    path = derived.place(folder, NAME)
    ledger = Ledger(path / "ledger.sqlite", anchors.TABLES)
    now = Position.of(folder)
    if ledger.position() == now and not _has_waiting(ledger) and (index := _open(path)):
        return _searcher(index)
    with derived.building(path):
        now, reached, index = Position.of(folder), ledger.position(), _open(path)
        if not (index and reached and _can_go_on(ledger, folder, reached, now)):
            derived.clear(path)
            (path / "tantivy").mkdir()
            with reading(NAME):
                index = tantivy.Index(schema(), str(path / "tantivy"))
            reached = ledger.create(now.crawl)
        with ledger.connect() as db:
            for changed in batches(derived.changed_urls(folder, reached, now), 2000):
                with db:
                    anchors.follow(db, folder, changed)
            # From here on the waiting list says what is left, so an interrupted run can go on.
            ledger.advance(now)
            _index_waiting(index, db, folder, progress)
        return _searcher(index)


@reading(NAME)
def _searcher(index: tantivy.Index) -> tantivy.Searcher:
    index.reload()
    return index.searcher()


def _has_waiting(ledger: Ledger) -> bool:
    with ledger.connect() as db:
        return db.execute("SELECT 1 FROM waiting LIMIT 1").fetchone() is not None


def _can_go_on(ledger: Ledger, folder: Folder, reached: Position, now: Position) -> bool:
    with ledger.connect() as db:
        changed = derived.changed_urls(folder, reached, now)
        return reached.leads_to(now) and anchors.can_follow(db, folder, changed)


def _open(path: Path) -> tantivy.Index | None:
    try:
        return tantivy.Index.open(str(path / "tantivy"))
    except ValueError:
        return None


def _index_waiting(
    index: tantivy.Index, db: sqlite3.Connection, folder: Folder, progress: Progress
) -> None:
    """A URL leaves the waiting list only after its commit, so an interrupted run loses nothing."""
    if not (waiting := anchors.waiting(db, folder)):
        return
    index.register_tokenizer("terms", full_analyzer())
    replacing, done = _searcher(index).num_docs > 0, 0
    threads = 1 if len(waiting) < 500 else min(os.cpu_count() or 1, 4)
    with reading(NAME):
        writer = index.writer(threads * _HEAP_A_THREAD, threads)
    try:
        for part in batches(waiting, _COMMIT_EVERY):
            for ids in batches(part, 100):
                progress("Indexing", done, len(waiting))
                for url_id in ids if replacing else ():
                    writer.delete_documents_by_term("id", url_id)
                for entry in _entries(db, folder, ids):
                    with reading(NAME):
                        writer.add_document(entry)
                done += len(ids)
            with reading(NAME):
                writer.commit()
            with db:
                db.executemany("DELETE FROM waiting WHERE url_id = ?", zip(part))
    finally:
        with reading(NAME):
            writer.wait_merging_threads()
    progress("Indexing", done, len(waiting))


def _entries(
    db: sqlite3.Connection, folder: Folder, ids: Sequence[int]
) -> Iterator[tantivy.Document]:
    pages = derived.pages_by_id(folder, ids)
    for url_id in ids:
        page = pages.get(url_id)
        if _is_searchable(page) if page else folder.resolve(url_id) == url_id:
            texts = anchors.pointing_at(db, folder, url_id)
            if page:
                yield _page_entry(folder, page, texts)
            elif texts:
                url = folder.url(url_id) or anchors.url_of(db, url_id)
                yield _entry(url_id, url, texts[0], texts, tags_of(url))


def _is_searchable(page: StoredPage) -> bool:
    fetch = page.fetch
    return 200 <= fetch.status < 300 and not (fetch.noindex or fetch.dud or fetch.duplicate_of)


def _page_entry(folder: Folder, page: StoredPage, texts: list[str]) -> tantivy.Document:
    fetch = page.fetch
    document = derived.document_of(folder, page)
    text = fold(document.text[:_LONGEST_TEXT])
    tags = tags_of(page.url, fetch.content_type, json.loads(fetch.categories)) | {FETCHED}
    title = fetch.title or unquote(path_of(page.url).rpartition("/")[2])
    entry = _entry(fetch.url_id, page.url, title, texts, tags)
    entry.add_float("date", _date(folder, page.url, fetch, document))
    entry.add_text("text", text)
    entry.add_text("lead", "\n".join(split_prose(text))[:_LEAD])
    return entry


def _date(folder: Folder, url: str, fetch: Fetch, document: Document) -> float:
    """When a page was published, or else last modified, or else fetched."""
    is_html = "html" in fetch.content_type
    html = html_of(*folder.content(fetch, _LONGEST_TEXT)) if is_html else ""
    if published := date_of(html, url) if html else describe_file(document, url).published:
        return published.timestamp()
    return derived.changed_at(fetch.last_modified, fetch.fetched_at)


def _entry(url_id: int, url: str, title: str, texts: list[str], tags: set[str]) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_integer("id", url_id)
    entry.add_bytes("url", url.encode())
    entry.add_text("title", fold(title))
    for text in texts:
        entry.add_text("anchors", fold(text))
    for tag in tags:
        entry.add_text("tags", tag)
    return entry
