"""One page in the browser, from its HTML to the HTML that its scripts make of it."""

from __future__ import annotations

import asyncio
import contextlib
import html
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from lagotto.core.records import Headers
from lagotto.net.reach import Explorer, Limit, Reach

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Route
    from playwright.async_api import Request as BrowserRequest

MAX_REQUESTS = 150
MAX_REQUESTS_PER_PATH = 25
"""Ends a page that polls, with a new query each time."""
REQUESTS_PER_STEP = 10
REQUESTS_PER_STEP_AND_PATH = 2
"""What each scroll, press or route adds to those limits."""
REQUESTS_AT_ONCE = 4
QUIET_SECONDS = 0.3
RESTLESS_SECONDS = 4.0
"""How long after its last request a page may keep changing, as a clock does for ever."""
RESTLESS_STEP_SECONDS = 1.0
"""The same after a scroll or a click, unless that has set a timer."""
FROZEN_SECONDS = 15.0
GRACE_SECONDS = 3.0
"""For a page to hand over its HTML when time is up, or to leave its tab."""
_BLANK = "about:blank"
_FETCHED_KINDS = ("script", "xhr", "fetch")
_OWN_HEADERS = ("user-agent", "accept-encoding", "cookie", "host", "sec-", "if-", "range")
_SCRIPTS = ("watch.js", "controls.js", "reach.js")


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
    limits: set[Limit]
    reached: bool
    """True if scrolling, clicking or a route added something."""


class Source(NamedTuple):
    url: str
    html: str
    timeout: float
    reach: Reach


class Tab:
    """A browser context with one page. An origin's pages share it, since opening one is costly."""

    def __init__(self, page: Page, origin: str) -> None:
        self._page, self.origin = page, origin
        self._showing: _Showing | None = None

    @classmethod
    async def open(cls, context: BrowserContext, origin: str) -> Tab:
        scripts = (files("lagotto.net").joinpath(name).read_text("utf-8") for name in _SCRIPTS)
        await context.add_init_script("".join(scripts))
        tab = cls(await context.new_page(), origin)
        await context.route("**/*", tab._route)
        return tab

    async def clear(self) -> bool:
        """End the last page, whose requests would pass for the next one's. False if it hangs."""
        from playwright.async_api import Error

        try:
            await self._page.goto(_BLANK, timeout=1000 * GRACE_SECONDS)
        except Error:
            return False
        return True

    async def render(self, source: Source, load: Loader) -> Rendered:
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
        self._deadline = time.monotonic() + source.timeout
        self._steps = 0
        self._gives_data = True

    async def render(self) -> Rendered:
        try:
            await self._page.goto(self._source.url, wait_until="commit")
            self._deadline = time.monotonic() + self._source.timeout
            settled = await self._settle()
            explorer = Explorer(self, self._source.reach, str(await self.call("snapshot")))
            # Where a script wanted to go is one more link, as for a refresh.
            refreshes = "".join(
                f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">'
                for url in self._destinations
            )
            if not settled or not await self._explore(explorer):
                explorer.limits.add(Limit.TIME)
        finally:
            for load in self._loads.values():
                load.cancel()
        return Rendered(explorer.document() + refreshes, explorer.limits, explorer.reached)

    async def _explore(self, explorer: Explorer) -> bool:
        """Returns False if time ran out."""
        from playwright.async_api import Error

        try:
            await asyncio.wait_for(explorer.explore(), self._deadline - time.monotonic())
        except TimeoutError:
            return False
        except (Error, TypeError, ValueError):
            # A page that breaks under a click keeps what it has shown.
            explorer.limits.add(Limit.FAILURE)
        return True

    async def call(self, function: str, *arguments: object) -> Any:
        patience = min(FROZEN_SECONDS, max(GRACE_SECONDS, self._deadline - time.monotonic()))
        answer = self._page.evaluate(f"values => __lagotto.{function}(...values)", list(arguments))
        return await asyncio.wait_for(answer, patience)

    async def step(self, function: str, *arguments: object, data: bool = True) -> Any:
        self._gives_data = data
        self._steps += data
        _, before = await self.call("activity")
        asked = self._last_request
        result = await self.call(function, *arguments)
        if result is False:
            return result
        busy, changes = await self.call("activity")
        # What a tried control changes on the page is of no interest.
        idle = not busy and asked == self._last_request and (changes == before or not data)
        # A press or a route may answer late, and in ways that give no sign beforehand.
        if result is None or not idle:
            await self._settle(QUIET_SECONDS if data else 0, RESTLESS_STEP_SECONDS)
        return result

    async def reopen(self) -> None:
        await self._page.goto(_BLANK)
        self._opened, self._gives_data = False, True
        await self._page.goto(self._source.url, wait_until="commit")
        await self._settle()

    async def _settle(
        self, quiet: float = QUIET_SECONDS, restless: float = RESTLESS_SECONDS
    ) -> bool:
        """Wait until nothing is loading, no short timer is due and nothing changes, if in time."""
        last_activity = self._last_request = time.monotonic()
        seen = -1
        while (now := time.monotonic()) < self._deadline:
            if not all(load.done() for load in self._loads.values()):
                last_activity = self._last_request = now
            else:
                busy, changes = await self.call("activity")
                if busy or changes != seen:
                    last_activity, seen = time.monotonic(), changes
                if now - max(last_activity, self._last_request) > quiet:
                    return True
                if now - self._last_request > (RESTLESS_SECONDS if busy else restless):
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
            if not self._has_room_for(request):
                return None
            self._last_request = time.monotonic()
            self._loads[key] = asyncio.create_task(self._fetch(request))
        return await self._loads[key]

    def _has_room_for(self, request: BrowserRequest) -> bool:
        if not self._gives_data and request.resource_type != "script":
            return False
        path = request.url.partition("?")[0]
        if len(self._loads) >= MAX_REQUESTS + REQUESTS_PER_STEP * self._steps:
            return False
        if self._per_path[path] >= MAX_REQUESTS_PER_PATH + REQUESTS_PER_STEP_AND_PATH * self._steps:
            return False
        self._per_path[path] += 1
        return True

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
