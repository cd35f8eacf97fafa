"""The fetchers for the schemes that libcurl is not used for."""

import time

from lagotto.core import plugins
from lagotto.core.protocols import Fetcher
from lagotto.core.records import Request, Response
from lagotto.core.settings import Settings


class Fetchers:
    """Builds each plug-in once, when its scheme is first met."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._built: dict[str, Fetcher] = {}

    def for_scheme(self, scheme: str) -> Fetcher | None:
        if scheme not in self._built and scheme in plugins.declared("fetchers"):
            maker = plugins.load("fetchers", scheme, {}, "fetcher")
            self._built[scheme] = plugins.build(maker, Fetcher, self._settings)
        return self._built.get(scheme)


def fetch_safely(fetcher: Fetcher, request: Request) -> Response:
    """A fetcher's response with its times filled in. Whatever it raises fails only this URL."""
    fetched_at, started = time.time(), time.monotonic()
    try:
        response = fetcher.fetch(request)
        response.request, response.size = request, response.size or len(response.body)
    except Exception as error:
        response = Response(request, error=f"{type(fetcher).__name__} failed: {error!r}")
    response.fetched_at = response.fetched_at or fetched_at
    response.elapsed = time.monotonic() - started
    response.latency = response.latency or response.elapsed
    return response
