"""libcurl's errors in plain words."""

import pycurl

from lagotto.core.secrets import mask_password

OVERDUE = -1
"""Not one of libcurl's codes: the transfer ran past its deadline."""
# pycurl has no names for these.
MALFORMED_REPLY, _PROXY_HANDSHAKE, HEADERS_TOO_LARGE = 8, 97, 100
_HTTP2_FAULT, _HTTP2_STREAM_FAULT = 16, 92
FORGIVABLE = (
    MALFORMED_REPLY,
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_BAD_CONTENT_ENCODING,
    _HTTP2_FAULT,
    _HTTP2_STREAM_FAULT,
)
"""The faults after which a host is read leniently."""

_PASSING = {
    pycurl.E_COULDNT_RESOLVE_PROXY: "the proxy's name was not found; check --proxy",
    pycurl.E_COULDNT_CONNECT: "could not connect to {host}; check the address and the port",
    pycurl.E_GOT_NOTHING: "{host} closed the connection without an answer",
    pycurl.E_PARTIAL_FILE: "{host} closed the connection before the end of its answer",
    pycurl.E_SSL_CONNECT_ERROR: "no secure connection to {host} ({detail}); it may need http://",
    pycurl.E_OPERATION_TIMEDOUT: "{host} did not accept the connection in time",
    pycurl.E_UNSUPPORTED_PROTOCOL: "{host} did not answer in HTTP; check the scheme and the port",
    MALFORMED_REPLY: "{host} sent a malformed answer ({detail})",
    _PROXY_HANDSHAKE: "the proxy could not reach {host} ({detail})",
}
_LASTING = {
    pycurl.E_PEER_FAILED_VERIFICATION: "the certificate of {host} was rejected ({detail}); "
    "if you trust its issuer, name it with --ca-file",
    pycurl.E_SSL_CACERT_BADFILE: "the certificate authorities cannot be read; check --ca-file",
    pycurl.E_URL_MALFORMAT: "the URL cannot be sent ({detail})",
    HEADERS_TOO_LARGE: "{host} sent headers that are too large",
}
_NO_CLOSE_NOTIFY = ("unexpected eof while reading", "missing close_notify")
"""How OpenSSL and Schannel put it. libcurl's code is the same as for a reset or a forged record."""


def is_bare_tls_close(code: int, detail: str) -> bool:
    """Whether the server closed its connection in good order, but without TLS's last message."""
    return code == pycurl.E_RECV_ERROR and any(words in detail for words in _NO_CLOSE_NOTIFY)


def describe(code: int, detail: str, host: str, proxied: bool) -> tuple[str, bool]:
    """The cause of a failure with its fix, and whether it may pass."""
    detail = mask_password(detail)
    if proxied and code in (pycurl.E_COULDNT_CONNECT, pycurl.E_OPERATION_TIMEDOUT):
        return f"could not reach {host} through the proxy ({detail}); check --proxy", True
    if detail.startswith("Too large response headers"):
        code = HEADERS_TOO_LARGE
    template = _LASTING.get(code) or _PASSING.get(code, "the connection to {host} broke ({detail})")
    return template.format(host=host, detail=detail), code not in _LASTING
