"""--forms: reaching the pages that only a search form leads to.

A query is an ordinary link of the kind `form`, so scope, robots.txt and the limits apply to it.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from lagotto.core.records import Link, Response, Visit
from lagotto.core.urls import host_of
from lagotto.engine.extension import Extension
from lagotto.engine.job import Job
from lagotto.engine.loop import Engine
from lagotto.engine.reading import Reading
from lagotto.extract.forms import Form, read_forms
from lagotto.extract.readers import html_of
from lagotto.policy.queries import Query, Searcher

FORMS_PER_HOST = 10
FORMS_IN_ALL = 2_000


def forms_on(response: Response, reading: Reading) -> list[Form]:
    """The forms of a page, as the browser built it if it did."""
    if not reading.document.has_form:
        return []
    rendered = reading.rendered
    html = rendered.decode() if rendered else html_of(response.headers, response.body)
    return read_forms(response.request.url, html, reading.document.encoding)


def _place(url: str) -> str:
    return url.partition("?")[0]


def _key(form: Form) -> str:
    """The same for a form that every page of a site repeats."""
    asked = sorted({field.name for field in form.fields if field.kind not in ("hidden", "submit")})
    return " ".join([_place(form.action), *asked])


@dataclass(eq=False)
class Search:
    """A form being worked through, one query at a time."""

    searcher: Searcher
    page: int
    depth: int
    spent: int = 0
    waiting: Query | None = None


class Forms(Extension):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._searches: dict[str, Search] = {}
        self._per_host: Counter[str] = Counter()
        self._waiting: dict[str, Search] = {}
        self._results: dict[int, Search] = {}
        """The pages of results that brought something new."""
        self._changed: set[Search] = set()
        self._due: list[Search] = []

    def start(self) -> None:
        for number in range(self.engine.store.meta.forms):
            state = self.engine.store.meta.get(f"form/{number}")
            waiting = state["waiting"] and Query(*state["waiting"])
            searcher = Searcher.from_state(state["searcher"])
            self._add(Search(**state | {"searcher": searcher, "waiting": waiting}))

    def tick(self) -> None:
        engine = self.engine
        if self._waiting and engine.at_rest(but_for=self):
            # These were refused when their turn came, or redirected to a known page.
            for url in list(self._waiting):
                self._answered(url, 0)
        while self._due and engine.limits.has_room(engine.jobs.pages):
            self._ask(self._due.pop())

    def busy(self) -> bool:
        return bool(self._due or self._waiting)

    def redirected(self, job: Job, response: Response, target: str) -> bool:
        if (
            job.candidate
            and job.candidate.url in self._waiting
            and _place(target) != _place(job.candidate.url)
        ):
            # A search with one match often goes straight to it.
            self._answered(job.candidate.url, len(self._unknown([target])))
        return False

    def intercept(self, job: Job, response: Response, reading: Reading) -> bool:
        assert job.candidate
        page, document = job.landing, reading.document
        if search := self._waiting.get(job.candidate.url):
            # Links back to the form's own address only sort, filter and page through the results.
            onward = [link.url for link in document.links if link.role == "page"]
            gain = len(self._unknown([url for url in onward if _place(url) != _place(page.url)]))
            if gain and response.status == 200:
                self._results[page.id] = search
                search.searcher.read_result(document.text)
            self._answered(job.candidate.url, gain if response.status == 200 else 0)
        elif response.status == 200 and not document.nofollow:
            for form in forms_on(response, reading):
                if self._is_new(form):
                    topic = self.engine.settings.topic or ""
                    self._add(
                        Search(Searcher.begin(form, topic, document.text), page.id, page.depth)
                    )
        return False

    def visited(self, visit: Visit, response: Response) -> None:
        search = self._results.get(visit.candidate.parent or 0)
        if search and visit.status == 200 and not visit.duplicate:
            search.searcher.read_result(visit.document.text)
            self._due.append(search)

    def before_commit(self) -> None:
        if not self._changed:
            return
        for number, search in enumerate(self._searches.values()):
            if search in self._changed:
                state: dict[str, Any] = vars(search) | {"searcher": search.searcher.state()}
                self.engine.store.meta.set(f"form/{number}", state)
        self.engine.store.meta.forms = len(self._searches)
        self._changed.clear()

    def _is_new(self, form: Form) -> bool:
        if not form.is_search or _key(form) in self._searches:
            return False
        if self.engine.discovery.scope.outside(form.action):
            return False
        host = host_of(form.action)
        if self._per_host[host] < FORMS_PER_HOST and len(self._searches) < FORMS_IN_ALL:
            return True
        limits = f"{FORMS_PER_HOST} on one host and {FORMS_IN_ALL:,} in all"
        self.engine.state.warn(f"Some search forms are left out: the limit is {limits}.")
        return False

    def _add(self, search: Search) -> None:
        form = search.searcher.form
        self._searches[_key(form)] = search
        self._per_host[host_of(form.action)] += 1
        self._changed.add(search)
        self._due.append(search)
        if search.waiting:
            self._waiting[search.waiting.url] = search

    def _ask(self, search: Search) -> None:
        discovery = self.engine.discovery
        while not search.waiting and search.spent < self.engine.settings.form_budget:
            if (query := search.searcher.next_query()) is None:
                return
            self._changed.add(search)
            query = query._replace(url=discovery.params.clean(query.url))
            if self._is_known(query.url):
                continue
            search.spent, search.waiting = search.spent + 1, query
            self._waiting[query.url] = search
            discovery.announce([Link(query.url, query.value, "form")], search.page, search.depth)

    def _answered(self, url: str, new_pages: int) -> None:
        search = self._waiting.pop(url)
        assert search.waiting
        search.searcher.learn(search.waiting, new_pages)
        search.waiting = None
        self._changed.add(search)
        self._due.append(search)

    def _is_known(self, url: str) -> bool:
        store = self.engine.store
        return store.url(store.id_of(url)) is not None

    def _unknown(self, urls: list[str]) -> list[str]:
        """Those that the crawl has not met, and may fetch."""
        refusal = self.engine.discovery.refusal
        return [url for url in set(urls) if not (self._is_known(url) or refusal(url, "page"))]
