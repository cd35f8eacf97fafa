"""The network as a whole crawl uses it."""

import pytest

import lagotto
from lagotto.net import bodies, network
from tests.net.folders import run, stored_bytes
from tests.net.harness import loopback, named, nginx_http2
from tests.net.servers import Ftp, Proxy
from tests.net.test_downloads import DATA, ZIP, breaking
from tests.support.server import Raw, Reply, page, redirect


@pytest.fixture
def lookups(monkeypatch):
    """The names that crawls resolve. Every one leads to 127.0.0.1."""
    asked = []
    monkeypatch.setattr(network, "system_resolver", lambda n: asked.append(n) or loopback(n))
    return asked


@pytest.mark.parametrize("allow_private", [False, True])
def test_a_page_cannot_steer_the_crawl_inside(serve, lookups, out, tmp_path, allow_private):
    (tmp_path / "diary.html").write_text("my diary")
    inside, diary = serve({"*": "inside"}), (tmp_path / "diary.html").as_uri()
    links = [inside.url + "link", named(inside, "inward.test") + "dns", diary, "/hop", "/file"]
    hops = {"/hop": redirect(inside.url + "redirect"), "/file": redirect(diary)}
    seed = named(serve({"/": page(*links), **hops}), "public.test")
    run(seed, out, scope="web", allow_private=allow_private)
    assert sorted(inside.paths) == (["/dns", "/link", "/redirect"] if allow_private else [])
    assert bool(inside.hits) == allow_private
    assert b"my diary" not in stored_bytes(out)


def test_with_a_proxy_no_request_goes_anywhere_else(serve, lookups, out, authority):
    shunned = serve({"*": "reachable directly, but the proxy refuses it"})
    secure = serve({"/": "secure"}, tls=authority.context("secure.test"))
    site = serve({"/hop": redirect(shunned.url)})
    ftp = shunned.url.replace("http", "ftp")
    site.routes["/"] = page(named(secure, "secure.test"), shunned.url + "a", "/hop", ftp)
    with Proxy(site.server_port, secure.server_port) as proxy:
        options = {"proxy": proxy.address, "ca_file": authority.file, "allow_private": True}
        pages = run(named(site, "site.test"), out, scope="web", **options)
    assert pages[named(secure, "secure.test")].text == "secure"
    assert (pages[ftp].status, shunned.hits, lookups) == (403, [], [])
    assert proxy.asked.count("site.test") == len(site.hits)


def test_a_site_is_crawled_over_http2(authority, tmp_path, out):
    (tmp_path / "index.html").write_text(page("/two.html"))
    (tmp_path / "two.html").write_text(page(title="Two"))
    with nginx_http2(tmp_path, authority) as url:
        assert run(url, out, ca_file=authority.file)["two.html"].title == "Two"


def test_a_server_with_broken_headers_is_crawled(serve, out):
    def broken(hit):
        return Raw(b"HTTP/1.1 200 OK\r\nno colon\r\n\r\n" + page("/next", title=hit.path).encode())

    site = serve({"*": broken, "/robots.txt": broken})
    assert [page.title for page in run(site.url, out).values()] == ["/", "/next"]


def test_a_broken_download_is_stored_whole(serve, out, monkeypatch):
    monkeypatch.setattr(bodies, "SPOOL_FROM", 100_000)
    site = serve({"/": page("/big.zip"), "/big.zip": breaking(120_000)})
    file = run(site.url, out, target_type="zip")["big.zip"]
    assert (file.status, file.size, file.truncated, file.relevant) == (200, len(DATA), False, True)
    assert DATA in stored_bytes(out)


def test_files_can_be_listed_without_their_bodies(serve, out):
    site = serve({"/": page("/big.zip"), "/big.zip": Reply(DATA, type=ZIP)})
    file = run(site.url, out, target_type="zip", list_files=True)["big.zip"]
    assert (file.size, file.content_type, file.relevant) == (len(DATA), ZIP, True)
    assert DATA[:100] not in stored_bytes(out)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site/a b").mkdir(parents=True)
    (tmp_path / "site/a b/é.html").write_text(page("../../secret.txt", "/data.zip", title="Deep"))
    (tmp_path / "site/data.zip").write_bytes(DATA)
    (tmp_path / "secret.txt").write_text("not for crawlers")
    return tmp_path / "site"


def test_an_ftp_server_is_crawled(folder, out):
    with Ftp(folder) as ftp:
        pages = run(ftp.url, out, target_type="zip")
    assert pages["a%20b/%C3%A9.html"].title == "Deep"
    assert (pages["data.zip"].size, pages["secret.txt"].status) == (len(DATA), 404)


def test_a_folder_is_crawled_and_never_left(folder, out):
    (folder / "link.txt").symlink_to(folder.parent / "secret.txt")
    pages = run(folder.as_uri() + "/", out, scope="web")
    assert sorted(pages) == ["", "a%20b/", "a%20b/%C3%A9.html"]
    assert b"not for crawlers" not in stored_bytes(out)


def test_a_site_is_crawled_before_it_is_published(folder, out, lookups):
    (folder / "robots.txt").write_text("User-agent: *\nDisallow: /secret")
    pages = run("https://new.test/", out, map=f"https://new.test={folder}", target_type="zip")
    assert sorted(pages) == ["", "a%20b/", "a%20b/%C3%A9.html", "data.zip", "robots.txt"]
    assert lookups == []


def test_secrets_stay_at_their_origin_and_out_of_the_folder(serve, out, monkeypatch):
    monkeypatch.setenv("AUTH", "ann:hunter22")
    monkeypatch.setenv("KEY", "key-93f1a7c2")
    other = serve({"*": "other"})

    def echo(hit):
        key = hit.headers["X-Key"]
        return Reply(page("/away", f"/own?k={key}", text=f"hunter22 {hit.headers}"), 200, cookie)

    cookie = {"Set-Cookie": "sid=5e55i0n-77aa01"}
    site = serve({"*": echo, "/away": redirect(other.url + "?k=key-93f1a7c2")})
    run(site.url, out, auth="env:AUTH", header="X-Key=env:KEY", max_pages=1)
    lagotto.resume(out, max_pages=9).close()
    assert all(hit.headers["Authorization"] and hit.headers["X-Key"] for hit in site.hits)
    assert "/own?k=key-93f1a7c2" in site.paths
    seen_elsewhere = "".join(f"{hit.path} {hit.headers}" for hit in other.hits)
    assert other.paths
    for secret in ("hunter22", "YW5uOmh1bnRlcjIy", "key-93f1a7c2"):
        assert secret not in seen_elsewhere
        assert secret.encode() not in stored_bytes(out)
    assert b"5e55i0n" not in stored_bytes(out)
