"""The model of a stored page, with its site's template, which is learned from the WARC."""

import os
import tempfile
from collections import OrderedDict
from contextlib import suppress
from threading import Lock
from weakref import WeakKeyDictionary

import orjson
from xxhash import xxh3_64_hexdigest

from lagotto.core.errors import FolderError
from lagotto.core.records import Document
from lagotto.core.urls import origin_of
from lagotto.extract.model.template import MIN_PAGES, Template
from lagotto.extract.sniffing import HTML, XHTML
from lagotto.store.derived import IS_PAGE, Position, place
from lagotto.store.folder import Folder, StoredPage

SAMPLE = 60
"""How many of a site's pages its template is learned from."""
_EDITION = 4
"""Goes up when a template that is cached no longer means what it did."""
_GROWTH = 1.5
"""A template is learned again once its site has this many times the pages."""
_SITES_IN_MEMORY = 64
_OF_SITE = f"""{IS_PAGE} AND fetches.dud = '' AND fetches.duplicate_of IS NULL
    AND fetches.content_type IN ('{HTML}', '{XHTML}')
    AND urls.id BETWEEN ?1 AND ?2 AND substr(urls.url, 1, length(?3)) = ?3"""
_BELOW_HOST = (1 << 48) - 1

_Known = OrderedDict[str, tuple[Position, Template]]
_known: WeakKeyDictionary[Folder, _Known] = WeakKeyDictionary()
_lock = Lock()


def model_of(
    folder: Folder, page: StoredPage, detail: bool = False, only_model: bool = False
) -> Document:
    """A stored page with its blocks, kind and items, and its site's template applied.

    The title is without the site's name. `detail` and `only_model` are as for `read`.
    """
    if page.fetch.content_type.startswith(("audio/", "video/", "image/")):
        return Document(page.fetch.content_type, kind="other")
    document = folder.document(page.url, page.fetch, detail, model=True, only_model=only_model)
    if document.content_type not in (HTML, XHTML):
        return document
    return template_of(folder, page).apply(document)


def template_of(folder: Folder, page: StoredPage) -> Template:
    """The template of a page's site."""
    origin, now = origin_of(page.url), Position.of(folder)
    with _lock:
        known = _known.setdefault(folder, OrderedDict())
        if origin not in known or not known[origin][0].serves(folder, now):
            known[origin] = now, _load(folder, origin, page.fetch.url_id)
        known.move_to_end(origin)
        if len(known) > _SITES_IN_MEMORY:
            known.popitem(last=False)
        return known[origin][1]


def _load(folder: Folder, origin: str, url_id: int) -> Template:
    # A host's ids are neighbours, and in the order of a hash, so the first are a fair sample.
    query = f"""SELECT fetches.seq FROM urls CROSS JOIN fetches ON fetches.seq = urls.fetch
        WHERE {_OF_SITE} ORDER BY urls.id LIMIT {SAMPLE}"""
    site = (url_id & ~_BELOW_HOST, url_id | _BELOW_HOST, f"{origin}/")
    seqs = [seq for (seq,) in folder.db.execute(query, site)]
    if len(seqs) < MIN_PAGES:
        return Template()
    settings = folder.settings()
    stamp = [_EDITION, folder.meta.id, settings.content_selector, settings.drop_selector]
    file = place(folder, "templates") / f"{xxh3_64_hexdigest(origin.encode())}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = orjson.loads(file.read_bytes())
        if cached["stamp"] == stamp and _GROWTH * len({*cached["seqs"]} & {*seqs}) > len(seqs):
            return Template.restored(cached["template"])
    template = Template()
    for page in folder.select("fetches.seq IN (SELECT value FROM json_each(?))", [str(seqs)]):
        with suppress(FolderError):
            template.learn(folder.document(page.url, page.fetch, model=True, only_model=True))
    # The cache only saves time, so a disk that refuses it stops nothing.
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as new:
            new.write(orjson.dumps({"stamp": stamp, "seqs": seqs, "template": template.state()}))
        os.replace(new.name, file)
    return template
