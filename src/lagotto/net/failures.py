"""libcurl's errors in plain words."""

import pycurl

OVERDUE = -1
"""Not one of libcurl's codes: the transfer ran past its deadline."""
CERTIFICATE_REJECTED = 60
HTTP2_ERRORS = (16, 92)
_WEIRD_REPLY, _PROXY_HANDSHAKE, _TOO_LARGE = 8, 97, 100

_PASSING = {
    pycurl.E_COULDNT_RESOLVE_PROXY: "the proxy's name was not found; check --proxy",
    pycurl.E_COULDNT_CONNECT: "could not connect to {host}; check the address and the port",
    pycurl.E_GOT_NOTHING: "{host} closed the connection without an answer",
    pycurl.E_PARTIAL_FILE: "{host} closed the connection before the end of the body",
    pycurl.E_SSL_CONNECT_ERROR: "no secure connection to {host} ({detail}); it may need http://",
    pycurl.E_OPERATION_TIMEDOUT: "{host} did not accept the connection in time",
    _PROXY_HANDSHAKE: "the proxy could not reach {host} ({detail})",
}
_LASTING = {
    CERTIFICATE_REJECTED: "the certificate of {host} was rejected ({detail}); "
    "if you trust its issuer, name it with --ca-file",
    pycurl.E_SSL_CACERT_BADFILE: "the certificate authorities cannot be read; check --ca-file",
    pycurl.E_UNSUPPORTED_PROTOCOL: "{host} did not answer in HTTP; check the scheme and the port",
    pycurl.E_URL_MALFORMAT: "the URL cannot be sent ({detail})",
    _WEIRD_REPLY: "{host} sent a malformed answer ({detail})",
    _TOO_LARGE: "{host} sent headers that are too large",
}


def describe(code: int, detail: str, host: str, proxied: bool) -> tuple[str, bool]:
    """The cause of a failure with its fix, and whether it may pass."""
    if proxied and code in (pycurl.E_COULDNT_CONNECT, pycurl.E_OPERATION_TIMEDOUT):
        return f"could not reach {host} through the proxy ({detail}); check --proxy", True
    template = _LASTING.get(code) or _PASSING.get(code, "the connection to {host} broke ({detail})")
    return template.format(host=host, detail=detail), code not in _LASTING
