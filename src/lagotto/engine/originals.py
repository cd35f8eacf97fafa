"""Finding the earlier page that a new one repeats."""

from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from lagotto.engine.reading import Reading
from lagotto.policy.duplicates import canonical_of, same_page
from lagotto.policy.params import Params
from lagotto.store import copies, records
from lagotto.store.writer import Writer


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
        """The id of the page's original, or else the keys to file it under."""
        keys, own = _keys(reading), reading.fingerprint
        filed = copies.filed_under(self._store, [id, *keys], other_than=id)
        canonical = canonical_of(url, reading.document)
        if id in filed and not canonical:
            copies.demote(self._store, filed[id].seq, id)
            return None, list(keys)
        for _, other, fingerprint, digest in (filed[key] for key in keys if key in filed):
            alike = same_page(own.data, fingerprint) if own and fingerprint else False
            if alike or digest == reading.digest:
                return other, []
        unclaimed = [key for key in keys if key not in filed]
        if not canonical:
            return None, unclaimed
        named_id = self._store.id_of(self._params.clean(canonical))
        if (named := self._store.page(named_id)) is None:
            return None, unclaimed if named_id == id else [*unclaimed, named_id]
        fit = named.fetch.url_id != id and not named.fetch.error and not named.fetch.duplicate_of
        return (named.fetch.url_id, []) if fit else (None, unclaimed)
