"""Changes to stored verdicts: for the user's labels, and as the judge gets to know a site."""

from dataclasses import dataclass
from itertools import islice

from lagotto.core.protocols import Clock, Judge, Stale, Strategy
from lagotto.core.records import Verdict, Visit
from lagotto.core.urls import host_of
from lagotto.engine.frontier import Frontier
from lagotto.engine.hosts import Hosts
from lagotto.store import verdicts
from lagotto.store.folder import StoredPage
from lagotto.store.writer import Writer

_NOTICEABLE = 0.005
"""A label barely moves most pages, and their rows are left alone."""
_FIRST_REVIEW, _GROWTH = 20, 1.5
"""Verdicts are reviewed after this many pages, and whenever the crawl has grown by this factor."""
_MOST_REVIEWED = 3_000
"""The latest fetches. The judge learns little after so many, and a run must end promptly."""


def labelled(verdict: Verdict, wanted: bool) -> Verdict:
    evidence = f"you labelled it {'relevant' if wanted else 'not relevant'}"
    return verdict._replace(relevance=float(wanted), relevant=wanted, evidence=evidence)


@dataclass
class Corrections:
    store: Writer
    clock: Clock
    hosts: Hosts
    frontier: Frontier
    strategy: Strategy
    judge: Judge | None
    reviews: bool = False
    """Whether the judge learns from the pages that it sees, so that its verdicts grow old."""
    _reviewed_at: int = 0

    def begin(self) -> None:
        self._reviewed_at = self.store.totals.pages
        if self.store.meta.revised_after is None:
            self.store.meta.revised_after = verdicts.last_fetch(self.store)

    def review(self, ending: bool = False) -> None:
        """Judge the latest pages again if the crawl has grown enough, or at its end at all."""
        pages = self.store.totals.pages
        due = self._reviewed_at + 1 if ending else max(_FIRST_REVIEW, _GROWTH * self._reviewed_at)
        if self.reviews and pages >= due:
            self._reviewed_at = pages
            latest = verdicts.last_fetch(self.store) - _MOST_REVIEWED
            self._judge_again(after=max(latest, self.store.meta.revised_after or 0))

    def label(self, url_id: int, wanted: bool) -> None:
        store, page = self.store, self.store.page(url_id)
        row = store.url_row(page.fetch.url_id) if page else None
        if page is None or row is None:
            return
        verdicts.set_label(store, row.id, wanted, self.clock.wall())
        verdict = labelled(Verdict(summary=page.fetch.summary), wanted)
        self._rewrite(page, verdict)
        if self.judge:
            store.warc.flush()
            document = store.document(page.url, page.fetch, self.strategy.detail, model=True)
            self.judge.teach(page.url, document, wanted)
            visit = Visit(row.candidate(), row.id, row.url, page.fetch.status, document, verdict)
            self.strategy.relabel(visit)

    def catch_up(self) -> None:
        """Teach the labels that came after the last run, when its classes were not at hand."""
        if labels := verdicts.labels_since(self.store, self.store.meta.live.get("at", 0.0)):
            for url_id, wanted in labels:
                self.label(url_id, wanted)
            self.revise()

    def revise(self) -> None:
        """Bring stored verdicts and the frontier into line with what the judge now knows."""
        self._judge_again(after=0)
        self.frontier.rescore(Stale(everything=True))

    def _judge_again(self, after: int) -> None:
        pages = verdicts.open_to_revision(self.store, after)
        while self.judge and (chunk := list(islice(pages, 2000))):
            revised = self.judge.revise([page.fetch.summary for page in chunk])
            if revised is None:
                break
            for page, verdict in zip(chunk, revised, strict=True):
                moved = abs(verdict.relevance - (page.fetch.relevance or 0.0)) >= _NOTICEABLE
                if moved or verdict.relevant != page.fetch.relevant:
                    self._rewrite(page, verdict)

    def move_threshold(self, least: float) -> None:
        """Decide again which stored pages are relevant, for a new --min-relevance."""
        for page in verdicts.on_wrong_side(self.store, least):
            self._rewrite(page, Verdict(page.fetch.relevance or 0.0, not page.fetch.relevant))

    def _rewrite(self, page: StoredPage, verdict: Verdict) -> None:
        verdicts.rewrite(self.store, page.fetch, verdict, self.hosts.edit(host_of(page.url)))
