"""What pages in the browser ask for, fetched as side requests under the crawl's own rules."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from lagotto.core.records import Request, Response
from lagotto.core.refusals import Refusal, kind_of
from lagotto.core.urls import host_of, normalise, origin_of
from lagotto.engine.job import MAX_REDIRECTS
from lagotto.engine.loop import Engine
from lagotto.engine.redirects import is_redirect, target_of
from lagotto.extract.compression import decode_content
from lagotto.net.tab import Need, Resource

CACHE_BYTES = 32_000_000
FOLDER_ORIGIN = "http://folder.invalid"
"""Where the browser believes local files to be, so that it has no right to read any itself."""
_CORS = "access-control-allow-origin"
_DROPPED = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "location")

Done = Callable[[Resource | None], None]


class Resources:
    """Scripts are kept, since a site's pages share them and each request costs a delay."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._scripts: OrderedDict[str, Resource] = OrderedDict()
        self._bytes = 0
        self._coming: dict[str, list[Done]] = {}

    def load(self, page_url: str, need: Need, done: Done) -> None:
        url = normalise(need.url) or ""
        if page_url.startswith("file:") and url.startswith(FOLDER_ORIGIN + "/"):
            url = "file://" + url.removeprefix(FOLDER_ORIGIN)
        elif not url.startswith("http"):
            done(None)
            return
        if need.method != "GET":
            self._refuse(need, url, f"a crawl sends no {need.method}", done)
        elif not need.is_script:
            self._fetch(need._replace(url=url), origin_of(page_url), done)
        elif url in self._scripts:
            self._scripts.move_to_end(url)
            done(self._scripts[url])
        elif url in self._coming:
            self._coming[url].append(done)
        else:
            self._coming[url] = [done]
            self._fetch(need._replace(url=url), origin_of(page_url), partial(self._keep, url))

    def _fetch(self, need: Need, page_origin: str, done: Done) -> None:
        def step(url: str, hops_left: int) -> None:
            if rule := self._refusal(url):
                self._refuse(need, url, rule, done)
                return
            headers = need.headers if origin_of(url) == origin_of(need.url) else []
            request = Request(url, headers, want="anything")
            self._engine.jobs.side_request(request, partial(answered, hops_left), follow=False)

        def answered(hops_left: int, response: Response) -> None:
            target = is_redirect(response) and target_of(response)
            if response.refused:
                self._refuse(need, response.request.url, response.refused, done)
            elif target and hops_left and target.startswith("http"):
                step(target, hops_left - 1)
            else:
                done(self._resource(need, page_origin, response))

        step(need.url, MAX_REDIRECTS)

    def _refusal(self, url: str) -> str:
        discovery = self._engine.discovery
        trap = discovery.traps.refusal(url)
        return discovery.scope.refusal(url) or (trap if kind_of(trap) is Refusal.LOGOUT else "")

    def _refuse(self, need: Need, url: str, rule: str, done: Done) -> None:
        what = "scripts" if need.is_script else "data"
        self._engine.state.warn(f"Pages are rendered without {what} from {host_of(url)} ({rule}).")
        done(None)

    def _resource(self, need: Need, page_origin: str, response: Response) -> Resource | None:
        if not response.status or response.truncated or is_redirect(response):
            return None
        headers = {n.lower(): v for n, v in response.headers if n.lower() not in _DROPPED}
        # Left without this header, Playwright would let any page read any origin's answers.
        shared_with = headers.setdefault(_CORS, origin_of(response.request.url))
        # The browser saw no redirect, so it cannot tell that the answer is another origin's.
        moved = origin_of(response.request.url) not in (origin_of(need.url), page_origin)
        if moved and not need.is_script and shared_with not in ("*", page_origin):
            return None
        limit = self._engine.settings.max_page_size
        body = decode_content(response.body, response.header("content-encoding"), limit).body
        return Resource(response.status, headers, body)

    def _keep(self, url: str, resource: Resource | None) -> None:
        if resource and resource.status < 500:
            self._scripts[url] = resource
            self._bytes += _weight(resource)
        while self._bytes > CACHE_BYTES:
            self._bytes -= _weight(self._scripts.popitem(last=False)[1])
        for done in self._coming.pop(url):
            done(resource)


def _weight(resource: Resource) -> int:
    return len(resource.body) + 2_000
