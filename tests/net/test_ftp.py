import re

import pytest

import lagotto
from lagotto.net.ftp import parse_listing
from tests.net.harness import fetch
from tests.net.servers import Ftp


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pub/old files").mkdir(parents=True)
    (tmp_path / "pub/a#1 é.txt").write_text("first")
    (tmp_path / "pub/data.zip").write_bytes(bytes(range(256)) * 40)
    (tmp_path / "pub/empty.txt").touch()
    return tmp_path / "pub"


@pytest.fixture
def ftp(folder):
    with Ftp(folder) as server:
        yield server


def test_a_listing_is_a_page_whose_links_work(ftp, connect):
    network = connect(ftp.url)
    listing = fetch(network, ftp.url)
    links = re.findall(r'href="\./(.*?)"', listing.body.decode())
    assert links == ["a%231%20%C3%A9.txt", "data.zip", "empty.txt", "old%20files/"]
    assert listing.header("content-length") == str(len(listing.body))
    responses = [fetch(network, ftp.url + link) for link in links]
    assert [response.status for response in responses] == [200] * 4
    assert (responses[0].body, responses[0].header("content-type")) == (b"first", "text/plain")
    assert (responses[1].header("content-length"), responses[1].body) == ("10240", b"")


@pytest.mark.parametrize(("path", "status"), [("no", 404), ("no/", 404), ("old%20files", 301)])
def test_replies_become_http_statuses(ftp, connect, path, status):
    response = fetch(connect(ftp.url), ftp.url + path)
    assert (response.status, response.error) == (status, "")
    assert response.header("location") == (f"{ftp.url}{path}/" if status == 301 else "")


def test_an_unchanged_file_is_not_sent_again(ftp, connect):
    network, url = connect(ftp.url), ftp.url + "data.zip"
    modified = fetch(network, url, want="target").header("last-modified")
    assert fetch(network, url, headers=[("If-Modified-Since", modified)]).status == 304
    earlier = [("If-Modified-Since", "Mon, 01 Jan 2001 00:00:00 GMT")]
    assert fetch(network, url, headers=earlier, want="target").size == 10240


def test_a_broken_download_goes_on(ftp, connect, folder):
    network, url = connect(ftp.url), ftp.url + "data.zip"
    partial = fetch(network, url, want="target")
    partial.body, partial.size, partial.truncated = b"kept", 4, "disconnect"
    response = fetch(network, url, want="target", partial=partial)
    assert (response.status, response.truncated) == (200, "")
    assert response.body == b"kept" + (folder / "data.zip").read_bytes()[4:]


def test_auth_signs_in(folder, connect, monkeypatch):
    monkeypatch.setenv("FTP", "ann:open sesame")
    with Ftp(folder, ("ann", "open sesame")) as ftp:
        assert fetch(connect(ftp.url), ftp.url).status == 401
        response = fetch(connect(ftp.url, auth="env:FTP", auth_origin=ftp.url), ftp.url)
    assert response.status == 200
    assert "sesame" not in repr(response)


def test_the_guard_and_line_breaks_hold_for_ftp(ftp, connect):
    assert fetch(connect(), ftp.url).refused
    assert "cannot be sent" in fetch(connect(ftp.url), ftp.url + "a%0D%0ANOOP").error


def test_unix_and_dos_listings_are_read():
    listing = b"""total 8
drwxr-xr-x   2 0  0   4096 Mar  3  2019 .
drwxr-xr-x+  2 ftp ftp 4096 Mar  3 09:15 May 5 2020 notes
lrwxrwxrwx   1 0  0      4 Jan 12  2021 latest -> v2.0
-rw-r--r--   1 owner    17 2020-05-06 10:00 iso.txt
04-27-00  09:09PM       <DIR>          licensed
04-14-2000  03:47PM                  589 read me.htm"""
    names = [b"May 5 2020 notes/", b"latest", b"iso.txt", b"licensed/", b"read me.htm"]
    assert parse_listing(listing) == names


def test_robots_txt_is_obeyed(ftp, folder, out):
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /old%20files/\nDisallow: /*é")
    (folder / "old files/secret.txt").write_text("secret")
    crawl = lagotto.crawl(ftp.url, out, delay=0)
    fetched = {page.url.removeprefix(ftp.url) for page in crawl.pages()}
    assert "empty.txt" in fetched
    assert not [name for name in fetched if name.startswith(("old", "a%23"))]
    assert "Disallow: /old%20files/" in str(crawl.why(ftp.url + "old%20files/"))
