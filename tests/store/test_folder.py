import gzip
import random
import sqlite3
from contextlib import closing

import pytest

import lagotto
from tests.support.running import warc_records
from tests.support.server import Raw, Reply, page, redirect


def test_the_warc_holds_each_exchange_as_it_was_sent(serve, out):
    packed = gzip.compress(b"<p>packed</p>")
    site = serve({
        "/": page("/hop", "/cut"),
        "/hop": redirect("/packed"),
        "/packed": Reply(packed, headers={"Content-Encoding": "gzip"}),
        "/cut": Raw(b"HTTP/1.1 200 -\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\nhalf"),
    })  # fmt: skip
    crawl = lagotto.crawl(site.url, out, delay=0, retries=0)
    found = warc_records(out)
    assert [kind for kind, *_ in found] == ["warcinfo", *["response", "request"] * 4]
    assert {record.rec_headers.protocol for _, _, record, _ in found} == {"WARC/1.1"}
    responses = {url: (record, body) for kind, url, record, body in found if kind == "response"}
    assert responses[site.url + "packed"][1] == packed
    assert crawl.page(site.url + "packed").content == b"<p>packed</p>"
    cut, body = responses[site.url + "cut"]
    assert (body, cut.http_headers["Content-Length"]) == (b"half", "4")
    assert cut.rec_headers["WARC-Truncated"] == "disconnect"


def test_a_large_file_reads_back_whole(serve, out):
    data = random.Random(0).randbytes(9_000_000)
    site = serve({"/": page("/big.zip"), "/big.zip": Reply(data, type="application/zip")})
    crawl = lagotto.crawl(site.url, out, delay=0, target_type="zip")
    assert crawl.page(site.url + "big.zip").content == data
    assert any(body == data for *_, body in warc_records(out))


@pytest.mark.parametrize("name", ["thesis.tex", "lock", "crawl.sqlite"])
def test_a_folder_with_other_data_is_refused_and_left_alone(serve, out, name):
    site = serve({"/": "home"})
    out.mkdir()
    (out / name).write_text("years of work")
    with pytest.raises(lagotto.FolderError):
        lagotto.crawl(site.url, out)
    assert [(file.name, file.read_text()) for file in out.iterdir()] == [(name, "years of work")]
    assert site.hits == []


def test_an_earlier_crawl_is_not_overwritten(serve, out):
    site = serve({"/": "home"})
    lagotto.crawl(site.url, out, delay=0)
    with pytest.raises(lagotto.FolderError, match="lagotto resume"):
        lagotto.crawl(site.url, out)
    assert lagotto.open(out).page(site.url).text == "home"


def test_a_mistyped_seed_does_not_spoil_the_folder(serve, out):
    site = serve({"/": "home"})
    with pytest.raises(lagotto.SeedError, match="404"):
        lagotto.crawl(site.url + "typo", out, delay=0)
    assert [page.url for page in lagotto.crawl(site.url, out, delay=0).pages()] == [site.url]


def test_a_later_format_is_refused(serve, out):
    lagotto.crawl(serve({"/": "home"}).url, out, delay=0)
    with closing(sqlite3.connect(out / "crawl.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(lagotto.FolderError, match="Upgrade"):
        lagotto.open(out)


def test_a_proxy_password_is_never_stored(serve, out):
    proxy = serve({"*": "home"})
    address = proxy.url.replace("//", "//me:hunter2@")
    lagotto.crawl("http://site.example/", out, delay=0, proxy=address)
    assert not any(b"hunter2" in file.read_bytes() for file in out.rglob("*") if file.is_file())
    with pytest.raises(lagotto.UsageError, match="Give the option again"):
        lagotto.resume(out)
