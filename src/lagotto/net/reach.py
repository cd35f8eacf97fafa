"""What a page shows only to someone who scrolls and clicks, gathered into one document."""

import enum
import html
from typing import Any, NamedTuple, Protocol

from lagotto.core.urls import MAX_URL_LENGTH
from lagotto.extract.links import MAX_ANCHOR

MAX_CLICKS = 200
"""Clicks on one page, besides those that load more."""
_MAX_LINKS = 10 * MAX_CLICKS


class Reach(NamedTuple):
    """How far to go on one page."""

    more: int
    routes: int
    clicks: bool
    size: int


class Limit(enum.Enum):
    """What ended the work on a page that had more to show."""

    TIME = enum.auto()
    MORE = enum.auto()
    ROUTES = enum.auto()
    CLICKS = enum.auto()
    FAILURE = enum.auto()


class OpenPage(Protocol):
    async def call(self, function: str, *arguments: object) -> Any:
        """Run a function of watch.js or reach.js."""

    async def step(self, function: str, *arguments: object, data: bool = True) -> Any:
        """Call, and wait for what follows from it. Without `data`, only scripts are fetched.

        A function returns false if it did nothing, and true if only a sign of work is waited for.
        """

    async def reopen(self) -> None:
        """Load the page again, from the answers that it has had."""


class Explorer:
    """`document` is whole after every step, so the work may be cut off at any time."""

    def __init__(self, page: OpenPage, reach: Reach, snapshot: str) -> None:
        self._page, self._reach, self._snapshot = page, reach, snapshot
        self._sections: list[str] = []
        self._links: dict[str, str] = {}
        self._routes: list[str] = []
        self._tried: set[str] = set()
        self._loads = self._clicks = 0
        self._disturbed = False
        self.limits: set[Limit] = set()
        self.reached = False

    def document(self) -> str:
        # Inside the main content, so that a reader does not take the additions for furniture.
        end = self._snapshot.rfind("</main>")
        if end < 0:
            end = self._snapshot.rfind("</body>")
        if end < 0:
            end = len(self._snapshot)
        # An <area> is a link that adds nothing to the text.
        links = "".join(
            f'<area href="{html.escape(url)}" alt="{html.escape(anchor)}">'
            for url, anchor in self._links.items()
        )
        return self._snapshot[:end] + "".join(self._sections) + links + self._snapshot[end:]

    async def explore(self) -> None:
        first = await self._page.call("start", self._reach.clicks)
        if first is None:
            return
        self._routes.append(first)
        await self._explore_view(None)
        # The list grows as views show their own routes.
        for number, route in enumerate(self._routes):
            if number > self._reach.routes:
                self.limits.add(Limit.ROUTES)
                return
            if number and not self._is_full():
                await self._open(route)
                await self._collect(route)
                await self._explore_view(route)

    async def _explore_view(self, route: str | None) -> None:
        loaded = await self._load_more(route)
        await self._try_controls(route, loaded)
        await self._take_found()

    async def _open(self, route: str | None) -> None:
        if self._disturbed:
            memory = await self._page.call("memory")
            await self._page.reopen()
            await self._page.call("start", self._reach.clicks)
            await self._page.call("remember", memory)
            self._disturbed = False
        if route:
            await self._page.step("openRoute", route)

    async def _load_more(self, route: str | None) -> int:
        """Press and scroll for as long as that adds something. Returns how often it did."""
        spent: set[str] = set()
        loaded = 0
        while not self._is_full():
            button = await self._more_button(spent)
            if self._loads >= self._reach.more:
                if button or loaded:
                    self.limits.add(Limit.MORE)
                break
            if not await self._ask_for_more(button):
                break
            if await self._collect(route):
                self._loads += 1
                loaded += 1
            elif button and self._count_click():
                spent.add(button)
            else:
                break
        return loaded

    async def _more_button(self, spent: set[str]) -> str | None:
        buttons, _ = await self._page.call("survey")
        return next((key for key in buttons if key not in spent), None)

    async def _ask_for_more(self, button: str | None) -> bool:
        if button:
            await self._page.step("press", button)
            return True
        return bool(await self._page.step("scroll"))

    async def _try_controls(self, route: str | None, loaded: int) -> None:
        _, keys = await self._page.call("survey")
        for key in [key for key in keys if key not in self._tried]:
            if not self._count_click():
                return
            self._tried.add(key)
            there = await self._page.step("tryControl", key, data=False)
            if not there and self._disturbed:
                # An earlier click took it away.
                await self._open(route)
                for _ in range(loaded):
                    await self._ask_for_more(await self._more_button(set()))
                there = await self._page.step("tryControl", key, data=False)
            self._disturbed = self._disturbed or there
            await self._take_found()

    def _count_click(self) -> bool:
        """Returns whether the page had a click left."""
        self._clicks += 1
        if self._clicks > MAX_CLICKS:
            self.limits.add(Limit.CLICKS)
        return self._clicks <= MAX_CLICKS

    async def _collect(self, route: str | None) -> bool:
        """Keep what is new on the page. Returns whether anything is."""
        markup, whole = await self._page.call("collect")
        if markup and whole and not route and not self._sections:
            self._snapshot = str(await self._page.call("snapshot"))
        elif markup:
            name = f' id="{html.escape(route[1:])}"' if route else ""
            self._sections.append(f"<section{name}>{markup}</section>")
        self.reached = self.reached or bool(markup)
        await self._take_found()
        return bool(markup)

    async def _take_found(self) -> None:
        for kind, address, anchor in await self._page.call("takeFound"):
            if kind == "link":
                self._add_link(str(address), str(anchor))
            elif len(self._routes) <= self._reach.routes + 1 and address not in self._routes:
                self._routes.append(str(address))

    def _add_link(self, url: str, anchor: str) -> None:
        if len(self._links) < _MAX_LINKS and len(url) <= MAX_URL_LENGTH:
            self._links.setdefault(url, anchor[:MAX_ANCHOR])
            self.reached = True

    def _is_full(self) -> bool:
        return len(self._snapshot) + sum(map(len, self._sections)) > self._reach.size
