"""Finding the earlier page that a new one repeats."""

from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from lagotto.core.errors import FolderError
from lagotto.engine.discovery import Discovery
from lagotto.engine.reading import Reading
from lagotto.policy.duplicates import canonical_of, same_page, same_text, steady_key
from lagotto.policy.languages import preference
from lagotto.policy.recent import Recent
from lagotto.store import copies, records, versions
from lagotto.store.pages import filed_as
from lagotto.store.schema import Fetch
from lagotto.store.writer import Writer


def _keys(reading: Reading) -> Sequence[int]:
    """A page is known by its text, and a file by its bytes."""
    if reading.fingerprint:
        return reading.fingerprint.keys
    if reading.document.content_type.startswith("text/") or reading.digest == records.EMPTY_DIGEST:
        return ()
    return (xxh3_64_intdigest(reading.digest.encode()) - (1 << 63),)


def content_key(store: Writer, url: str, fetch: Fetch) -> int | None:
    """The `steady_key` of a stored version, or None if it has no content.

    The site's template is left out, so that a verdict does not depend on the order of the crawl.
    """
    store.warc.flush()
    try:
        document = store.document(url, fetch, model=True, only_model=True)
    except FolderError:
        return None
    return steady_key(document, fetch.fetched_at) if document.main_text else None


class Originals:
    """A page that names a canonical URL not yet fetched is also filed under that URL's id."""

    def __init__(self, store: Writer, discovery: Discovery, languages: Sequence[str]) -> None:
        self._store, self._discovery, self._languages = store, discovery, languages
        self._steady_keys: Recent[int, int | None] = Recent(1_000)
        """By version. A template's first page is the suspect for all the others."""

    def find(self, url: str, fetch: Fetch, reading: Reading) -> tuple[int | None, list[int]]:
        """The id of the page's original, or else the keys to file it under."""
        id, keys = fetch.url_id, _keys(reading)
        filed = copies.filed_under(self._store, [id, *keys], other_than=id)
        canonical = canonical_of(url, reading.document)
        if canonical and self._prefers(url, canonical):
            canonical = ""
        named_id = self._id_of(canonical, url) if canonical else id
        if id in filed and named_id == id:
            copies.demote(self._store, filed[id].seq, id)
            return None, list(keys)
        unclaimed = [key for key in keys if key not in filed]
        if others := [filed[key] for key in keys if key in filed]:
            original, more_keys = self._among(others, url, fetch)
            if original is not None and self._prefers(url, self._store.url(original) or ""):
                copies.hand_over(self._store, original, id)
                return None, [*keys, *more_keys]
            if original is not None:
                return original, []
            unclaimed += more_keys
        if named_id == id:
            return None, unclaimed
        if (named := self._store.page(named_id)) is None:
            return None, [*unclaimed, named_id]
        fit = named.fetch.url_id != id and not named.fetch.error and not named.fetch.duplicate_of
        return (named.fetch.url_id, []) if fit else (None, unclaimed)

    def _prefers(self, url: str, other: str) -> bool:
        """Whether --language makes one URL the better original."""
        return preference(url, self._languages) > preference(other, self._languages)

    def _id_of(self, canonical: str, url: str) -> int:
        params = self._discovery.params
        own_tokens = params.split(url)[1]
        if own_tokens and set(own_tokens) & set(params.split(canonical)[1]):
            return self._store.id_of(params.with_tokens(canonical))
        return self._store.id_of(filed_as(self._store, params, canonical))

    def _among(
        self, others: list[copies.Original], url: str, fetch: Fetch
    ) -> tuple[int | None, list[int]]:
        """The original among pages that share a key, or else a further key for this page."""
        own, suspects = fetch.fingerprint, []
        for other in others:
            printed = own and other.fingerprint
            if other.digest == fetch.digest or (printed and same_text(own, other.fingerprint)):
                return other.url_id, []
            if printed and same_page(own, other.fingerprint):
                suspects.append(other)
        if not suspects or (key := content_key(self._store, url, fetch)) is None:
            return None, []
        for other in suspects:
            if other.seq not in self._steady_keys:
                stored = versions.version(self._store, other.seq)
                its_url = self._store.url(other.url_id) or url
                its_key = content_key(self._store, its_url, stored) if stored else None
                self._steady_keys.put(other.seq, its_key)
            if self._steady_keys[other.seq] == key:
                return other.url_id, []
        twin = copies.filed_under(self._store, [key], other_than=fetch.url_id).get(key)
        return (twin.url_id, []) if twin else (None, [key])
