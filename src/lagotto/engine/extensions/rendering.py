"""--render: reading a page as its scripts leave it."""

import asyncio
import contextlib
import dataclasses
import re
from concurrent.futures import Future, InvalidStateError
from functools import partial

from lagotto.core.records import Document, Response
from lagotto.core.settings import Settings
from lagotto.core.urls import host_of
from lagotto.engine.extension import Extension
from lagotto.engine.extensions.resources import FOLDER_ORIGIN, Resources
from lagotto.engine.job import Job
from lagotto.engine.loop import Engine
from lagotto.engine.reading import Reading
from lagotto.extract.readers import html_of
from lagotto.net.browser import Chromium, RenderError
from lagotto.net.reach import MAX_CLICKS, Limit, Reach
from lagotto.net.tab import Need, Rendered, Resource, Source

MOST_WAITING = 32
TRIALS = 5
"""Pages of a site that gain nothing from scripts, after which `auto` only takes samples."""
SAMPLE_EVERY = 10
_REMEMBERED_SITES = 5_000
_HELPED = -1
_HAS_SCRIPTS = re.compile(r"<script|onload|onclick|javascript:").search
_HIDES_MORE = re.compile(
    r"""href=["']?[^\s"'<>#]{0,200}+#(?:/|![\w/])|data-(?:href|url|link)=|pushstate\("""
    r"|location(?:\.href|\.hash)? ?=[^=]|location\.(?:assign|replace)\(|window\.open\("
    r"""|(?:load|show|view|see)[ _-]?more|infinite[ _-]?scroll|intersectionobserver|onscroll"""
    r"""|onclick=|role=["']?link|\(["'](?:scroll|click)["']"""
).search
"""Signs, in lower-case markup, that clicking or scrolling would show more."""
_ADVICE = {
    Limit.TIME: "are still loading when time is up. Raise --timeout.",
    Limit.MORE: "may have more to load than the limit of {more} steps. Raise --render-more.",
    Limit.ROUTES: "have more routes than the limit of {routes}. Raise --render-routes.",
    Limit.CLICKS: f"have more than {MAX_CLICKS} things to click. The rest are left out.",
    Limit.FAILURE: "fail when they are scrolled or clicked. What they had shown is kept.",
}


class Experience:
    """For each site, that scripts have added to a page, or else how many pages went without."""

    def __init__(self, sites: dict[str, int]) -> None:
        self.sites = sites

    def worth_trying(self, host: str) -> bool:
        fruitless = self.sites.get(host, 0)
        if fruitless < TRIALS:
            return True
        self.sites[host] += 1
        return self.sites[host] % SAMPLE_EVERY == 0

    def learn(self, host: str, plain: Document, rendered: Document) -> None:
        new_links = {link.url for link in rendered.links if link.role == "page"}
        new_links -= {link.url for link in plain.links}
        helped = new_links or set(rendered.text.split()) - set(plain.text.split())
        self.count(host, bool(helped))

    def count(self, host: str, helped: bool) -> None:
        before = self.sites.pop(host, 0)
        self.sites[host] = _HELPED if helped or before == _HELPED else min(before + 1, TRIALS)
        if len(self.sites) > _REMEMBERED_SITES:
            del self.sites[next(iter(self.sites))]


class Rendering(Extension):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._browser = Chromium(engine.settings.agent)
        self._resources = Resources(engine)
        self._experience = Experience(engine.store.meta.rendering)
        self._reach = _reach_of(engine.settings)
        self._learned = False
        self._waiting: dict[Job, Document] = {}
        """What each page in the browser held before its scripts ran."""

    def holds_back(self) -> bool:
        return len(self._waiting) >= MOST_WAITING

    def busy(self) -> bool:
        return bool(self._waiting)

    def intercept(self, job: Job, response: Response, reading: Reading) -> bool:
        url, settings = response.request.url, self.engine.settings
        if plain := self._waiting.pop(job, None):
            if plain.needs_script:
                self._experience.learn(host_of(url), plain, reading.document)
            self._learned = True
            return False
        if response.status != 200 or not url.startswith(("http", "file:")):
            return False
        html = html_of(response.headers, response.body, settings.max_page_size)
        if not self._wanted(url, reading.document, html.lower()):
            return False
        self._waiting[job] = reading.document
        self.engine.jobs.free_host(job)
        source = Source(_disguised(url), html, settings.timeout, self._reach)
        built = self._browser.render(source, partial(self._load, url))
        finish = partial(self._finish, job, response, reading, built)
        built.add_done_callback(lambda _: self.engine.state.call_soon(finish))
        return True

    def before_commit(self) -> None:
        if self._learned:
            self.engine.store.meta.rendering = self._experience.sites
            self._learned = False

    def close(self) -> None:
        self._browser.close()

    def _wanted(self, url: str, document: Document, markup: str) -> bool:
        if not _HAS_SCRIPTS(markup):
            return False
        if self.engine.settings.render == "always":
            return True
        if not document.needs_script and not _HIDES_MORE(markup):
            return False
        return self._experience.worth_trying(_kind_of_page(url, document))

    async def _load(self, page_url: str, need: Need) -> Resource | None:
        """Runs on the browser's thread."""
        answer: Future[Resource | None] = Future()

        def done(resource: Resource | None) -> None:
            with contextlib.suppress(InvalidStateError):
                answer.set_result(resource)

        self.engine.state.call_soon(partial(self._resources.load, page_url, need, done))
        return await asyncio.wrap_future(answer)

    def _finish(
        self, job: Job, response: Response, reading: Reading, built: Future[Rendered]
    ) -> None:
        engine = self.engine
        if not self._browser.sandboxed:
            engine.state.warn(
                "Chromium's sandbox does not work on this system, so it runs without."
            )
        try:
            html, limits, reached = built.result()
        except RenderError as error:
            del self._waiting[job]
            problem = f"its scripts could not be run: {error}"
            reading.document = dataclasses.replace(reading.document, problem=problem)
            engine.record(job, response, reading)
            return
        if not reading.document.needs_script:
            # Scripts add a banner to most full pages, which is no reason to render them all.
            self._experience.count(_kind_of_page(response.request.url, reading.document), reached)
        for limit in limits:
            advice = _ADVICE[limit].format_map(self._reach._asdict())
            engine.state.warn(f"Pages of {host_of(response.request.url)} {advice}")
        if response.request.url.startswith("file:"):
            html = html.replace(FOLDER_ORIGIN, "file://")
        size = engine.settings.max_page_size + 1
        engine.readers.submit(job, response, html.encode(errors="replace")[:size])


def _reach_of(settings: Settings) -> Reach:
    signed_in = bool(settings.login_url or settings.cookies or settings.auth or settings.header)
    clicks = {"never": False, "signed-out": not signed_in, "always": True}[settings.render_clicks]
    return Reach(settings.render_more, settings.render_routes, clicks, settings.max_page_size)


def _kind_of_page(url: str, plain: Document) -> str:
    """A site's full pages are counted apart, lest they make `auto` skip its empty ones."""
    return host_of(url) if plain.needs_script else f"{host_of(url)} full"


def _disguised(url: str) -> str:
    return FOLDER_ORIGIN + url.removeprefix("file://") if url.startswith("file:") else url
