"""A focused crawl that needs no internet: our own small site on loopback, and the real engine."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from socketserver import TCPServer
from tempfile import TemporaryDirectory

from lagotto.core.urls import path_of
from lagotto.demo.site import build_site, wanted_paths
from lagotto.engine.assembly import assemble
from lagotto.engine.launch import StatusCallback, Watcher, start
from lagotto.store.folder import Folder
from lagotto.store.pages import page, pages

TOPIC = "wild mushrooms and truffles in the woods"
BUDGET = 60
DELAY = 0.05
"""Slow enough to watch."""


@dataclass(frozen=True)
class Outcome:
    """Pages about fungi, counted by the site's own list and not by the crawler's verdicts."""

    folder: Path
    site_pages: int
    wanted: int
    found: int
    last_find: int
    """The number of the fetch that made the last find."""
    found_by_bfs: int
    bfs_needs: int
    """The fetches that breadth-first takes to find as many."""
    way: list[str]
    """The titles of the pages that led to the first find."""


class _Server(ThreadingHTTPServer):
    def __init__(self) -> None:
        self.pages = build_site()
        super().__init__(("127.0.0.1", 0), _Handler)

    def server_bind(self) -> None:
        # HTTPServer would look its own name up, which can stall on a machine with no internet.
        TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        page = self.server.pages.get(self.path)
        body = (page or "Not found").encode()
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[str]:
    """Serve the demo's site. Yields its front page."""
    with _Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()


def free_folder() -> Path:
    """A name that is not taken, so that the demo never touches what is there."""
    names = (Path("lagotto-demo" + f"-{number}" * (number > 1)) for number in count(1))
    return next(name for name in names if not name.exists())


def run_demo(url: str, out: Path, model: str | None, progress: StatusCallback | None) -> Outcome:
    """Crawl the site at `url` for the topic, and then breadth-first for comparison."""
    options = {"topic": TOPIC, "max_pages": BUDGET, "delay": DELAY, "model": model}
    with _crawl(url, out, options, progress) as focused:
        finds, way = _finds(focused), _way_in(focused)
    with TemporaryDirectory() as scratch, _crawl(url, Path(scratch), {"delay": 0}, None) as plain:
        plain_finds, site_pages = _finds(plain), plain.tally().pages
    return Outcome(
        folder=out,
        site_pages=site_pages,
        wanted=len(plain_finds),
        found=len(finds),
        last_find=max(finds, default=0),
        found_by_bfs=sum(number <= BUDGET for number in plain_finds),
        bfs_needs=max(plain_finds[: len(finds)], default=0),
        way=way,
    )


def _crawl(
    url: str, out: Path, options: Mapping[str, object], progress: StatusCallback | None
) -> closing[Folder]:
    return closing(Folder(start(url, out, options, Watcher(progress), assemble)))


def _finds(done: Folder) -> list[int]:
    wanted = wanted_paths()
    return [n for n, page in enumerate(pages(done), 1) if path_of(page.url) in wanted]


def _way_in(done: Folder) -> list[str]:
    wanted, titles = wanted_paths(), []
    url = next((page.url for page in pages(done) if path_of(page.url) in wanted), None)
    while url:
        step = page(done, url)
        titles.append(step.title)
        url = step.parent
    return titles[::-1]
