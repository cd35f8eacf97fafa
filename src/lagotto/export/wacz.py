"""WACZ 1.1.1: the chosen pages' WARC records in a zip file, with an index for replay tools."""

import hashlib
import io
import logging
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO, Any

import orjson
from warcio.archiveiterator import ArchiveIterator

from lagotto.core.settings import TOKEN, VERSION
from lagotto.export.mending import decoded_response, mended_revisit
from lagotto.export.surt import surt
from lagotto.policy.params import Params
from lagotto.store import records
from lagotto.store.folder import Folder
from lagotto.store.page import Page
from lagotto.store.pages import filed_as
from lagotto.store.schema import warc_path
from lagotto.store.warc import short_files

log = logging.getLogger("lagotto")
_ARCHIVE = "data.warc.gz"
_ORIGINALS = ("response", "resource")
_INDEX = "indexes/index.cdx"
"""It holds CDXJ, but pywb looks for no other ending."""
_SCRATCH = """
    CREATE TABLE chosen (id INTEGER PRIMARY KEY);
    CREATE TABLE listed (page INTEGER, digest TEXT, entry BLOB);
    CREATE TABLE responses (
        page INTEGER, digest TEXT, url TEXT, exported_digest TEXT, PRIMARY KEY (page, digest));
    CREATE TABLE repeats (page INTEGER, digest TEXT, member BLOB);
    CREATE TABLE lines (line BLOB);"""


def _choose(pages: Iterable[Page], scratch: sqlite3.Connection) -> None:
    for page in pages:
        fetch = page._stored.fetch
        scratch.execute("INSERT OR IGNORE INTO chosen VALUES (?)", (fetch.url_id,))
        if 200 <= page.status < 300:
            entry = {"id": str(fetch.seq), "title": page.title or page.url}
            entry["ts"] = records.warc_date(fetch.fetched_at)
            row = fetch.url_id, fetch.digest, orjson.dumps(entry)
            scratch.execute("INSERT INTO listed VALUES (?, ?, ?)", row)


def _page_lines(scratch: sqlite3.Connection) -> Iterator[bytes]:
    """Each page under its record's URL, which may have parameters that the page's lacks."""
    yield b'{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}\n'
    query = "SELECT entry, url FROM listed JOIN responses USING (page, digest) ORDER BY listed.oid"
    for entry, url in scratch.execute(query):
        yield orjson.dumps(orjson.loads(entry) | {"url": url}) + b"\n"


def _index(record: Any, offset: int, length: int, scratch: sqlite3.Connection) -> None:
    header, http = record.rec_headers.get_header, record.http_headers
    kind = (http.get_header("Content-Type") if http else record.content_type) or "unk"
    entry = {
        "url": header("WARC-Target-URI"),
        "mime": "warc/revisit" if record.rec_type == "revisit" else kind.partition(";")[0],
        "status": http.get_statuscode() if http else "200",
        "digest": header("WARC-Payload-Digest"),
        "length": str(length),
        "offset": str(offset),
        "filename": _ARCHIVE,
    }
    stamp = "".join(filter(str.isdigit, header("WARC-Date")))[:14]
    line = f"{surt(entry['url'])} {stamp} ".encode() + orjson.dumps(entry) + b"\n"
    scratch.execute("INSERT INTO lines VALUES (?)", (line,))


def _stored_records(folder: Folder) -> Iterator[tuple[Any, IO[bytes], int]]:
    """Each sound record, with a file that stands at its first byte, and its length."""
    for number, committed in folder.warc_lengths().items():
        path = warc_path(folder.path, number)
        if short_files(folder.path, {number: committed}):
            log.warning("%s is short or missing. What it lacks is left out.", path)
        if not path.is_file():
            continue
        with path.open("rb") as parsed, path.open("rb") as raw:
            for fields, start, end in records.survey(parsed, committed):
                if not fields:
                    log.warning("%s is damaged at byte %d. That part is left out.", path, start)
                    continue
                parsed.seek(start)
                raw.seek(start)
                yield next(ArchiveIterator(parsed)), raw, end - start


def _archive(folder: Folder, scratch: sqlite3.Connection) -> Iterator[bytes]:
    """Every version of the chosen pages, and the redirects that lead to them."""
    settings = folder.settings()
    params = Params(settings)
    yield (info := records.warcinfo(_ARCHIVE))
    written = len(info)
    for record, file, length in _stored_records(folder):
        if not (url := record.rec_headers.get_header("WARC-Target-URI")):
            continue
        page = folder.resolve(folder.id_of(filed_as(folder, params, url)))
        if not scratch.execute("SELECT 1 FROM chosen WHERE id = ?", (page,)).fetchone():
            continue
        payload = page, record.rec_headers["WARC-Payload-Digest"]
        if record.rec_type == "revisit":
            # Its original may come later, since `prune` changes the order of the files.
            scratch.execute("INSERT INTO repeats VALUES (?, ?, ?)", (*payload, file.read(length)))
            continue
        if member := decoded_response(record, file, settings.max_page_size):
            record, file, length = _parsed(member), io.BytesIO(member), len(member)
        if record.rec_type in _ORIGINALS:
            row = *payload, url, record.rec_headers["WARC-Payload-Digest"]
            scratch.execute("REPLACE INTO responses VALUES (?, ?, ?, ?)", row)
            _index(record, written, length, scratch)
        for done in range(0, length, records.CHUNK):
            yield file.read(min(records.CHUNK, length - done))
        written += length
    yield from _revisits(written, scratch)


def _revisits(offset: int, scratch: sqlite3.Connection) -> Iterator[bytes]:
    query = "SELECT member, url, exported_digest FROM repeats JOIN responses USING (page, digest)"
    for stored, url, digest in scratch.execute(query):
        member = mended_revisit(_parsed(stored), url, digest) or stored
        _index(_parsed(member), offset, len(member), scratch)
        offset += len(member)
        yield member


def _parsed(member: bytes) -> Any:
    return next(ArchiveIterator(io.BytesIO(member)))


def _add(package: zipfile.ZipFile, path: str, pieces: Iterable[bytes]) -> dict[str, object]:
    digest, size = hashlib.sha256(), 0
    entry = zipfile.ZipInfo(path, datetime.now(UTC).timetuple()[:6])
    with package.open(entry, "w", force_zip64=True) as file:
        for piece in pieces:
            digest.update(piece)
            size += file.write(piece)
    name = path.rpartition("/")[2]
    return {"name": name, "path": path, "hash": f"sha256:{digest.hexdigest()}", "bytes": size}


def write_wacz(pages: Iterable[Page], file: IO[bytes], folder: Folder) -> None:
    # A database with no name lives in a temporary file, and sorts on disk.
    with closing(sqlite3.connect("")) as scratch, zipfile.ZipFile(file, "w") as package:
        scratch.executescript(_SCRATCH)
        _choose(pages, scratch)
        resources = [
            _add(package, f"archive/{_ARCHIVE}", _archive(folder, scratch)),
            _add(package, "pages/pages.jsonl", _page_lines(scratch)),
        ]
        lines = (line for (line,) in scratch.execute("SELECT line FROM lines ORDER BY line"))
        resources.append(_add(package, _INDEX, lines))
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": folder.path.resolve().name,
            "created": records.warc_date(datetime.now(UTC).timestamp()),
            "software": f"{TOKEN} {VERSION}",
            "resources": resources,
        }
        listed = _add(package, "datapackage.json", [orjson.dumps(description)])
        seal = {"path": listed["path"], "hash": listed["hash"]}
        _add(package, "datapackage-digest.json", [orjson.dumps(seal)])
