"""The libcurl options and the limits of the machine that a crawl's settings call for."""

import contextlib
import os
import ssl
import sys

import certifi
import pycurl

from lagotto.core import options, secrets
from lagotto.core.errors import UsageError
from lagotto.core.settings import Settings

CONNECT_SECONDS = 15.0
IDLE_CONNECTIONS = 256
_OTHER_FILES = 256


def proxy_url(settings: Settings) -> str:
    """The proxy, or an empty string. A SOCKS proxy is left to resolve names itself."""
    if not settings.proxy:
        return ""
    try:
        scheme, _, rest = options.proxy(secrets.reveal(settings.proxy)).partition("://")
    except UsageError as error:
        raise UsageError(f"--proxy: {error}", "proxy") from error
    if f":{secrets.MASK}@" in rest:
        raise UsageError(
            "The proxy's password was not stored. Give --proxy again, best as env:VARIABLE.",
            "proxy",
        )
    return f"{ {'socks4': 'socks4a', 'socks5': 'socks5h'}.get(scheme, scheme) }://{rest}"


def authorities(settings: Settings) -> str:
    """The file of certificate authorities to trust: the user's, the system's or Mozilla's."""
    if not settings.ca_file:
        return ssl.get_default_verify_paths().cafile or certifi.where()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(settings.ca_file)
    except OSError as error:
        cause = (
            "it holds no PEM certificate" if os.path.isfile(settings.ca_file) else "no such file"
        )
        raise UsageError(
            f"--ca-file: cannot use {settings.ca_file}: {cause}.", "ca_file"
        ) from error
    return settings.ca_file


def curl_options(settings: Settings, proxy: str) -> dict[int, object]:
    trusted = os.fsencode(authorities(settings))
    chosen: dict[int, object] = {
        pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS | pycurl.PROTO_FTP,
        pycurl.NOSIGNAL: 1,
        pycurl.PATH_AS_IS: 1,
        pycurl.HTTP_CONTENT_DECODING: 0,
        pycurl.BUFFERSIZE: 256 * 1024,
        pycurl.CONNECTTIMEOUT_MS: int(1000 * min(CONNECT_SECONDS, settings.timeout)),
        pycurl.CAINFO: trusted,
        # Only Schannel, on Windows, checks revocation. It fetches the lists itself, past the proxy
        # and the address rules, and rejects a private authority that publishes none.
        pycurl.SSL_OPTIONS: pycurl.SSLOPT_NO_REVOKE,
        # Both are set even when empty, which keeps libcurl from reading the environment.
        pycurl.PROXY: proxy.encode(),
        pycurl.NOPROXY: "",
    }
    if proxy:
        return chosen | {
            pycurl.PROXY_CAINFO: trusted,
            pycurl.PROXY_SSL_OPTIONS: pycurl.SSLOPT_NO_REVOKE,
        }
    # libcurl only ever sees addresses, and would search a cache of them after each transfer.
    return chosen | {pycurl.DNS_CACHE_TIMEOUT: 0}


def socket_allowance(wanted: int) -> int:
    """How many of `wanted` sockets this process may open, after raising its limit if it can."""
    if sys.platform == "win32":
        # select() takes 512 sockets there.
        return min(wanted, 500)
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _OTHER_FILES
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with contextlib.suppress(ValueError, OSError):
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return min(wanted, max(soft - _OTHER_FILES, soft // 2))
