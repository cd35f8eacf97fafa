"""Servers that close a TLS connection with no close_notify, as Python's own does."""

import pytest

import lagotto
from tests.net.harness import fetch
from tests.support.server import Raw

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
FAULTS = pytest.mark.parametrize("fault", [b"", b"no colon\r\n"], ids=["strict", "lenient"])


def answer(serve, authority, connect, data):
    site = serve({"/": Raw(data)}, tls=authority.context("127.0.0.1"))
    network = connect(site.url, ca_file=authority.file)
    fetch(network, site.url)  # A host is read leniently from its second try.
    return fetch(network, site.url)


@FAULTS
@pytest.mark.parametrize("body", [b"", b"<p>Whole", b"word " * 200_000], ids=len)
def test_the_close_ends_a_body_of_no_length(serve, authority, connect, fault, body):
    response = answer(serve, authority, connect, HEAD + fault + b"\r\n" + body)
    assert (response.status, response.error, response.truncated) == (200, "", "")
    assert response.body == body


@FAULTS
@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 99\r\n\r\n<p>Cut",
        b"Transfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n",
        b"X: 1",
    ],
)
def test_an_answer_that_promised_more_is_still_a_failure(serve, authority, connect, fault, rest):
    response = answer(serve, authority, connect, HEAD + fault + rest)
    assert response.error and response.transient


def test_a_missing_robots_txt_that_ends_so_bars_nothing(serve, authority, out):
    routes = {
        "/robots.txt": Raw(b"HTTP/1.0 404 Not Found\r\n\r\nnot here"),
        "/": Raw(HEAD + b"\r\n<title>Home</title>"),
    }
    site = serve(routes, tls=authority.context("127.0.0.1"))
    crawl = lagotto.crawl(site.url, out, ca_file=authority.file, delay=0)
    assert [(page.title, bool(page.error)) for page in crawl.pages()] == [("Home", False)]
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/"]
