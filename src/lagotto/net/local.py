"""Local folders, served as a static web server would serve them."""

import os
from email.utils import format_datetime
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from lagotto.core.dates import utc_moment
from lagotto.core.errors import UsageError
from lagotto.core.protocols import Fetcher
from lagotto.core.records import Headers, Request, Response
from lagotto.core.refusals import Refusal
from lagotto.core.settings import Settings
from lagotto.core.urls import host_of, path_of
from lagotto.net.bodies import Body, BodyRules
from lagotto.net.credentials import web_address
from lagotto.net.listing import relative_url, set_listing
from lagotto.policy.targets import guess_type

INDEX_PAGES = ("index.html", "index.htm")
_CHUNK = 1 << 20


class Mount(NamedTuple):
    """The URLs under `prefix` are the files under `root`, which has no symbolic link in it."""

    prefix: str
    root: Path

    def find(self, relative: str) -> Path | None:
        """Where a path really leads, or None if that is outside the folder."""
        path = Path(os.path.normpath(self.root / relative))
        # Even looking at a path outside can do harm: on Windows it may name another machine.
        if path.is_relative_to(self.root):
            path = Path(os.path.realpath(path))
        return path if path.is_relative_to(self.root) else None


def _mapped(mapping: str) -> Mount:
    url, _, folder = mapping.partition("=")
    if not os.path.isdir(folder):
        raise UsageError(f"--map: {folder} is not a folder.", "map")
    return Mount(web_address(url, "map").removesuffix("/") + "/", Path(folder).resolve())


def _answer(request: Request, status: int, headers: Headers | None = None) -> Response:
    return Response(request, status, HTTPStatus(status).phrase, headers=headers or [])


class FolderFetcher(Fetcher):
    """Reads the folders that the user seeded or named with --map, and nothing outside them."""

    def __init__(self, settings: Settings, spool_dir: Path) -> None:
        self._rules, self._spool_dir = BodyRules(settings), spool_dir
        self._mounts: dict[str, Mount] = {m.prefix: m for m in map(_mapped, settings.map)}

    def trust(self, url: str) -> None:
        """Open the folder that a file: URL names, or the one that holds the file it names."""
        if not url.startswith("file:") or host_of(url):
            return
        from urllib.request import url2pathname

        url, path = url.partition("?")[0], Path(url2pathname(path_of(url)))
        if os.path.isdir(path):
            mount = Mount(url.removesuffix("/") + "/", path.resolve())
        else:
            mount = Mount(url.removesuffix("/").rpartition("/")[0] + "/", path.parent.resolve())
        if os.path.exists(path):
            self._mounts[mount.prefix] = mount

    def mount_for(self, url: str) -> Mount | None:
        """The innermost folder that a URL lies in."""
        if not self._mounts:
            return None
        folder = url.partition("?")[0]
        while "/" in folder:
            if mount := self._mounts.get(folder + "/"):
                return mount
            folder = folder.rpartition("/")[0]
        return None

    def fetch(self, request: Request) -> Response:
        if not (mount := self.mount_for(request.url)):
            return Response(request, refused=Refusal.OUTSIDE_FOLDERS.message())
        try:
            return self._serve(request, mount)
        except PermissionError:
            return _answer(request, 403)
        except (OSError, ValueError) as error:
            return Response(request, error=f"the file cannot be read: {error}")

    def _serve(self, request: Request, mount: Mount) -> Response:
        url = request.url.partition("?")[0]
        relative = os.fsdecode(unquote_to_bytes(url[len(mount.prefix) :]))
        if not (path := mount.find(relative)):
            return Response(request, refused=Refusal.LEAVES_FOLDER.message(mount.root))
        if os.path.isdir(path):
            return self._serve_folder(request, mount, path, relative)
        if os.path.isfile(path) and not url.endswith("/"):
            return self._serve_file(request, path, guess_type(url))
        # Static hosts serve /about from about.html.
        page = mount.find(relative + ".html")
        if page and os.path.isfile(page):
            return self._serve_file(request, page, "text/html")
        return _answer(request, 404)

    def _serve_folder(self, request: Request, mount: Mount, path: Path, relative: str) -> Response:
        # One URL for each folder, or a symbolic link to a parent would make paths without end.
        proper = "".join(f"{part}/" for part in path.relative_to(mount.root).parts)
        if relative != proper or not request.url.partition("?")[0].endswith("/"):
            location = relative_url(mount.prefix, os.fsencode(proper))
            return _answer(request, 301, [("Location", location)])
        for name in INDEX_PAGES:
            if (index := mount.find(proper + name)) and index.is_file():
                return self._serve_file(request, index, "text/html")
        response = _answer(request, 200)
        shown = [entry for entry in path.iterdir() if not entry.name.startswith(".")]
        set_listing(
            response, [os.fsencode(e.name + "/" if os.path.isdir(e) else e.name) for e in shown]
        )
        return response

    def _serve_file(self, request: Request, path: Path, content_type: str) -> Response:
        status = path.stat()
        tag, modified = f'"{status.st_mtime_ns:x}-{status.st_size:x}"', utc_moment(status.st_mtime)
        validators = [("ETag", tag), ("Last-Modified", format_datetime(modified, usegmt=True))]
        asked = {name.lower(): value for name, value in request.headers}
        if asked.get("if-none-match", asked.get("if-modified-since")) in dict(validators).values():
            return _answer(request, 304, validators)
        response = _answer(request, 200, [*validators, ("Content-Length", str(status.st_size))])
        if content_type:
            response.headers.append(("Content-Type", content_type))
        with path.open("rb") as file:
            plan = self._rules.plan(response, file.peek(512))
            body = Body(self._spool_dir if plan.file else None)
            while chunk := file.read(min(_CHUNK, plan.limit - body.size)):
                body.add(chunk)
        body.hand_to(response)
        response.skipped = plan.skipped
        if not plan.skipped and body.size < status.st_size:
            response.truncated = "length"
        return response
