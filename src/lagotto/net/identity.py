"""What the crawler says about itself in a request, and what of an exchange may be recorded."""

import re

from lagotto.core.records import Headers, Response
from lagotto.core.secrets import MASK
from lagotto.core.settings import Settings
from lagotto.core.urls import domain_of, host_of, origin_of
from lagotto.extract.compression import decode_content
from lagotto.net.cookiefile import read_cookie_file
from lagotto.net.cookies import Cookie, CookieJar, parse_cookie
from lagotto.net.credentials import Credentials
from lagotto.net.echoes import Echoes
from lagotto.net.transfer import Transfer
from lagotto.policy.targets import guess_type

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_SESSION_NAME = re.compile(r"sess|sid|token|auth|key|secret|login", re.IGNORECASE)
_RANDOM_VALUE = re.compile(r"(?!/|%2F|http)(?=.*[0-9])(?=.*[a-z]).{12}", re.IGNORECASE)
_PRIVATE_HEADERS = ("authorization", "cookie")


def _overlay(headers: Headers, more: Headers) -> Headers:
    replaced = {name.lower() for name, _ in more}
    return [header for header in headers if header[0].lower() not in replaced] + more


def _is_credential(cookie: Cookie) -> bool:
    """Tells a session from a preference, such as a language, that pages may rightly show."""
    return bool(_SESSION_NAME.search(cookie.name) or _RANDOM_VALUE.match(cookie.value))


class Identity:
    """Adds headers, cookies and secrets to requests, and masks the last two in responses."""

    def __init__(self, settings: Settings) -> None:
        self._usual = [
            ("User-Agent", settings.agent),
            ("Accept", ACCEPT),
            ("Accept-Encoding", "gzip, deflate, br, zstd"),
        ]
        self._page_limit = settings.max_page_size
        self._credentials = credentials = Credentials(settings)
        self._private = {*_PRIVATE_HEADERS, *(name.lower() for name, _ in credentials.headers)}
        self._jar = CookieJar()
        self._echoes: dict[str, Echoes] = {}
        for origin in credentials.origins:
            self._watch(host_of(origin), credentials.secrets)
        if credentials.login_url:
            self._watch(host_of(credentials.login_url), credentials.login_secrets)
        for cookie in read_cookie_file(settings.cookies) if settings.cookies else ():
            self._watch(cookie.domain, [cookie.value] if _is_credential(cookie) else [])
            self._jar.add(cookie)

    def present(self, transfer: Transfer) -> None:
        request, headers = transfer.request, self._usual
        if request.want == "target" and guess_type(request.url) not in ("", "text/html"):
            # Size filters and ranges are about the file itself, not a compressed copy.
            headers = _overlay(headers, [("Accept-Encoding", "identity")])
        if request.headers or request.partial:
            headers = _overlay(headers, request.headers + transfer.continuation())
        if self._credentials.origins and origin_of(request.url) in self._credentials.origins:
            headers = _overlay(headers, self._credentials.headers)
            transfer.user_password = self._credentials.user_password
        if cookies := self._jar.cookies_for(request.url, transfer.host):
            pairs = [value for name, value in headers if name.lower() == "cookie"]
            pairs += [f"{cookie.name}={cookie.value}" for cookie in cookies]
            headers = _overlay(headers, [("Cookie", "; ".join(pairs))])
        transfer.headers = shown = headers
        if headers is not self._usual:
            shown = [(n, MASK if n.lower() in self._private else value) for n, value in headers]
        transfer.response.sent = [("Host", transfer.host), *shown]
        if self._echoes and (echoes := self._echoes.get(domain_of(transfer.host))):
            self._unmask(transfer, echoes)

    def receive(self, response: Response, host: str) -> None:
        echoes = self._echoes.get(domain_of(host)) if self._echoes else None
        for index, (name, value) in enumerate(response.headers):
            if len(name) == 10 and name.lower() == "set-cookie":
                response.headers[index] = (name, self._take_cookie(value, response, echoes))
        if echoes:
            self._mask(response, echoes)

    def _watch(self, host: str, secrets: list[str]) -> None:
        self._jar.spare(host)
        echoes = self._echoes.setdefault(domain_of(host), Echoes())
        for secret in secrets:
            echoes.add(secret)

    def _take_cookie(self, line: str, response: Response, echoes: Echoes | None) -> str:
        """Put a cookie in the jar, and give its header as it may be recorded."""
        pair, semicolon, attributes = line.partition(";")
        name, equals, value = pair.partition("=")
        # The head of a download that was continued has been here before.
        if value != MASK and (cookie := parse_cookie(line, response.request.url)):
            self._jar.add(cookie)
            if echoes and _is_credential(cookie):
                echoes.add(cookie.value.strip('"'), lasting=False)
        return (name + equals if equals else "") + MASK + semicolon + attributes

    @staticmethod
    def _unmask(transfer: Transfer, echoes: Echoes) -> None:
        request, origin = transfer.request, origin_of(transfer.url)
        is_form = any(value.endswith("-urlencoded") for _, value in request.headers)
        transfer.url = echoes.unmask(request.url.encode(), origin, url_encoded=True).decode()
        transfer.payload = echoes.unmask(request.body, origin, url_encoded=is_form)
        transfer.headers = [
            (name, echoes.unmask(value.encode("latin-1"), origin).decode("latin-1"))
            for name, value in transfer.headers
        ]

    def _mask(self, response: Response, echoes: Echoes) -> None:
        origin = origin_of(response.request.url)

        def masked(text: str) -> str:
            return echoes.mask(text.encode("latin-1"), origin).decode("latin-1")

        response.reason = masked(response.reason)
        response.headers = [(name, masked(value)) for name, value in response.headers]
        if response.spool:
            echoes.mask_file(response.spool)
        elif not (encoding := response.header("content-encoding")):
            response.body = echoes.mask(response.body, origin)
        else:
            plain, problem = decode_content(response.body, encoding, self._page_limit)
            if (clean := echoes.mask(plain, origin)) != plain:
                _replace_body(response, clean)
                if problem and not response.truncated:
                    response.truncated = "unspecified"


def _replace_body(response: Response, plain: bytes) -> None:
    """Keep a body uncompressed, under headers that say so."""
    stale = ("content-encoding", "content-length", "transfer-encoding")
    response.headers = [(n, value) for n, value in response.headers if n.lower() not in stale]
    response.headers.append(("Content-Length", str(len(plain))))
    response.body, response.size = plain, len(plain)
