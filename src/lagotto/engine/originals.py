"""Finding the earlier page that a new one repeats."""

from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from lagotto.core.urls import url_id
from lagotto.engine.reading import Reading
from lagotto.policy.duplicates import canonical_of, same_page
from lagotto.policy.params import Params
from lagotto.store import records
from lagotto.store.writer import Writer

# Only a page's latest version can be an original, and not of the version that replaces it.
_LOOK_UP = """
    SELECT key, seq, url_id, fingerprint, digest
    FROM fingerprints CROSS JOIN fetches ON seq = fingerprints.fetch
    CROSS JOIN urls ON id = url_id AND urls.fetch = seq WHERE url_id != ? AND key IN ({})"""


def _keys(reading: Reading) -> Sequence[int]:
    """A page is known by its text, and a file by its bytes."""
    if reading.fingerprint:
        return reading.fingerprint.keys
    if reading.document.content_type.startswith("text/") or reading.digest == records.EMPTY_DIGEST:
        return ()
    return (xxh3_64_intdigest(reading.digest.encode()) - (1 << 63),)


class Originals:
    """A page that names a canonical URL not yet fetched is also filed under that URL's id."""

    def __init__(self, store: Writer, params: Params) -> None:
        self._store, self._params = store, params

    def find(self, id: int, url: str, reading: Reading) -> tuple[int | None, list[int]]:
        """The id of the page's original, or else the keys to `remember` it by."""
        keys, own = _keys(reading), reading.fingerprint
        query = _LOOK_UP.format(",".join("?" * (len(keys) + 1)))
        filed = {row[0]: row[1:] for row in self._store.db.execute(query, (id, id, *keys))}
        canonical = canonical_of(url, reading.document)
        if id in filed and not canonical:
            self._demote(filed[id][0], id)
            return None, list(keys)
        for _, other, fingerprint, digest in (filed[key] for key in keys if key in filed):
            alike = same_page(own.data, fingerprint) if own and fingerprint else False
            if alike or digest == reading.digest:
                return other, []
        unclaimed = [key for key in keys if key not in filed]
        if not canonical:
            return None, unclaimed
        named_id = url_id(self._params.clean(canonical))
        if (named := self._store.page(named_id)) is None:
            return None, unclaimed if named_id == id else [*unclaimed, named_id]
        fit = named.fetch.url_id != id and not named.fetch.error and not named.fetch.duplicate_of
        return (named.fetch.url_id, []) if fit else (None, unclaimed)

    def remember(self, keys: Sequence[int], seq: int) -> None:
        rows = [(key, seq) for key in keys]
        self._store.db.executemany("REPLACE INTO fingerprints VALUES (?, ?)", rows)

    def _demote(self, seq: int, original: int) -> None:
        """The canonical page has come, and its stand-in becomes the duplicate."""
        demote = "UPDATE fetches SET duplicate_of = ? WHERE seq = ? AND duplicate_of IS NULL"
        self._store.totals.duplicates += self._store.db.execute(demote, (original, seq)).rowcount
        self._store.db.execute("DELETE FROM fingerprints WHERE key = ?", (original,))
