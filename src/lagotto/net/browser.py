"""Chromium with no network of its own, driven by Playwright from a thread of its own.

Chromium and Playwright's driver each end when the pipe to their parent closes, so neither
outlives this process, however it ends.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lagotto.core.errors import LagottoError, UsageError, import_extra
from lagotto.core.urls import origin_of
from lagotto.net.reach import Limit
from lagotto.net.tab import Loader, Rendered, Source, Tab

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

TABS = 4
PAGES_PER_BROWSER = 200
_CLOSING_SECONDS = 10.0
_SLACK_SECONDS = 60.0
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = [
    # Whatever is not routed to us, such as a WebSocket, finds no host and no address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
]


class RenderError(Exception):
    """One page could not be rendered."""


@dataclass
class _Instance:
    browser: Browser
    opened: int = 0
    open_now: int = 0
    retired: bool = False
    idle: list[Tab] = field(default_factory=list)


def find_chromium() -> str:
    if program := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return program
    raise UsageError(
        "--render needs Chromium or Chrome on PATH. Install it, such as by: apt install chromium",
        "render",
    )


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]


class Chromium:
    """Starts when the first page comes, and is replaced after a number of pages or a failure."""

    def __init__(self, user_agent: str) -> None:
        import_extra("playwright.async_api", "render")
        self._program, self._user_agent = find_chromium(), user_agent
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._playwright: Playwright | None = None
        self._current: _Instance | None = None
        self._tabs, self._launching = asyncio.Semaphore(TABS), asyncio.Lock()
        self._rendering: set[Future[Rendered]] = set()
        self.sandboxed = True

    def render(self, source: Source, load: Loader) -> Future[Rendered]:
        """The page's HTML once its scripts have run. `load` is awaited on the browser's thread."""
        if not self._thread.is_alive():
            self._thread.start()
        future = asyncio.run_coroutine_threadsafe(self._render(source, load), self._loop)
        self._rendering.add(future)
        future.add_done_callback(self._rendering.discard)
        return future

    def close(self) -> None:
        if self._thread.is_alive():
            for future in list(self._rendering):
                future.cancel()
            with contextlib.suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(60)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
        self._loop.close()

    async def _render(self, source: Source, load: Loader) -> Rendered:
        from playwright.async_api import Error

        async with self._tabs:
            instance = await asyncio.shield(self._take_instance())
            try:
                return await asyncio.wait_for(
                    self._show(instance, source, load), source.timeout + _SLACK_SECONDS
                )
            except (Error, TimeoutError, TypeError, ValueError) as error:
                instance.retired = True
                frozen = isinstance(error, TimeoutError)
                raise RenderError("they never paused" if frozen else _first_line(error)) from error
            finally:
                instance.open_now -= 1
                if instance.retired and not instance.open_now:
                    with contextlib.suppress(Error, TimeoutError):
                        await asyncio.wait_for(instance.browser.close(), _CLOSING_SECONDS)

    async def _take_tab(self, instance: _Instance, origin: str) -> Tab:
        if tab := next((tab for tab in instance.idle if tab.origin == origin), None):
            instance.idle.remove(tab)
            if await tab.clear():
                return tab
            await tab.close()
        if len(instance.idle) + instance.open_now > TABS:
            await instance.idle.pop(0).close()
        context = await instance.browser.new_context(
            user_agent=self._user_agent, service_workers="block", accept_downloads=False
        )
        return await Tab.open(context, origin)

    async def _show(self, instance: _Instance, source: Source, load: Loader) -> Rendered:
        tab = await self._take_tab(instance, origin_of(source.url))
        rendered = await tab.render(source, load)
        if Limit.TIME in rendered.limits:
            # Its scripts may still be running flat out.
            await tab.close()
        else:
            instance.idle.append(tab)
        return rendered

    async def _take_instance(self) -> _Instance:
        async with self._launching:
            instance = self._current
            if instance is None or instance.retired or not instance.browser.is_connected():
                instance = self._current = _Instance(await self._launch())
            instance.opened += 1
            instance.open_now += 1
            instance.retired = instance.opened >= PAGES_PER_BROWSER
            return instance

    async def _launch(self) -> Browser:
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        try:
            return await self._playwright.chromium.launch(
                executable_path=self._program,
                args=_FLAGS,
                # Chromium has no sandbox for root.
                chromium_sandbox=self.sandboxed and not (os.name == "posix" and os.geteuid() == 0),
                handle_sigint=False,
            )
        except Error as error:
            if self.sandboxed and "sandbox" in str(error).lower():
                self.sandboxed = False
                return await self._launch()
            raise LagottoError(f"{self._program} does not start: {_first_line(error)}") from error

    async def _stop(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        async with self._launching:
            if self._playwright:
                await self._playwright.stop()
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
