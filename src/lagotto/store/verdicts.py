"""The user's labels, and changes to the verdicts on stored pages."""

from collections.abc import Iterator

from lagotto.core.records import Verdict
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.schema import Fetch
from lagotto.store.totals import HostTotals
from lagotto.store.writer import Writer

_UNLABELLED = "url_id NOT IN (SELECT url_id FROM labels)"


def label_of(folder: Folder, url_id: int) -> bool | None:
    wanted = folder.value("SELECT wanted FROM labels WHERE url_id = ?", url_id)
    return None if wanted is None else bool(wanted)


def labels_since(folder: Folder, moment: float) -> list[tuple[int, bool]]:
    rows = folder.db.execute("SELECT url_id, wanted FROM labels WHERE at > ? ORDER BY at", [moment])
    return [(url_id, bool(wanted)) for url_id, wanted in rows]


def set_label(store: Writer, url_id: int, wanted: bool, at: float) -> None:
    store.db.execute("REPLACE INTO labels VALUES (?, ?, ?)", (url_id, wanted, at))


def last_fetch(folder: Folder) -> int:
    return int(folder.value("SELECT coalesce(max(seq), 0) FROM fetches"))


def open_to_revision(folder: Folder, after: int = 0) -> Iterator[StoredPage]:
    """The pages since the fetch `after` that have the judge's summary, and no label."""
    return folder.pages(f"summary != x'' AND {_UNLABELLED}", after=after)


def on_wrong_side(folder: Folder, threshold: float) -> Iterator[StoredPage]:
    """The pages with no label whose verdict would be another at this threshold."""
    where = f"""relevance IS NOT NULL AND status BETWEEN 200 AND 299
                AND relevant != (relevance >= ?) AND {_UNLABELLED}"""
    return folder.pages(where, (threshold,))


def rewrite(store: Writer, old: Fetch, verdict: Verdict, host: HostTotals) -> None:
    relevant = bool(verdict.relevant)
    store.db.execute(
        "UPDATE fetches SET relevance = ?, relevant = ?, evidence = ? WHERE seq = ?",
        (float(verdict.relevance), relevant, verdict.evidence or old.evidence, old.seq),
    )
    store.totals.count_page(old, -1, host)
    store.totals.count_page(old._replace(relevant=relevant), +1, host)
