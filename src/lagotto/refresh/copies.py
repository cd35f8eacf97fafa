"""What becomes of a page's duplicates when the page changes or goes."""

from lagotto.policy.duplicates import same_page
from lagotto.store.schema import Fetch
from lagotto.store.writer import Writer

_COPIES = """
    SELECT fetches.* FROM fetches CROSS JOIN urls ON id = url_id AND fetch = seq
    WHERE duplicate_of = ? ORDER BY seq"""


def release_copies(store: Writer, old: Fetch, new: Fetch | None) -> None:
    """Make one of the copies that `new` no longer stands for the original of the others.

    Otherwise their text would stay out of search. A copy that never looked like `old` named it as
    its canonical page, and goes on doing so while there is one.
    """
    copies = map(Fetch._make, store.db.execute(_COPIES, (old.url_id,)).fetchall())
    orphans = [c for c in copies if new is None or (_alike(c, old) and not _alike(c, new))]
    if not orphans:
        return
    heir, *others = orphans
    rows = [(None, heir.seq), *((heir.url_id, copy.seq) for copy in others)]
    store.db.executemany("UPDATE fetches SET duplicate_of = ? WHERE seq = ?", rows)
    store.totals.duplicates -= 1


def _alike(a: Fetch, b: Fetch) -> bool:
    if a.fingerprint and b.fingerprint:
        return same_page(a.fingerprint, b.fingerprint)
    return a.digest == b.digest
