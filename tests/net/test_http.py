import gzip
import threading
import time

import pytest

from lagotto.core.errors import UsageError
from lagotto.core.records import Request
from tests.net.harness import fetch, fetch_all, named, nginx_http2
from tests.support.ports import free_port
from tests.support.server import Raw, Reply, redirect

OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture
def answer(serve, connect):
    """The response to one reply, after a second try if the first one may pass."""

    def get(reply, **settings):
        site = serve({"/": reply})
        network = connect(site.url, **settings)
        response = fetch(network, site.url)
        return fetch(network, site.url) if response.transient else response

    return get


def endless(head):
    yield OK + head + b"\r\n\r\n"
    while True:
        yield b"x" * 1000
        time.sleep(0.02)


def test_the_recorded_request_is_the_one_that_was_sent(serve, connect):
    site = serve({"/": "hello"})
    network = connect(site.url, contact="me@example.org")
    response = fetch(network, site.url, headers=[("If-None-Match", '"a"'), ("accept", "a/b")])
    assert (response.status, response.body, response.size) == (200, b"hello", 5)
    assert response.sent == site.hits[0].headers.items()
    assert "me@example.org" in site.hits[0].headers["User-Agent"]
    assert site.hits[0].headers.get_all("Accept") == ["a/b"]


@pytest.mark.parametrize("path", ["/Salt_%26_Pepper", "/caf%E9?q=%e9&&x", "/a//b|c?[]={}", "/a?"])
def test_a_url_is_sent_as_given(serve, connect, path):
    site = serve({})
    fetch(connect(site.url), site.origin + path)
    assert site.paths == [path]


def test_a_post_does_not_leak_into_the_next_request(serve, connect):
    site = serve({"/": "ok"})
    network = connect(site.url)
    fetch(network, site.url, method="POST", body=b"a=\0b")
    fetch(network, site.url, method="HEAD")
    fetch(network, site.url)
    seen = [(hit.method, hit.body) for hit in site.hits]
    assert seen == [("POST", b"a=\0b"), ("HEAD", b""), ("GET", b"")]


def test_a_line_break_cannot_add_a_header(serve, connect):
    site = serve({"/": "ok"})
    response = fetch(connect(site.url), site.url, headers=[("If-None-Match", "a\r\nEvil: 1")])
    assert "line break" in response.error
    assert not site.hits


def test_a_redirect_is_left_to_the_engine_with_its_raw_bytes(answer):
    response = answer(redirect("/caf\xe9"))
    assert (response.status, response.header("location")) == (302, "/caf\xe9")


def test_chunking_is_removed_and_compression_kept(answer):
    packed = gzip.compress(b"hi")
    head = OK + b"Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n"
    chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in packed)
    response = answer(Raw(head + chunks + b"0\r\nTrailer: x\r\n\r\n"))
    assert (response.body, response.truncated, response.header("trailer")) == (packed, "", "")


@pytest.mark.parametrize(
    "message",
    [
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + b"A: b c\r\n\r\npage",
        OK + b"Big: " + b"x" * 12_000 + b"\r\nA: b c\r\n\r\npage",
        OK + b"A: b\r\n c\r\n\r\npage",
        b"HTTP/1.0 200\nA:b c\n\npage",
        OK + b"Bad Name: x\r\nA: b c\r\nContent-Length: 4\r\nContent-Length: 4\r\n\r\npage",
        OK + b"no colon here\r\nA: b c\r\nContent-Length: 4\r\n\r\npagemore",
        OK + b"oops\r\nA: b c\r\nTransfer-Encoding: chunked\r\n\r\n4;x\r\npage\r\n0\r\n\r\n",
        OK + b"A: b c\r\nContent-Length: four\r\n\r\npage",
        OK + b"A: b c\r\nContent-Length: -1\r\n\r\npage",
        OK + b"A: b c\r\nContent-Length: 2\r\nContent-Length: 4\r\n\r\npage",
        OK + b"A: b c\r\nNul: a\0b\r\n\r\npage",
        OK + b"A: b c\r\nLocation: /a\r\nLocation: /b\r\n\r\npage",
        OK + b"A: b c\r\nTransfer-Encoding: utf-8\r\n\r\npage",
        b"\r\n" + OK + b"A: b c\r\n\r\npage",
    ],
    ids=range(14),
)
def test_faults_in_headers_do_not_lose_the_page(answer, message):
    response = answer(Raw(message))
    assert (response.status, response.body, response.error) == (200, b"page", "")
    assert (response.header("a"), response.header("link")) == ("b c", "")
    assert response.header("content-length") in ("", "4")


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 500\r\n\r\nhalf",
        b"Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n",
        b"no colon\r\nContent-Length: 500\r\n\r\nhalf",
    ],
)
def test_a_cut_body_is_delivered_and_marked(answer, rest):
    response = answer(Raw(OK + rest))
    assert (response.status, response.body) == (200, b"half")
    assert (response.truncated, response.transient) == ("disconnect", True)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (b"", "without an answer"),
        (b"SSH-2.0-Server\r\n", "did not answer in HTTP"),
        (OK + b"Content-Type: text/ht", "before the end"),
        (OK + (b"Big: " + b"x" * 50_000 + b"\r\n") * 8, "too large"),
    ],
    ids=range(4),
)
def test_what_is_no_answer_has_no_status_and_names_the_cause(answer, message, cause):
    response = answer(Raw(message))
    assert response.status == 0
    assert cause in response.error


def test_a_closed_port_is_a_passing_failure(connect):
    url = f"http://127.0.0.1:{free_port()}/"
    response = fetch(connect(url), url)
    assert (response.status, response.transient) == (0, True)
    assert "could not connect" in response.error


@pytest.mark.parametrize("head", [b"Content-Type: text/html", b"no colon"])
def test_an_endless_page_ends_at_the_time_limit(answer, head):
    response = answer(lambda hit: Raw(endless(head)), timeout=1)
    assert (response.status, response.truncated, response.transient) == (200, "time", False)
    assert "--timeout" in response.error


def test_endless_media_is_dropped_after_its_headers(answer):
    response = answer(Raw(endless(b"Content-Type: audio/mpeg")))
    assert (response.status, response.body, response.error) == (200, b"", "")
    assert "audio/mpeg" in response.skipped


@pytest.mark.parametrize(("size", "truncated"), [(50_000, ""), (50_001, "length")])
def test_a_page_is_cut_at_the_size_limit(answer, size, truncated):
    response = answer(Reply(b"x" * size), max_page_size=50_000)
    assert (response.size, response.truncated, response.transient) == (50_000, truncated, False)


def test_a_silent_host_holds_up_no_other(serve, connect):
    release = threading.Event()
    slow, quick = serve({"/": lambda hit: release.wait() and "slow"}), serve({"/": "quick"})
    network = connect(slow.url)
    network.start(Request(slow.url))
    assert fetch(network, quick.url).body == b"quick"
    release.set()
    assert network.poll(60)[0].body == b"slow"


def test_wake_ends_a_poll_from_another_thread(connect):
    network = connect()
    threading.Timer(0.05, network.wake).start()
    assert network.poll(3600) == []


def test_hosts_on_one_address_share_its_cap(serve, connect):
    site = serve({"/": Reply("ok", wait=0.05)})
    urls = [site.url] * 3 + [named(site, f"host{n}.test") for n in range(5)]
    network = connect(*urls, per_ip=2)
    for url in urls:
        network.start(Request(url))
    assert network.stalled() == 1
    responses = []
    while len(responses) < len(urls):
        responses += network.poll(1)
    assert [response.status for response in responses] == [200] * 8
    assert max(sum(h.start <= hit.start < h.end for h in site.hits) for hit in site.hits) <= 2
    assert network.stalled() == 0


def test_certificates_are_verified(serve, connect, authority, monkeypatch):
    site = serve({"/": "secure"}, tls=authority.context("good.test"))
    good, wrong = named(site, "good.test"), named(site, "wrong.test")
    unknown_issuer = fetch(connect(good), good)
    assert "--ca-file" in unknown_issuer.error
    assert not unknown_issuer.transient
    network = connect(good, wrong, ca_file=authority.file)
    assert fetch(network, good).body == b"secure"
    assert "certificate" in fetch(network, wrong).error
    monkeypatch.setenv("SSL_CERT_FILE", authority.file)
    assert fetch(connect(good), good).body == b"secure"


def test_a_faulty_server_is_forgiven_over_tls_too(serve, connect, authority):
    site = serve({"/": Raw(OK + b"oops\r\n\r\npage")}, tls=authority.context("good.test"))
    url = named(site, "good.test")
    network = connect(url, ca_file=authority.file)
    assert fetch(network, url).transient
    assert fetch(network, url).body == b"page"


def test_a_file_without_certificates_is_refused(connect, tmp_path):
    (tmp_path / "ca.pem").write_text("nothing")
    with pytest.raises(UsageError, match="no PEM certificate"):
        connect(ca_file=tmp_path / "ca.pem")


def test_http2_carries_many_requests_on_one_connection(connect, authority, tmp_path):
    (tmp_path / "index.html").write_text("two")
    with nginx_http2(tmp_path, authority) as url:
        network = connect(url, ca_file=authority.file)
        responses = [fetch(network, url), *fetch_all(network, [Request(url) for _ in range(9)])]
    assert {(r.version, r.status, r.body) for r in responses} == {("HTTP/2", 200, b"two")}
    assert len(set((tmp_path / "log").read_text().split())) == 1
