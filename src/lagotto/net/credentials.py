"""The user's secrets for a site, and the origins that may have them."""

import base64
import re

from lagotto.core.errors import UsageError
from lagotto.core.records import Headers
from lagotto.core.secrets import reveal
from lagotto.core.settings import Settings
from lagotto.core.urls import host_of, hostname_of, normalise, origin_of

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_FRAMING = ("host", "content-length", "transfer-encoding")
_USER_FIELD = re.compile(r"user|login|log$|mail|name|account", re.IGNORECASE)
_SECRET_FIELD = re.compile(r"pass|pw|secret|token|key|code|pin", re.IGNORECASE)


def web_address(text: str, setting: str) -> str:
    """A URL that the user typed, in its normal form."""
    url = normalise(text if "://" in text else f"https://{text}")
    if not url or not host_of(url):
        flag = setting.replace("_", "-")
        raise UsageError(f"--{flag}: expected a URL, such as https://example.org/.", setting)
    return url


def origins_like(url: str) -> frozenset[str]:
    """The URL's origin and, for plain HTTP on the usual port, the same host over TLS."""
    origin, host = origin_of(url), host_of(url)
    if url.startswith("http:") and host == hostname_of(host):
        return frozenset({origin, f"https://{host}"})
    return frozenset({origin})


def revealed_pairs(pairs: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, reveal(place)) for name, _, place in (pair.partition("=") for pair in pairs)]


def _header(name: str, value: str) -> tuple[str, str]:
    name, value = name.removesuffix(":"), value.strip()
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _FRAMING:
        raise UsageError(f"--header: {name!r} is not a header that can be set.", "header")
    if not value or not value.isprintable():
        raise UsageError(f"--header: the value for {name} must be one line of text.", "header")
    return name, value.encode().decode("latin-1")


class Credentials:
    """Reads --auth, --header and --login-field, so that a missing secret is reported at once."""

    def __init__(self, settings: Settings) -> None:
        given = revealed_pairs(settings.header)
        self.headers: Headers = [_header(name, value) for name, value in given]
        self.user_password = reveal(settings.auth).strip("\r\n") if settings.auth else ""
        self.secrets = [part for _, value in given for part in (value, value.split()[-1])]
        if settings.auth:
            self._add_basic_auth()
        self.origins: frozenset[str] = frozenset()
        if settings.auth_origin and self.headers:
            self.origins = origins_like(web_address(settings.auth_origin, "auth_origin"))
        self.login_url = settings.login_url and web_address(settings.login_url, "login_url")
        self.login_secrets = [
            value
            for name, value in revealed_pairs(settings.login_field)
            if _SECRET_FIELD.search(name) or not _USER_FIELD.search(name)
        ]

    def _add_basic_auth(self) -> None:
        if ":" not in self.user_password or not self.user_password.isprintable():
            raise UsageError("--auth: the secret must be one line, USER:PASSWORD.", "auth")
        token = base64.b64encode(self.user_password.encode()).decode()
        self.headers.append(("Authorization", f"Basic {token}"))
        self.secrets += [token, self.user_password.partition(":")[2]]
