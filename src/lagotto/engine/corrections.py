"""The user's labels, and what they change: the page, the judge, stored verdicts, the frontier."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from lagotto.core.protocols import Stale
from lagotto.core.records import Verdict, Visit
from lagotto.core.urls import host_of
from lagotto.store.folder import StoredPage

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine

_NOTICEABLE = 0.005
"""A label barely moves most pages, and their rows are left alone."""
_UNLABELLED = "summary != x'' AND url_id NOT IN (SELECT url_id FROM labels)"


def _labelled(verdict: Verdict, wanted: bool) -> Verdict:
    evidence = f"you labelled it {'relevant' if wanted else 'not relevant'}"
    return verdict._replace(relevance=float(wanted), relevant=wanted, evidence=evidence)


class Corrections:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.store

    def apply(self, url_id: int, verdict: Verdict) -> Verdict:
        """A label outlasts the version that it was given on."""
        wanted = self._store.value("SELECT wanted FROM labels WHERE url_id = ?", url_id)
        return verdict if wanted is None else _labelled(verdict, bool(wanted))

    def label(self, url_id: int, wanted: bool) -> None:
        engine, store = self._engine, self._store
        if (page := store.page(url_id)) is None or (
            row := store.url_row(page.fetch.url_id)
        ) is None:
            return
        store.db.execute(
            "REPLACE INTO labels VALUES (?, ?, ?)", (row.id, wanted, engine.clock.wall())
        )
        verdict = _labelled(Verdict(summary=page.fetch.summary), wanted)
        self._rewrite(page, verdict)
        if engine.judge:
            store.warc.flush()
            document = store.document(page.url, page.fetch, engine.strategy.detail)
            engine.judge.teach(page.url, document, wanted)
            status = page.fetch.status
            engine.strategy.relabel(
                Visit(row.candidate(), row.id, row.url, status, document, verdict)
            )

    def revise(self) -> None:
        """Bring stored verdicts and the frontier into line with what the judge now knows."""
        judge, pages = self._engine.judge, self._store.pages(_UNLABELLED)
        while judge and (chunk := list(islice(pages, 2000))):
            if (verdicts := judge.revise([page.fetch.summary for page in chunk])) is None:
                break
            for page, verdict in zip(chunk, verdicts, strict=True):
                moved = abs(verdict.relevance - (page.fetch.relevance or 0.0)) >= _NOTICEABLE
                if moved or verdict.relevant != page.fetch.relevant:
                    self._rewrite(page, verdict)
        self._engine.frontier.rescore(Stale(everything=True))

    def move_threshold(self, least: float) -> None:
        """Decide again which stored pages are relevant, for a new --min-relevance."""
        moved = """relevance IS NOT NULL AND status BETWEEN 200 AND 299
                   AND relevant != (relevance >= ?) AND url_id NOT IN (SELECT url_id FROM labels)"""
        for page in self._store.pages(moved, (least,)):
            self._rewrite(page, Verdict(page.fetch.relevance or 0.0, not page.fetch.relevant))

    def _rewrite(self, page: StoredPage, verdict: Verdict) -> None:
        fetch = page.fetch
        self._store.db.execute(
            "UPDATE fetches SET relevance = ?, relevant = ?, evidence = ? WHERE seq = ?",
            (float(verdict.relevance), bool(verdict.relevant), verdict.evidence or fetch.evidence,
             fetch.seq),
        )  # fmt: skip
        if change := bool(verdict.relevant) - fetch.relevant:
            hosts = self._engine.hosts
            hosts.changed.add(host := hosts.get(host_of(page.url)))
            host.finds += change
            self._store.totals.finds += change
