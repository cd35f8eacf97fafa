"""What the crawler says about itself in a request, and what of an exchange may be recorded."""

from lagotto.core.records import Headers, Response
from lagotto.core.secrets import MASK
from lagotto.core.settings import Settings
from lagotto.net.cookies import CookieJar, parse_cookie
from lagotto.net.transfer import Transfer

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


def _overlay(headers: Headers, more: Headers) -> Headers:
    replaced = {name.lower() for name, _ in more}
    return [header for header in headers if header[0].lower() not in replaced] + more


class Identity:
    """Adds the usual headers and the cookies to requests, and masks cookies in what is kept."""

    def __init__(self, settings: Settings) -> None:
        self._usual = [
            ("User-Agent", settings.agent),
            ("Accept", ACCEPT),
            ("Accept-Encoding", "gzip, deflate, br, zstd"),
        ]
        self._jar = CookieJar()

    def present(self, transfer: Transfer) -> None:
        request, headers = transfer.request, self._usual
        if request.headers or request.partial:
            headers = _overlay(headers, request.headers + transfer.continuation())
        transfer.response.sent = [("Host", transfer.host), *headers]
        if cookies := self._jar.cookies_for(request.url, transfer.host):
            headers = [*headers, ("Cookie", "; ".join(f"{c.name}={c.value}" for c in cookies))]
            transfer.response.sent.append(("Cookie", MASK))
        transfer.headers = headers

    def receive(self, response: Response) -> None:
        for index, (name, value) in enumerate(response.headers):
            if len(name) == 10 and name.lower() == "set-cookie":
                if cookie := parse_cookie(value, response.request.url):
                    self._jar.add(cookie)
                pair, semicolon, attributes = value.partition(";")
                label = pair[: pair.find("=") + 1]
                response.headers[index] = (name, label + MASK + semicolon + attributes)
