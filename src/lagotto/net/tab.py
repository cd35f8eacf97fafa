"""One page in the browser, from its HTML to the HTML that its scripts make of it."""

from __future__ import annotations

import asyncio
import contextlib
import html
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from lagotto.core.records import Headers

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Route
    from playwright.async_api import Request as BrowserRequest

MAX_REQUESTS = 150
MAX_REQUESTS_PER_PATH = 25
"""Ends a page that polls, with a new query each time."""
REQUESTS_AT_ONCE = 4
QUIET_SECONDS = 0.3
RESTLESS_SECONDS = 4.0
"""How long after its last request a page may keep changing, as a clock does for ever."""
FROZEN_SECONDS = 15.0
_BLANK = "about:blank"
_FETCHED_KINDS = ("script", "xhr", "fetch")
_OWN_HEADERS = ("user-agent", "accept-encoding", "cookie", "host", "sec-", "if-", "range")

# Counts the short timers that are yet to fire and the changes to the page, and takes away the
# ways to the network that requests do not pass through.
_WATCH = """(() => {
  const timers = new Set(), {setTimeout: set, clearTimeout: clear} = window;
  let changes = 0;
  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (!(delay > 3000)) { timers.add(id); set(() => timers.delete(id), delay); }
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); clear(id); };
  new MutationObserver(() => changes++)
    .observe(document, {subtree: true, childList: true, characterData: true});
  window.__lagotto = () => [document.readyState != "complete" || timers.size > 0, changes];
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
    delete window[name];
})()"""
# What <noscript> holds is not shown once scripts run, and serialising leaves out shadow trees.
_SNAPSHOT = """() => {
  document.querySelectorAll("noscript").forEach(node => node.remove());
  const shadows = root => [...root.querySelectorAll("*")].filter(node => node.shadowRoot)
    .map(node => `<div>${node.shadowRoot.innerHTML}${shadows(node.shadowRoot)}</div>`).join("");
  return "<!doctype html>" + document.documentElement.outerHTML + shadows(document);
}"""


class Resource(NamedTuple):
    """An answer for the browser, with its content encoding undone."""

    status: int
    headers: dict[str, str]
    body: bytes


class Need(NamedTuple):
    """Something that a page asks for."""

    url: str
    headers: Headers
    is_script: bool
    method: str


Loader = Callable[[Need], Awaitable[Resource | None]]


class Rendered(NamedTuple):
    html: str
    overdue: bool
    """True if time ran out while the page was still loading."""


class Source(NamedTuple):
    url: str
    html: str
    timeout: float


class Tab:
    """A browser context with one page. An origin's pages share it, since opening one is costly."""

    def __init__(self, page: Page, origin: str) -> None:
        self._page, self.origin = page, origin
        self._showing: _Showing | None = None

    @classmethod
    async def open(cls, context: BrowserContext, origin: str) -> Tab:
        await context.add_init_script(_WATCH)
        tab = cls(await context.new_page(), origin)
        await context.route("**/*", tab._route)
        return tab

    async def render(self, source: Source, load: Loader) -> Rendered:
        if self._page.url != _BLANK:
            # The last page runs until it is replaced, and its requests would pass for this one's.
            await self._page.goto(_BLANK)
        self._showing = _Showing(self._page, source, load)
        try:
            return await self._showing.render()
        finally:
            self._showing = None
            for popup in self._page.context.pages[1:]:
                await popup.close()

    async def close(self) -> None:
        await self._page.context.close()

    async def _route(self, route: Route, request: BrowserRequest) -> None:
        from playwright.async_api import Error

        # The page may have been closed meanwhile.
        with contextlib.suppress(Error, asyncio.CancelledError):
            if resource := self._showing and await self._showing.answer(request):
                await route.fulfill(**resource._asdict())
            else:
                # Unlike other failures, this one leaves the page in place if it was navigating.
                await route.abort("aborted")


class _Showing:
    """One page's time in a tab. Its requests are answered through `load`, or refused."""

    def __init__(self, page: Page, source: Source, load: Loader) -> None:
        self._page, self._source, self._load = page, source, load
        self._opened = False
        self._loads: dict[tuple[str, str], asyncio.Task[Resource | None]] = {}
        self._per_path: Counter[str] = Counter()
        self._room = asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._last_request = time.monotonic()
        self._destinations: list[str] = []

    async def render(self) -> Rendered:
        page = self._page
        try:
            await page.goto(self._source.url, wait_until="commit")
            overdue = not await self._settle()
            built: str = await asyncio.wait_for(page.evaluate(_SNAPSHOT), FROZEN_SECONDS)
        finally:
            for load in self._loads.values():
                load.cancel()
        # Where a script wanted to go is one more link, as for a refresh.
        built += "".join(
            f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">'
            for url in self._destinations
        )
        return Rendered(built, overdue)

    async def _settle(self) -> bool:
        """Wait until nothing is loading, no short timer is due and nothing changes, if in time."""
        began = last_activity = self._last_request = time.monotonic()
        seen, patience = -1, min(FROZEN_SECONDS, self._source.timeout)
        while (now := time.monotonic()) < began + self._source.timeout:
            if not all(load.done() for load in self._loads.values()):
                last_activity = self._last_request = now
            else:
                busy, changes = await asyncio.wait_for(self._page.evaluate("__lagotto()"), patience)
                if busy or changes != seen:
                    last_activity, seen = time.monotonic(), changes
                quiet = now - max(last_activity, self._last_request) > QUIET_SECONDS
                if quiet or now - self._last_request > RESTLESS_SECONDS:
                    return True
            await asyncio.sleep(0.05)
        return False

    async def answer(self, request: BrowserRequest) -> Resource | None:
        if request.is_navigation_request():
            return self._navigate(request)
        if request.resource_type == "stylesheet":
            # Script loaders wait for their styles, and stop if these fail.
            return Resource(200, {"content-type": "text/css"}, b"")
        if not self._opened or request.resource_type not in _FETCHED_KINDS:
            return None
        if (key := (request.method, request.url)) not in self._loads:
            path = request.url.partition("?")[0]
            self._per_path[path] += 1
            if len(self._loads) >= MAX_REQUESTS or self._per_path[path] > MAX_REQUESTS_PER_PATH:
                return None
            self._last_request = time.monotonic()
            self._loads[key] = asyncio.create_task(self._fetch(request))
        return await self._loads[key]

    async def _fetch(self, request: BrowserRequest) -> Resource | None:
        headers = [pair for pair in request.headers.items() if not pair[0].startswith(_OWN_HEADERS)]
        need = Need(request.url, headers, request.resource_type == "script", request.method)
        async with self._room:
            return await self._load(need)

    def _navigate(self, request: BrowserRequest) -> Resource | None:
        from playwright.async_api import Error

        try:
            if request.frame != self._page.main_frame or request.method != "GET":
                return None
        except Error:  # A popup has no frame yet.
            return None
        # Chromium escapes a few characters that the URL standard leaves.
        if not self._opened and unquote(request.url) == unquote(self._source.url):
            self._opened = True
            headers = {"content-type": "text/html; charset=utf-8"}
            return Resource(200, headers, self._source.html.encode())
        if self._opened and len(self._destinations) < MAX_REQUESTS:
            self._destinations.append(request.url)
        return None
