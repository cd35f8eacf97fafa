"""The gate in front of every request: Host, Origin, token and size, and the answer's headers."""

import base64
import hashlib
import hmac
import ipaddress
import re
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lagotto.core.urls import hostname_of

STATIC = Path(__file__).parent / "static"
MAX_BODY = 8_000_000
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_OPEN = re.compile(r"/|/openapi\.json|/static/.*")

Rejection = tuple[HTTPStatus, str]


def _policy() -> str:
    """Only our own files run or load. The one inline script is the page's import map."""
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    import_map = page.partition('<script type="importmap">')[2].partition("</script>")[0]
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'self' 'sha256-{digest}'; style-src 'self'; "
        "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    )


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return False
    return True


class Guard:
    """`hosts` are the names it answers to besides loopback's.

    The token is never a cookie: browsers send those to every port of a host, and so to any other
    local server. With `any_address`, a bare IP address will do as the Host, since only a name can
    be rebound to this machine by someone else's DNS.
    """

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str], any_address: bool) -> None:
        self._app, self._token, self._any_address = app, token.encode(), any_address
        self._hosts = {*_LOOPBACK, *(hostname_of(host.lower()) for host in hosts)}
        self._headers = {
            "Content-Security-Policy": _policy(),
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "X-DNS-Prefetch-Control": "off",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, app = Request(scope), self._app
        is_open = bool(_OPEN.fullmatch(scope["path"]))
        if refusal := self._foreign(request) or (None if is_open else self._unfit(request)):
            status, detail = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
            app = JSONResponse({"detail": detail}, status, challenge)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Cache-Control"] = "no-cache" if is_open else "no-store"
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_guarded)

    def _foreign(self, request: Request) -> Rejection | None:
        host = request.headers.get("host", "").lower()
        name = hostname_of(host)
        if name not in self._hosts and not (self._any_address and _is_address(name)):
            cause = "This server does not answer to that name. Start it with --allow-host NAME."
            return HTTPStatus.FORBIDDEN, cause
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return HTTPStatus.FORBIDDEN, "Requests from other sites' pages are refused."
        return None

    def _unfit(self, request: Request) -> Rejection | None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        token = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        if not hmac.compare_digest(token.strip().encode(), self._token):
            cause = "This needs the token. Open the link that `lagotto serve` printed."
            return HTTPStatus.UNAUTHORIZED, cause
        if "transfer-encoding" in request.headers:
            return HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length."
        if int(request.headers.get("content-length", 0)) > MAX_BODY:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The body is larger than 8 MB."
        return None
