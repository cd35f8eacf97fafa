"""Judging a job's outcome and writing it down."""

from __future__ import annotations

import dataclasses
import json
from http.client import responses as status_names
from typing import TYPE_CHECKING

from lagotto.core.records import Document, Response, Verdict, Visit
from lagotto.core.settings import Settings
from lagotto.engine.job import Job
from lagotto.engine.originals import Originals
from lagotto.engine.reading import Reading
from lagotto.store import records
from lagotto.store.claims import record_claims
from lagotto.store.schema import Fetch
from lagotto.store.states import State

if TYPE_CHECKING:
    from lagotto.engine.loop import Engine


def error_of(response: Response) -> str:
    if response.error:
        return response.error
    if response.status >= 300:
        return f"HTTP {response.status} {status_names.get(response.status, '')}".strip()
    return ""


def _listed(response: Response, settings: Settings) -> bool:
    """Whether a file that was not downloaded is a find all the same, being of the right size."""
    size = _size(response)
    fits = not size or (settings.min_file_size or 0) <= size <= settings.max_file_size
    return settings.list_files and fits


def _size(response: Response) -> int:
    """The bytes received, or those announced for a body that was left out."""
    announced = response.header("content-length") if response.skipped else ""
    return int(announced) if announced.isdecimal() and len(announced) < 18 else response.size


class Recorder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._store, self._totals = engine.store, engine.store.totals
        self._originals = Originals(engine.store, engine.discovery.params)

    def record(self, job: Job, response: Response, reading: Reading) -> Visit:
        """Store a candidate's outcome: first the WARC records, then the rows."""
        page, document = job.landing, reading.document
        place = self._archive(job, response, reading)
        self._link_up(job, page.id, page.url)
        if page.purpose == "listing" or (document.listing and self._only_lists(page.url, document)):
            self._engine.frontier.settle(
                page, State.LISTING, error_of(response) or document.problem or None
            )
            self._totals.listings += 1
            record_claims(self._store.db, page.id, document, reading.ids)
            listing = dataclasses.replace(document, listing=True)
            return Visit(page, page.id, page.url, response.status, listing, Verdict())

        sound = 200 <= response.status < 300 and not reading.dud
        original, keys = self._originals.find(page.id, page.url, reading) if sound else (None, [])
        verdict = self._judge(job, response, document) if sound else Verdict()
        fetch = self._describe(page.id, response, reading, verdict, original, *place)
        seq = self._store.add_fetch(fetch, reading.packed_links)
        self._originals.remember(keys, seq)
        self._engine.frontier.settle(page, State.FETCHED, fetch=seq)
        barren = original is not None or bool(reading.dud)
        if page.purpose != "revisit":
            self._count(page.host, fetch)
            self._totals.since_find = 0 if fetch.relevant else self._totals.since_find + 1
        if page.purpose != "revisit" and 200 <= response.status < 300:
            self._engine.discovery.traps.observe(page.url, document, reading.fingerprint, barren)
        assert job.candidate
        return Visit(job.candidate, page.id, page.url, response.status, document, verdict, barren)

    def alias(self, job: Job, target_id: int, target: str) -> None:
        """End a job whose redirects lead to a URL that another job has fetched, or is fetching."""
        self._archive_hops(job)
        self._link_up(job, target_id, target)
        self._engine.traffic.drop(job)

    def _only_lists(self, url: str, document: Document) -> bool:
        return not self._engine.discovery.targets.is_target(url, document.content_type)

    def _archive_hops(self, job: Job) -> None:
        for hop in job.hops:
            self._store.warc.append(records.exchange(hop))
            records.discard_spool(hop.spool)

    def _archive(
        self, job: Job, response: Response, reading: Reading
    ) -> tuple[int | None, int | None, int | None]:
        """Returns the WARC file, the response's offset, and that of the rendered page."""
        self._archive_hops(job)
        if not response.status:
            return None, None, None
        warc = self._store.warc
        if reading.rendered is None or reading.warc is None:
            pieces = records.response_members(response, reading.digest)
            return *warc.append([reading.warc] if reading.warc else pieces), None
        built = records.conversion(response.request.url, response.fetched_at, reading.rendered)
        number, offset = warc.append([reading.warc, built])
        return number, offset, offset + len(reading.warc)

    def _link_up(self, job: Job, target_id: int, target: str) -> None:
        """Point every URL on the way at the one where the redirects ended."""
        assert job.candidate
        if not job.claimed and job.candidate.id == target_id:
            return
        for id, source in {c.id: c for c in (job.candidate, *job.claimed)}.items():
            if id != target_id:
                self._engine.frontier.settle(source, State.REDIRECTED, redirect=target_id)
        if job.candidate.purpose == "seed" and self._engine.discovery.scope.outside(target):
            self._engine.discovery.scope.widen(target)
            self._store.meta.landings = [*self._store.meta.landings, target]

    def _judge(self, job: Job, response: Response, document: Document) -> Verdict:
        engine, page = self._engine, job.landing
        if engine.judge is None:
            return Verdict()
        assert job.candidate
        try:
            for example in engine.examples.get(job.candidate.url, ()):
                engine.judge.teach(page.url, document, example.wanted, example.category)
            verdict = engine.judge.judge(page.url, document)
        except Exception as error:  # One odd page must not end a crawl, whoever wrote the judge.
            engine.warn(f"The judge failed on a page: {error!r}")
            return Verdict(evidence=f"the judge failed: {error!r}")
        if response.skipped and not _listed(response, engine.settings):
            return Verdict(evidence=response.skipped)
        return engine.corrections.apply(page.id, verdict) if page.purpose == "revisit" else verdict

    def _describe(
        self,
        id: int,
        response: Response,
        reading: Reading,
        verdict: Verdict,
        original: int | None,
        *place: int | None,
    ) -> Fetch:
        document = reading.document
        return Fetch(
            seq=None,
            url_id=id,
            fetched_at=response.fetched_at or self._engine.clock.wall(),
            status=response.status,
            content_type=document.content_type,
            size=_size(response),
            elapsed=response.elapsed,
            title=document.title,
            error=error_of(response) or document.problem,
            truncated=bool(response.truncated) or document.truncated,
            noindex=document.noindex,
            dud=reading.dud,
            skipped=response.skipped,
            duplicate_of=original,
            relevance=float(verdict.relevance) if self._engine.judge else None,
            relevant=bool(verdict.relevant),
            evidence=verdict.evidence,
            categories=json.dumps(verdict.categories) if verdict.categories else "[]",
            etag=response.header("etag"),
            last_modified=response.header("last-modified"),
            digest=reading.digest,
            warc=place[0],
            offset=place[1],
            rendered=place[2],
            fingerprint=reading.fingerprint.data if reading.fingerprint else b"",
            summary=verdict.summary,
        )

    def uncount(self, host_name: str, fetch: Fetch) -> None:
        """Take a page off the totals, since it is about to be fetched or recorded again."""
        self._count(host_name, fetch, -1)

    def _count(self, host_name: str, fetch: Fetch, step: int = 1) -> None:
        totals, hosts = self._totals, self._engine.hosts
        hosts.changed.add(host := hosts.get(host_name))
        for counter in (totals, host):
            counter.pages += step
            counter.finds += step * fetch.relevant
            counter.errors += step * bool(fetch.error)
        totals.duplicates += step * (fetch.duplicate_of is not None)
