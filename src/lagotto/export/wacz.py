"""WACZ 1.1.1: the chosen pages' WARC records in a zip file, with an index for replay tools."""

import hashlib
import sqlite3
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from typing import IO, Any

import orjson
from warcio.archiveiterator import ArchiveIterator
from warcio.limitreader import LimitReader

from lagotto.core.settings import TOKEN, VERSION
from lagotto.core.urls import host_of, hostname_of, origin_of
from lagotto.policy.params import Params
from lagotto.store import records
from lagotto.store.folder import Folder
from lagotto.store.page import Page
from lagotto.store.schema import warc_path
from lagotto.store.status import warc_sizes

_ARCHIVE = "data.warc.gz"
_INDEXED = ("response", "resource", "revisit")
_SCRATCH = "CREATE TABLE chosen (id INTEGER PRIMARY KEY); CREATE TABLE lines (line BLOB);"


def surt(url: str) -> str:
    """The key that replay tools sort and look up URLs by."""
    if not url.startswith("http"):
        return url
    host = host_of(url)
    name = hostname_of(host)
    path, mark, query = url[len(origin_of(url)) :].lower().partition("?")
    labels = ",".join(reversed(name.removeprefix("www.").split(".")))
    return f"{labels}{host[len(name) :]}){path}{mark}{'&'.join(sorted(query.split('&')))}"


def _page_lines(pages: Iterable[Page], scratch: sqlite3.Connection) -> Iterator[bytes]:
    yield b'{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}\n'
    for page in pages:
        fetch = page._stored.fetch
        scratch.execute("INSERT OR IGNORE INTO chosen VALUES (?)", (fetch.url_id,))
        if 200 <= page.status < 300:
            entry = {"id": str(fetch.seq), "url": page.url, "title": page.title or page.url}
            yield orjson.dumps(entry | {"ts": records.warc_date(fetch.fetched_at)}) + b"\n"


def _index_line(record: Any, offset: int, length: int) -> bytes:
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
    return f"{surt(entry['url'])} {stamp} ".encode() + orjson.dumps(entry) + b"\n"


def _stored_records(folder: Folder) -> Iterator[tuple[Any, IO[bytes], int]]:
    """Each committed record, with a file that stands at its first byte, and its length."""
    for number, committed in warc_sizes(folder):
        path = warc_path(folder.path, number)
        with path.open("rb") as parsed, path.open("rb") as raw:
            archive = ArchiveIterator(LimitReader(parsed, committed))
            for record in archive:
                raw.seek(archive.get_record_offset())
                yield record, raw, archive.get_record_length()


def _archive(folder: Folder, scratch: sqlite3.Connection) -> Iterator[bytes]:
    """Every version of the chosen pages, and the redirects that lead to them."""
    clean = Params(folder.settings()).clean
    yield (info := records.warcinfo(_ARCHIVE))
    written = len(info)
    for record, file, length in _stored_records(folder):
        if not (url := record.rec_headers.get_header("WARC-Target-URI")):
            continue
        page = folder.resolve(folder.id_of(clean(url)))
        if not scratch.execute("SELECT 1 FROM chosen WHERE id = ?", (page,)).fetchone():
            continue
        if record.rec_type in _INDEXED:
            scratch.execute("INSERT INTO lines VALUES (?)", (_index_line(record, written, length),))
        for done in range(0, length, records.CHUNK):
            yield file.read(min(records.CHUNK, length - done))
        written += length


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
        resources = [
            _add(package, "pages/pages.jsonl", _page_lines(pages, scratch)),
            _add(package, f"archive/{_ARCHIVE}", _archive(folder, scratch)),
        ]
        lines = (line for (line,) in scratch.execute("SELECT line FROM lines ORDER BY line"))
        resources.append(_add(package, "indexes/index.cdxj", lines))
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
