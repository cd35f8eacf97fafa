"""Faults from public bug reports against crawlers, each crawled from a real server.

A test's name starts with the id of its row in the shared web-cases.tsv.
"""

import base64
import gzip
import hashlib
import itertools
import re
import secrets
import time
import zlib
from email.utils import formatdate
from pathlib import Path

import brotli
import pytest
import zstandard
from warcio.archiveiterator import ArchiveIterator

import lagotto
from tests.support.needs import shared
from tests.support.server import Raw, Reply, page, redirect, text

NEXT = b'<!doctype html><a href="/next">x</a>'
OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html\r\n"


@pytest.fixture
def visit(serve, out):
    """Serves some routes, crawls them from `start`, and gives the site and the crawl."""

    def run(routes, start="/", **options):
        site = serve({"*": lambda hit: page(text=hit.path), **routes})
        return site, lagotto.crawl(site.origin + start, out, **{"delay": 0, **options})

    return run


@pytest.fixture
def visit_by_proxy(serve, out):
    """The same for named hosts. The site plays the proxy, so its routes are whole URLs."""

    def run(routes, seed, **options):
        site = serve({"*": lambda hit: page(text=hit.path), **routes})
        return site, lagotto.crawl(seed, out, proxy=site.origin, delay=0, **options)

    return run


def in_turn(*replies):
    """A route that gives these replies, and then the last one for ever."""
    waiting = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda hit: next(waiting)


def urlset(*urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"


def test_every_case_has_a_test():
    ids = re.findall(r"^C\d+", shared("web-cases.tsv").read_text(), re.M)
    tested = re.findall(r"def test_(c\d+)", Path(__file__).read_text(encoding="utf-8"))
    assert {name.upper() for name in tested} == set(ids)


@pytest.mark.parametrize("base", ["/shop/", "../../", " /shop/index.html?x#y "])
def test_c01_the_base_is_resolved_against_the_page(visit, base):
    start = "/shop/list/7/"
    site, _ = visit({start: f'<base href="{base}"><a href="item/9">x</a>'}, start)
    assert site.paths == [start, "/shop/item/9"]


def test_c02_white_space_around_and_in_a_link_is_dropped(visit_by_proxy):
    links = '<a href=" http://other.example/x">x</a><a\nhref="\n\t /next \n">y</a><a href="b\r\nc">'
    seed = "http://example.com/a/"
    site, _ = visit_by_proxy({seed: links}, seed, scope="web")
    assert set(site.paths) == {
        seed,
        "http://other.example/x",
        "http://example.com/next",
        seed + "bc",
    }


def test_c04_a_comma_in_a_url_does_not_split_a_srcset(visit):
    image = '<img srcset="/i/w_200,h_100/a.jpg 1x,/i/w_400,h_200/a.jpg 2x">'
    site, _ = visit({"/": image, "*": Reply(b"\xff\xd8\xff", type="image/jpeg")}, target_type="jpg")
    assert sorted(site.paths) == ["/", "/i/w_200,h_100/a.jpg", "/i/w_400,h_200/a.jpg"]


def test_c05_urls_are_asked_for_as_written(visit):
    paths = ["/guide/", "/Guide", "/a//b", "/a%2Fb", "/q?b=1&a", "/q?a&b=1", "/index.html"]
    site, _ = visit({"/": page(*paths)})
    assert site.paths == ["/", *paths]


def test_c06_a_path_is_in_utf8_and_a_query_in_the_encoding_of_the_page(visit):
    link = b'<a href="/caf\xe9/&#9733;?q=\xe9">x</a>'
    site, _ = visit({"/": Reply(link, type="text/html; charset=windows-1252")})
    assert site.paths == ["/", "/caf%C3%A9/%E2%98%85?q=%E9"]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_c07_the_bom_beats_the_header(visit, codec):
    body = "<title>naïve</title>text".encode(codec)
    (found,) = visit({"/": Reply(body, type="text/html; charset=iso-8859-1")})[1].pages()
    assert (found.title, found.text) == ("naïve", "text")


@pytest.mark.parametrize(
    "meta", [b'charset="iso-8859-1"', b"content='text/html;charset=latin1' http-equiv=content-type"]
)
def test_c08_a_declaration_beats_a_guess(visit, meta):
    _, crawl = visit({"/": Reply(b"<meta %b><title>sm\xf6r</title>" % meta, type="text/html")})
    assert [found.title for found in crawl.pages()] == ["smör"]


@pytest.mark.parametrize("kind", [None, "", "application/octet-stream", "unknown/unknown", "html"])
def test_c10_html_is_recognised_without_its_type(visit, kind):
    assert visit({"/": Reply(NEXT, type=kind)})[0].paths == ["/", "/next"]


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/caf\xc3\xa9", "/caf%C3%A9"),
        ("/caf\xe9", "/caf%E9"),
        ("/\xc3\xa0?q=\xc3\x85", "/%C3%A0?q=%C3%85"),
        ("/voil\xc3\xa0", "/voil%C3%A0"),
        ("a b#c", "/a%20b"),
    ],
)
def test_c12_the_raw_bytes_of_a_location_are_escaped(visit, location, path):
    assert visit({"/": redirect(location, 301)})[0].paths == ["/", path]


@pytest.mark.parametrize(("first", "second"), [("/Salt_&_P", "/Salt_%26_P"), ("/~a", "/%7Ea")])
def test_c13_a_location_is_not_requoted(visit, first, second):
    site, crawl = visit({first: redirect(second, 301)}, first)
    assert site.paths == [first, second]
    assert [found.status for found in crawl.pages()] == [200]


def test_c15_a_redirect_to_itself_may_set_a_cookie(visit):
    def gate(hit):
        return (
            page(title="in") if hit.headers["Cookie"] else redirect("/p", **{"Set-Cookie": "s=1"})
        )

    site, crawl = visit({"/p": gate}, "/p")
    assert (site.paths, [found.title for found in crawl.pages()]) == (["/p", "/p"], ["in"])


@pytest.mark.parametrize(
    "routes",
    [
        {"/p": redirect("/p")},
        {"/p": redirect("/q"), "/q": redirect("/p")},
        {"*": lambda hit: redirect(hit.path + "x")},
    ],
)
def test_c15_endless_redirects_end_as_a_failure(visit, routes):
    site, crawl = visit({"/": page("/p"), **routes})
    assert "redirect" in list(crawl.pages())[1].error.lower()
    assert len(site.paths) < 30


@pytest.mark.parametrize("scope", ["prefix", "host", "domain"])
@pytest.mark.parametrize("landing", ["http://www.example.com/", "http://new.example/"])
def test_c16_the_scope_follows_a_seed_that_redirects(visit_by_proxy, scope, landing):
    routes = {"http://example.com/": redirect(landing, 301), landing: page("/a")}
    site, _ = visit_by_proxy(routes, "http://example.com/", scope=scope)
    assert site.paths[-1] == landing + "a"


def test_c17_the_scope_is_checked_on_every_hop(visit_by_proxy):
    routes = {
        "http://example.com/": page("/out"),
        "http://example.com/out": redirect("http://other.example/"),
        "http://other.example/": page("/z"),
    }
    site, _ = visit_by_proxy(routes, "http://example.com/")
    assert not any("other.example" in hit.path for hit in site.hits)
    assert site.paths[-1] == "http://example.com/out"


def test_c19_a_meta_refresh_is_one_more_link(visit):
    refresh = '<noscript><meta http-equiv="refresh" content="0;url=/need-js"></noscript>'
    site, crawl = visit({"/": f'{refresh}<h1>Real</h1><a href="/next">x</a>'})
    assert sorted(site.paths) == ["/", "/need-js", "/next"]
    assert crawl.page(site.url).text == "Real\nx"


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_c20_a_bom_does_not_hide_the_rules(serve, out, codec):
    site = serve({"/robots.txt": text("User-agent: *\nDisallow: /\n".encode(codec)), "/": "in"})
    with pytest.raises(lagotto.LagottoError, match=r"robots\.txt"):
        lagotto.crawl(site.url, out, delay=0)
    assert site.paths == []


def allowed(visit, rules, *paths):
    site, _ = visit({"/robots.txt": text(rules), "/": page(*paths)}, user_agent="newbot/1.0")
    return site.paths[1:]


def test_c21_rules_see_the_query(visit):
    rules = "User-agent: *\nDisallow: /*sort=\n"
    assert allowed(visit, rules, "/list?sort=up", "/sort/") == ["/sort/"]


def test_c23_only_the_whole_token_matches(visit):
    rules = "User-agent: new\nDisallow: /\n\nUser-agent: *\nDisallow: /tmp\n"
    assert allowed(visit, rules, "/page", "/tmp") == ["/page"]


def test_c24_groups_merge_and_the_longest_rule_wins(visit):
    rules = (
        "User-agent: NewBot\nDisallow: /a\n\nUser-agent: other\nDisallow: /\n\n"
        "User-agent: newbot\nDisallow: /b\nAllow: /b/open\n"
    )
    assert allowed(visit, rules, "/a", "/b/x", "/b/open", "/c") == ["/b/open", "/c"]


@pytest.mark.parametrize("failure", [Reply("<h1>Busy</h1>", 503), Reply(status=429), Raw(b"")])
def test_c25_nothing_is_fetched_until_robots_txt_answers(visit, failure, monkeypatch):
    monkeypatch.setattr("lagotto.engine.robots.PAUSES", (0.05, 0.05))
    robots = in_turn(failure, text("User-agent: *\nDisallow: /b"))
    site, _ = visit({"/robots.txt": robots, "/": page("/a", "/b")})
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/robots.txt", "/", "/a"]


@pytest.mark.parametrize(("ours", "theirs"), [(0.3, 0.1), (0.1, 0.3)])
def test_c27_the_larger_delay_is_used(visit, ours, theirs):
    robots = text(f"User-agent: *\nCrawl-delay: {theirs}\n")
    site, _ = visit({"/robots.txt": robots, "/": page("/a")}, delay=ours)
    assert len(site.hits) == 3
    assert min(b.start - a.start for a, b in itertools.pairwise(site.hits)) >= 0.3


@pytest.mark.parametrize(
    ("status", "value"),
    [(429, lambda: "1"), (503, lambda: formatdate(time.time() + 2, usegmt=True))],
)
def test_c28_retry_after_pauses_the_whole_host(visit, status, value):
    answers = iter([lambda: Reply(status=status, headers={"Retry-After": value()}), page])
    site, crawl = visit({"/": page("/a", "/b"), "/a": lambda hit: next(answers)()})
    refused, following = site.hits[2:4]
    assert refused.path == "/a" and following.start - refused.start >= 1
    assert [found.status for found in crawl.pages()] == [200] * 3


@pytest.mark.parametrize("kind", ["application/x-gzip", "text/xml", "application/octet-stream"])
@pytest.mark.parametrize(("layers", "encoding"), [(1, None), (1, "gzip"), (2, "gzip"), (0, None)])
def test_c29_a_sitemap_is_unpacked_by_its_bytes(visit, kind, layers, encoding):
    body = urlset("/a", "/b").encode()
    for _ in range(layers):
        body = gzip.compress(body)
    sitemap = Reply(body, headers={"Content-Encoding": encoding}, type=kind)
    site, _ = visit({"/robots.txt": text("Sitemap: /s.xml.gz"), "/s.xml.gz": sitemap})
    assert sorted(site.paths) == ["/", "/a", "/b", "/s.xml.gz"]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_c30_white_space_does_not_spoil_a_sitemap(visit_by_proxy, bom):
    seed = "http://example.com/map.php"
    xml = bom + '\n\n<?xml version="1.0"?>' + urlset("\n  http://example.com/a\n")
    assert visit_by_proxy({seed: xml}, seed)[0].paths == [seed, "http://example.com/a"]


def test_c32_a_bad_entity_costs_no_url(visit):
    site, _ = visit({"/s.xml": urlset("/caf&eacute;", "/b?x=1&y=2", "/c")}, "/s.xml")
    assert site.paths == ["/s.xml", "/caf%C3%A9", "/b?x=1&y=2", "/c"]


@pytest.mark.parametrize("window", [15, -15])
def test_c34_deflate_may_be_wrapped_or_bare(visit, window):
    reply = Reply(zlib.compress(NEXT, wbits=window), headers={"Content-Encoding": "deflate"})
    assert visit({"/": reply})[0].paths == ["/", "/next"]


@pytest.mark.parametrize(
    ("name", "pack"),
    [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstandard.compress)],
)
def test_c35_what_follows_a_compressed_stream_is_ignored(visit, name, pack):
    site, crawl = visit(
        {"/": Reply(pack(NEXT) + b"<!-- cached -->", headers={"Content-Encoding": name})}
    )
    assert site.paths == ["/", "/next"]
    assert not crawl.page(site.url).truncated


CUT_REPLIES = [
    Raw(OK + b"Content-Length: 500\r\n\r\n" + NEXT),
    Raw(OK + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (len(NEXT), NEXT)),
]


@pytest.mark.parametrize("cut", CUT_REPLIES)
def test_c37_a_cut_body_is_tried_again_and_then_marked(visit, cut):
    site, crawl = visit({"/": page("/a", "/b"), "/a": cut, "/b": in_turn(cut, "whole")}, retries=1)
    assert sorted(p for p in site.paths if p[1:2] in ("a", "b")) == ["/a", "/a", "/b", "/b"]
    assert "/next" in site.paths
    first, second = (crawl.page(site.origin + path) for path in ("/a", "/b"))
    assert (first.truncated, first.text, second.truncated, second.text) == (
        True,
        "x",
        False,
        "whole",
    )


def test_c37_a_cut_gzip_stream_is_marked_although_http_saw_no_fault(visit):
    body = gzip.compress(NEXT + secrets.token_hex(200).encode())[:-40]
    site, crawl = visit({"/": Reply(body, headers={"Content-Encoding": "gzip"})}, retries=0)
    assert crawl.page(site.url).truncated and site.paths[-1] == "/next"


@pytest.mark.parametrize(
    ("kind", "options"),
    [("audio/mpeg", {}), ("text/html", {}), ("audio/mpeg", {"target_type": "mp3"})],
)
def test_c38_an_endless_body_is_given_up(visit, kind, options):
    def stream():
        yield OK.replace(b"text/html", kind.encode()) + b"\r\n"
        while True:
            yield b"a" * 1000
            time.sleep(0.1)

    routes = {"/": page("/radio", "/next"), "/radio": lambda hit: Raw(stream())}
    site, crawl = visit(routes, timeout=0.5, retries=0, **options)
    radio = crawl.why(site.origin + "/radio")
    assert radio.error and "/next" in site.paths


@pytest.mark.parametrize(
    "headers", [{"X-Big": "a" * 12_000}, {"X-Big": "a" * 90_000}, {f"X-{n}": n for n in range(300)}]
)
def test_c39_large_headers_are_accepted(visit, headers):
    assert visit({"/": Reply(NEXT, headers=headers)})[0].paths == ["/", "/next"]


@pytest.mark.parametrize("cookie", ["k=a/b=", 'k="a b"', "k={a:1,b}"])
def test_c40_a_cookie_from_an_address_goes_back_unchanged(visit, cookie):
    site, _ = visit({"/": Reply(NEXT, headers={"Set-Cookie": f"{cookie}; Path=/"})})
    assert (site.hits[-1].path, site.hits[-1].headers["Cookie"]) == ("/next", cookie)


@pytest.mark.parametrize(
    "link", ["/item;jsessionid={}.node2?id=5", "/item?PHPSESSID={}&id=5", "/item?id=5&sid={}"]
)
def test_c41_a_session_id_does_not_make_a_new_page(visit, link):
    site, _ = visit({"*": lambda hit: page(link.format(secrets.token_hex(16)))})
    assert site.paths == ["/", "/item?id=5"]


@pytest.mark.parametrize("link", ["www.other.example/info/", "more/", "a/b/c/", "1/"])
def test_c42_a_growing_path_is_cut(visit, link):
    site, crawl = visit({"*": lambda hit: page(link, text=hit.path)}, "/p/")
    assert len(site.paths) <= (32 if link == "1/" else 5)
    assert crawl.why(site.origin + site.paths[-1] + link).rule.startswith("trap, growing path")


def test_c43_an_endless_calendar_is_cut_and_the_real_pages_are_fetched(visit):
    def month(hit):
        year, number = map(int, hit.path.split("/")[2:])
        near = (divmod(year * 12 + number - 1 + step, 12) for step in (-1, 1))
        return page(*(f"/cal/{y}/{m + 1}" for y, m in near), title=f"Events in {year}-{number}")

    real = {f"/{n}": page(f"/{(n + 1) % 5}", "/cal/2024/5", text=f"Page {n}") for n in range(5)}
    site, crawl = visit({**real, "*": month}, "/0")
    assert set(real) < set(site.paths) and len(site.paths) < 120
    status = crawl.status()
    assert status.ended == "exhausted"
    assert [rule.partition(":")[0] for rule in status.refused] == ["trap, calendar"]


def test_c44_a_stopped_crawl_goes_on_with_the_rest_of_a_sitemap(visit, out):
    paths = [f"/{n}" for n in range(20)]
    site, crawl = visit({"/s.xml": urlset(*paths)}, "/s.xml", max_pages=5, per_host=3)
    assert crawl.status().pages == 5
    urls = [found.url for found in lagotto.resume(out, max_pages=100).pages()]
    assert sorted(urls) == sorted(site.origin + path for path in paths)


@pytest.mark.parametrize(
    "chunks", [b"2\r\nhi\r\n0\r\n\r\n", b"1\r\nh\r\n1;x=y\r\ni\r\n0\r\nA: b\r\n\r\n"]
)
def test_c45_stored_headers_agree_with_stored_bytes(visit, out, chunks):
    site, _ = visit({"/": Raw(OK + b"Transfer-Encoding: chunked\r\n\r\n" + chunks)})
    with next(out.rglob("*.warc.gz")).open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        record = next(r for r in records if r.rec_type == "response")
        assert (record.rec_headers["WARC-Target-URI"], record.raw_stream.read()) == (
            site.url,
            b"hi",
        )
    algorithm, _, digest = record.rec_headers["WARC-Payload-Digest"].partition(":")
    expected = hashlib.new(algorithm, b"hi").digest()
    assert digest.rstrip("=") in (base64.b32encode(expected).decode().rstrip("="), expected.hex())
    assert record.http_headers.get_header("Transfer-Encoding") is None
