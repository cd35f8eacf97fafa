"""--login-url: signing in through a site's form, and again whenever the session ends."""

import re
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from lagotto.core.errors import LagottoError, SeedError
from lagotto.core.records import Request, Response
from lagotto.core.refusals import Refusal, kind_of
from lagotto.core.urls import domain_of, host_of, origin_of, path_of
from lagotto.engine.extension import Extension
from lagotto.engine.extensions.forms import forms_on
from lagotto.engine.job import MAX_REDIRECTS, Job
from lagotto.engine.loop import Engine
from lagotto.engine.reading import Reading
from lagotto.engine.redirects import is_redirect, target_of
from lagotto.extract.forms import Form, read_forms
from lagotto.extract.readers import html_of, read
from lagotto.net.credentials import origins_like, revealed_pairs, web_address

FALSE_ALARMS = 3
"""After this many sign-ins in a row that did not open a page, its sign is taken less seriously."""
WARY_SECONDS = 60.0
_LOGIN_PATH = re.compile(r"/(?:wp-)?(?:log|sign)[-_]?(?:in|on)(?:\.\w+)?/?$", re.IGNORECASE)
_USE_COOKIES = "Sign in with a browser instead, and give its cookies with --cookies"


def _forms_in(response: Response) -> list[Form]:
    url, headers, body = response.request.url, response.headers, response.body
    return read_forms(url, html_of(headers, body), read(url, headers, body).encoding)


def _asked_for(form: Form) -> set[str]:
    return {field.name for field in form.fields if field.kind not in ("hidden", "submit")}


class Login(Extension):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._url = web_address(engine.settings.login_url or "", "login_url")
        self._values = dict(revealed_pairs(engine.settings.login_field))
        self._origins = origins_like(self._url)
        self._login_pages = {self._url.partition("?")[0]}
        self._form: Form | None = None
        self._under_way = False
        self._signed_in_at = 0.0
        self._held: list[Job] = []
        self._retried: dict[Job, str] = {}
        """The jobs that were sent again after a sign-in of their own, and the sign they gave."""
        self._false_alarms: Counter[str] = Counter()

    def start(self) -> None:
        self._sign_in()

    def holds_back(self) -> bool:
        return self._under_way

    def redirected(self, job: Job, response: Response, target: str) -> bool:
        to_login = self._is_login_page(target) and not self._is_login_page(job.request.url)
        return to_login and self._on_site(job.request.url) and self._hold(job, response, "redirect")

    def intercept(self, job: Job, response: Response, reading: Reading) -> bool:
        url = response.request.url
        if self._on_site(url) and not self._is_login_page(url) and reading.rendered is None:
            if any(map(self._is_the_form, forms_on(response, reading))):
                return self._hold(job, response, "form")
            if response.status in (401, 403):
                return self._hold(job, response, "status")
        if sign := self._retried.pop(job, None):
            self._false_alarms[sign] = 0
        return False

    def _on_site(self, url: str) -> bool:
        return domain_of(host_of(url)) == domain_of(host_of(self._url))

    def _is_login_page(self, url: str) -> bool:
        named_so = self._on_site(url) and _LOGIN_PATH.search(path_of(url))
        return url.partition("?")[0] in self._login_pages or bool(named_so)

    def _is_the_form(self, form: Form) -> bool:
        return self._form is not None and _asked_for(form) == _asked_for(self._form)

    def _hold(self, job: Job, response: Response, sign: str) -> bool:
        """Send a job again once signed in, unless the page is simply closed to this user."""
        jobs = self.engine.jobs
        if not self._under_way and response.fetched_at < self._signed_in_at:
            jobs.retry(job)
            return True
        if not self._under_way:
            if self._retried.pop(job, None):
                self._false_alarms[sign] += 1
                return False
            wary = self._false_alarms[sign] >= FALSE_ALARMS
            if wary and time.time() < self._signed_in_at + WARY_SECONDS:
                return False
            self._retried[job] = sign
            self._sign_in()
        jobs.free_host(job)
        self._held.append(job)
        return True

    def _sign_in(self) -> None:
        self._under_way = True
        self.engine.network.trust(self._url)
        self.engine.discovery.scope.trust(self._url)
        self.engine.jobs.side_request(Request(self._url), self._submit)

    def _submit(self, page: Response) -> None:
        if page.status not in (200, 401, 403):
            problem = page.error or f"HTTP {page.status}"
            *_, rule = Refusal.REDIRECT.details(problem) or (problem,)
            self._fail(f"{problem}. {_USE_COOKIES}" if kind_of(rule) is Refusal.ROBOTS else problem)
        forms = _forms_in(page)
        form = next((form for form in forms if form.names >= self._values.keys()), None)
        if form is None and self._form:
            # Sites keep the form from those who are still signed in.
            self._go_on()
            return
        self._form = form = self._checked(form, forms, page.request.url)
        self._login_pages.add(page.request.url.partition("?")[0])
        headers = [
            ("Content-Type", "application/x-www-form-urlencoded"),
            ("Origin", origin_of(page.request.url)),
            ("Referer", page.request.url),
        ]
        body = form.encoded(self._values).encode()
        self._send(Request(form.action, headers, "POST", body), self._check, MAX_REDIRECTS)

    def _checked(self, form: Form | None, forms: list[Form], page_url: str) -> Form:
        if form is None:
            with_password = [f for f in forms if any(c.kind == "password" for c in f.fields)]
            if not (likeliest := next(iter(with_password or forms), None)):
                self._fail(f"the page has no form. {_USE_COOKIES}")
            missing = ", ".join(sorted(self._values.keys() - likeliest.names))
            known = ", ".join(sorted(_asked_for(likeliest)))
            self._fail(f"its form has no field {missing}. Give --login-field for these: {known}")
        if origin_of(form.action) not in self._origins:
            moved = origin_of(page_url) == origin_of(form.action)
            fix = f"If that is right, give --login-url {page_url}" if moved else _USE_COOKIES
            self._fail(f"the secrets would go to another origin, {origin_of(form.action)}. {fix}")
        if form.method != "post":
            self._fail(f"its form would put the secrets into a URL. {_USE_COOKIES}")
        return form

    def _send(self, request: Request, then: Callable[[Response], None], hops_left: int) -> None:
        """Redirects are followed here, since the engine would repeat a POST to any origin."""
        self.engine.jobs.side_request(request, partial(self._follow, then, hops_left), follow=False)

    def _follow(self, then: Callable[[Response], None], hops_left: int, response: Response) -> None:
        request, target = response.request, is_redirect(response) and target_of(response)
        if not (target and hops_left and self._on_site(target)):
            then(response)
        elif response.status in (307, 308) and origin_of(target) in self._origins:
            self._send(
                Request(target, request.headers, request.method, request.body), then, hops_left - 1
            )
        else:
            self._send(Request(target), then, hops_left - 1)

    def _check(self, answer: Response) -> None:
        if any(map(self._is_the_form, _forms_in(answer))):
            self._fail("the site showed the form again. Check the values of --login-field")
        # Where the site sends us afterwards may be missing or forbidden, and that does no harm.
        if answer.request.method == "POST" and not 200 <= answer.status < 400:
            refusal = f"the site answered HTTP {answer.status}. Check the values of --login-field"
            self._fail(answer.error or refusal)
        self._go_on()

    def _go_on(self) -> None:
        self._under_way, self._signed_in_at = False, time.time()
        held, self._held = self._held, []
        for job in held:
            self.engine.jobs.retry(job)

    def _fail(self, problem: str) -> NoReturn:
        """End the run: going on would store the sign-in page under every URL."""
        store, message = self.engine.store, f"Could not sign in at {self._url}: {problem}."
        if not store.totals.pages:
            store.meta.ended = "seeds"
        self.engine.checkpoints.commit(models=True)
        if store.totals.pages:
            raise LagottoError(f"{message} Then run: lagotto resume {store.path}")
        raise SeedError(message)
