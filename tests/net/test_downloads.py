import random
import time

import pytest

from lagotto.net import bodies, transfer
from tests.net.harness import content, fetch
from tests.support.server import Raw, Reply

DATA = random.Random(0).randbytes(300_000)
ZIP = "application/zip"


@pytest.fixture(autouse=True)
def small_spool(monkeypatch):
    monkeypatch.setattr(bodies, "SPOOL_FROM", 100_000)


def head(status=200, **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Fine\r\nContent-Type: {ZIP}\r\n{lines}\r\n".encode()


def breaking(step, etag='"v1"'):
    """A file whose server hangs up after each `step` bytes."""

    def reply(hit):
        if hit.headers["If-Range"] != etag:
            return Raw(head(ETag=etag, Content_Length=len(DATA)) + DATA[:step])
        start = int(hit.headers["Range"][6:-1])
        span = f"bytes {start}-{len(DATA) - 1}/{len(DATA)}"
        headers = head(206, ETag=etag, Content_Range=span, Content_Length=len(DATA) - start)
        return Raw(headers + DATA[start : start + step])

    return reply


def dripping(pieces, **headers):
    yield head(**headers)
    for _ in range(pieces):
        yield bytes(1000)
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("want", "content_type", "body", "kept"),
    [
        ("page", "text/plain", b"words", True),
        ("page", None, b"<p>", True),
        ("page", "application/rss+xml", b"<rss>", True),
        ("page", "application/octet-stream", b"%PDF-1.4\0", True),
        ("page", "application/octet-stream", b"\x7fELF\0", False),
        ("page", "image/png", b"PNG", False),
        ("page", "audio/mpeg", b"ID3", True),
        ("anything", "image/png", b"PNG", True),
        ("target", "application/octet-stream", b"\0", True),
        ("headers", "text/html", b"<p>", False),
    ],
)
def test_only_wanted_bodies_are_downloaded(serve, connect, want, content_type, body, kept):
    site = serve({"/": Reply(body, type=content_type)})
    response = fetch(connect(site.url, target_type="audio/*"), site.url, want=want)
    assert (response.status, response.error, response.truncated) == (200, "", "")
    assert (response.body, bool(response.skipped)) == (body if kept else b"", not kept)


def test_a_large_file_goes_to_disk_whatever_the_page_limit(serve, connect):
    site = serve({"/": Reply(DATA, type=ZIP)})
    response = fetch(connect(site.url, max_page_size=1000), site.url, want="target")
    assert (response.body, response.spool.read_bytes()) == (b"", DATA)


@pytest.mark.parametrize("declared", [{"Content_Length": len(DATA)}, {}])
@pytest.mark.parametrize(
    ("settings", "rule"),
    [
        ({"max_file_size": len(DATA) - 1}, "--max-file-size"),
        ({"min_file_size": len(DATA) + 1}, "--min-file-size"),
        ({"list_files": True}, "--list-files"),
    ],
)
def test_files_are_filtered_with_or_without_a_declared_size(
    serve, connect, tmp_path, declared, settings, rule
):
    site = serve({"/": Raw(head(**declared) + DATA)})
    response = fetch(connect(site.url, **settings), site.url, want="target")
    assert rule in response.skipped
    assert (response.status, content(response), response.truncated) == (200, b"", "")
    assert not list(tmp_path.glob("spool/*"))


def test_a_broken_download_goes_on_where_it_broke(serve, connect, tmp_path):
    site = serve({"/": breaking(80_000)})
    network, response = connect(site.url), None
    for _ in range(4):
        response = fetch(network, site.url, want="target", partial=response)
    assert [hit.headers["Range"] for hit in site.hits][:2] == [None, "bytes=80000-"]
    assert (response.status, response.truncated, content(response)) == (200, "", DATA)
    assert response.header("content-length") == str(response.size) == str(len(DATA))
    assert not response.header("content-range")
    assert list(tmp_path.glob("spool/*")) == [response.spool]


@pytest.mark.parametrize(("ranges", "asked"), [("bytes", "bytes=4-"), ("none", None)])
def test_without_a_validator_only_a_server_of_ranges_is_asked_for_one(
    serve, connect, ranges, asked
):
    site = serve({"/a.zip": Raw(head(Accept_Ranges=ranges, Content_Length=8) + b"half")})
    network, url = connect(site.url), site.url + "a.zip"
    fetch(network, url, want="target", partial=fetch(network, url, want="target"))
    assert site.hits[1].headers["Range"] == asked
    assert site.hits[1].headers["Accept-Encoding"] == "identity"


def test_a_file_that_changed_starts_again(serve, connect, tmp_path):
    site = serve({"/": breaking(200_000)})
    network = connect(site.url)
    partial = fetch(network, site.url, want="target")
    site.routes["/"] = Reply(b"new", type=ZIP)
    assert content(fetch(network, site.url, want="target", partial=partial)) == b"new"
    assert not list(tmp_path.glob("spool/*"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Content_Range": "bytes 5-299999/300000"},
        {"Content_Range": "bytes 200000-299999/300000", "ETag": '"v2"'},
    ],
)
def test_a_wrong_continuation_is_never_joined(serve, connect, headers):
    site = serve({"/": breaking(200_000)})
    network = connect(site.url)
    partial = fetch(network, site.url, want="target")
    site.routes["/"] = Raw(head(206, **headers) + bytes(100_000))
    response = fetch(network, site.url, want="target", partial=partial)
    assert (response.status, response.transient, content(response)) == (0, True, b"")


def test_a_try_with_no_answer_loses_nothing(serve, connect):
    site = serve({"/": breaking(200_000)})
    network = connect(site.url)
    response = fetch(network, site.url, want="target")
    for reply in (Raw(b""), breaking(200_000)):
        site.routes["/"] = reply
        response = fetch(network, site.url, want="target", partial=response)
    assert (response.truncated, content(response)) == ("", DATA)


def test_a_download_that_keeps_coming_outlasts_the_page_timeout(serve, connect):
    site = serve({"/": Raw(dripping(80, Content_Length=80_000))})
    response = fetch(connect(site.url, timeout=1), site.url, want="target")
    assert (response.size, response.truncated) == (80_000, "")


def test_an_endless_target_ends(serve, connect, monkeypatch):
    monkeypatch.setattr(transfer, "STREAM_EXTENSIONS", 1)
    site = serve({"/": Raw(dripping(10**9))})
    response = fetch(connect(site.url, timeout=0.7), site.url, want="target")
    assert (response.truncated, response.transient) == ("time", False)


def test_a_spool_that_cannot_be_written_fails_only_that_file(serve, connect, tmp_path):
    (tmp_path / "spool").write_text("in the way")
    site = serve({"/": Reply(DATA, type=ZIP)})
    response = fetch(connect(site.url), site.url, want="target")
    assert response.status == 0
    assert "cannot be written" in response.error
