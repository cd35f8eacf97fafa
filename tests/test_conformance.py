"""The public conformance files. docs/reading.md lists where we differ from them on purpose."""

import json
import re
from datetime import UTC, datetime

import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader

from lagotto.core.urls import host_of, normalise
from lagotto.extract.charsets import encoding_named
from lagotto.extract.links import Resolver
from lagotto.extract.readers import read
from lagotto.policy.robots import Robots
from tests.support.needs import shared

SITE = "http://example.com"
SCHEMES = ("http:", "https:", "ftp:", "file:")


def cases(name):
    entries = json.loads(shared(f"conformance/wpt-url/{name}").read_bytes())
    return [entry for entry in entries if isinstance(entry, dict)]


def crawlable(case):
    """The standard's answer, less the fragment and the credentials."""
    if case.get("failure"):
        return None
    href = case["href"].partition("#")[0]
    return re.sub("//[^/]*@", "//", href, count=1) if case["username"] or case["password"] else href


def test_urls_are_parsed_as_the_url_standard_says():
    tests = cases("urltestdata.json")
    wrong = [c["input"] for c in tests if normalise(c["input"], c["base"]) != crawlable(c)]
    assert (len(tests), wrong) == (891, [])


def test_links_are_resolved_as_the_url_standard_says():
    tests = [c for c in cases("urltestdata.json") if (c["base"] or "").startswith(SCHEMES)]
    assert len(tests) > 250
    for case in tests * 2:  # The second round is answered from the cache.
        expected = crawlable(case) if case.get("protocol") in SCHEMES else ""
        assert Resolver(normalise(case["base"])).resolve(case["input"]) == expected, case


def test_host_names_become_ascii():
    tests = cases("toascii.json")
    found = {c["input"]: normalise(f"https://{c['input']}/x") for c in tests}
    wrong = [c for c in tests if (host_of(found[c["input"]] or "") or None) != c["output"]]
    assert (len(tests), wrong) == (87, [])


def test_queries_are_sent_in_the_encoding_of_the_page():
    tests = cases("percent-encoding.json")
    wrong = {
        (case["input"], encoding)
        for case in tests
        for encoding, query in case["output"].items()
        if Resolver(SITE + "/", encoding).resolve("?" + case["input"]) != f"{SITE}/?{query}"
    }
    # Python's encoders accept these two characters, which browsers refuse to encode.
    assert (len(tests), wrong) == (7, {("\x0eA", "iso-2022-jp"), ("\ue5e5", "gb18030")})


@pytest.mark.parametrize(("name", "count"), [("tests1", 59), ("tests2", 22), ("test-yahoo-jp", 1)])
def test_encodings_are_found_as_the_html_standard_says(name, count):
    data = shared(f"conformance/html5lib-encoding/{name}.dat").read_bytes()
    tests = re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", data, re.S)
    wrong = [
        (page[:200], label)
        for page, label in tests
        if read(SITE, [("Content-Type", "text/html")], page).encoding
        != encoding_named(label.decode())
    ]
    assert (len(tests), wrong) == (count, [])


NEWSWEEK = ("lagotto", "/profile /a/output/print /login.aspx", "/ /a/output", 0, 1)
# For each file: an agent, forbidden paths, allowed paths, the delay and the number of sitemaps.
ROBOTS = {
    "astore.amazon.com-robots": [("lagotto", "", "/ /a", 5, 0)],
    "crawl-delay-group-merging": [
        ("mybot", "/private/", "/", 10, 0),
        ("yourbot", "/private/ /login/", "/", 0, 0),
        ("lagotto", "", "/private/ /login/", 30, 0),
    ],
    "directive-typos-robots": [
        ("bot1", "/desallow/ /dissalow/", "/useragent/", 0, 0),
        ("bot2", "/useragent/", "/useg-agent/", 0, 0),
        ("bot3", "/useg-agent/", "/useragent-no-colon/", 0, 0),
        ("bot4", "/useragent-no-colon/", "/", 0, 0),
    ],
    "dos-line-endings": [("lagotto", "", "/", 1, 0)],
    "extended-standard-robots": [("bot1", "", "/", 0, 0), ("bot3", "", "/", 0, 0)],
    "extension-robots": [
        ("mybot", "/private/", "/secret/ /admin/", 0, 1),
        ("lagotto", "", "/private/", 0, 1),
    ],
    "extensions-group-merging": [
        ("mybot", "/private/ /login/", "/", 0, 0),
        ("lagotto", "/ /a", "/llms.txt", 0, 0),
    ],
    "format-errors-robots": [
        ("bot1", "/whitespace-before-colon/ /no-colon/", "/no-colon-useragent/", 0, 1),
        ("bot2", "/no-colon-useragent/", "/", 0, 1),
        ("bot3", "/", "/whitespace-before-colon/", 0, 1),
    ],
    "malformed-path": [("lagotto", "/wiki/Wikipedia_talk%3Mediation_Committee/", "/wiki/", 0, 0)],
    "merge-rules": [
        ("wget", "/tmp/bar", "/foo/bar /ckh/bar", 0, 0),
        ("curl", "/", "/robots.txt", 0, 0),
        ("lagotto", "/foo/bar /tmp/bar", "/", 0, 0),
    ],
    "precedence-of-rules": [
        ("testy", "/foo /foo/baz", "/foo/bar /", 0, 0),
        ("wget", "/ /a", "/foo /index.html", 0, 0),
    ],
    "relative-sitemap-robots": [("lagotto", "/cache/ /files/a", "/", 0, 1)],
    "rfc9309-example-longest-match-robots": [
        ("foobot", "/example/page/disallowed.gif", "/example/page/", 0, 0)
    ],
    "rfc9309-example-rule-group-merging": [
        ("examplebot", "/foo /bar /baz", "/", 0, 0),
        ("lagotto", "/foo /bar", "/baz", 0, 0),
    ],
    "rfc9309-example-simple-robots": [
        ("foobot", "/ /a", "/example/page.html /example/allowed.gif", 0, 0),
        ("bazbot", "/example/page.html", "/example/ /a.gif", 0, 0),
        ("quxbot", "", "/example/ /a.gif", 0, 0),
        ("lagotto", "/a.gif /example/", "/a.gifs /publications/", 0, 0),
    ],
    "robots-with-utf16be-bom": [NEWSWEEK],
    "robots-with-utf16le-bom": [NEWSWEEK],
    "robots-with-utf8-bom": [NEWSWEEK],
    "sitemap-robots": [("lagotto", "", "/", 0, 2)],
    "sitemap-robots-dedup": [("lagotto", "", "/", 0, 1)],
    "twitter.com-robots": [("msnbot", "/a?b /a/with_friends", "/a", 10, 0)],
    "wildcards": [
        ("lagotto", "/a/gcrnsts /wishlist/a", "/wishlist/universal/a /gp/aw/cr/", 0, 8),
        ("googlebot", "/rss/people/a/reviews", "/rss/people/a", 0, 8),
    ],
    "www.flot.com-robots": [("lagotto", "/bitrix/ /img/a", "/", 0, 1)],
}


def test_every_robots_file_gives_its_rules():
    files = sorted(shared("conformance/crawler-commons/robots").iterdir())
    assert len(files) == len(ROBOTS) == 23
    for file in files:
        for agent, forbidden, allowed, delay, sitemaps in ROBOTS[file.stem]:
            robots = Robots(file.read_bytes(), agent)
            refused = [p for p in f"{forbidden} {allowed}".split() if robots.refusal(SITE + p)]
            found = (refused, robots.delay, len(robots.sitemaps))
            assert found == (forbidden.split(), delay, sitemaps), (file.name, agent)


# For each file: how many pages or sitemaps it names, and how the first one's URL ends.
LISTINGS = {
    "rss/feed.rss": (4, "/blog/post/1"),
    "rss/xmlRss_pubDate.xml": (7, "/article_1"),
    "sitemaps/atom.xml": (2, "/atom03"),
    "sitemaps/extension/pagemaps-sitemap.xml": (2, "/foo"),
    "sitemaps/extension/shinpaideshou-news-sitemap.xml": (3, "-research-fellow/"),
    "sitemaps/extension/sitemap-images.xml": (1, "/some_image_landing_page.html"),
    "sitemaps/extension/sitemap-links.xml": (3, "/english/"),
    "sitemaps/extension/sitemap-mobile.xml": (3, "/mobile-friendly-1/"),
    "sitemaps/extension/sitemap-news.xml": (2, "/business/article55.html"),
    "sitemaps/extension/sitemap-videos-tvshow.xml": (1, "/my-tv-show/23/13/"),
    "sitemaps/extension/sitemap-videos.xml": (3, "/some_video_landing_page.html"),
    "sitemaps/sitemap-with-bom.txt": (2, "/page1.html"),
    "sitemaps/sitemap.badns.xml": (2, "/1"),
    "sitemaps/sitemap.index.xml": (15, "?portalCode=10260&lang=en"),
    "sitemaps/sitemap.ns.xml": (2, "/1"),
    "sitemaps/sitemap.txt": (2, "/page1.html"),
    "sitemaps/sitemap.txt.gz": (5, ".com/"),
    "sitemaps/xmlSitemap.gz": (5, ".com/"),
}


def listing(name):
    return read(SITE + "/list", [], shared(f"conformance/crawler-commons/{name}").read_bytes())


@pytest.mark.parametrize("name", LISTINGS)
def test_every_sitemap_and_feed_gives_its_urls(name):
    document = listing(name)
    role = "sitemap" if "index" in name else "page"
    urls = list(dict.fromkeys(link.url for link in document.links if link.role == role))
    count, ending = LISTINGS[name]
    assert (document.listing, document.problem, len(urls)) == (True, "", count)
    assert urls[0].endswith(ending)


def test_dates_in_sitemaps_and_feeds_are_read():
    def utc(*parts):
        return datetime(*parts, tzinfo=UTC).timestamp()

    dates = [link.modified for link in listing("sitemaps/xmlSitemap.gz").links]
    assert dates[:4] == [utc(2005, 1, 1), None, utc(2004, 12, 23), utc(2004, 12, 23, 18, 0, 15)]
    assert listing("rss/feed.rss").links[0].modified == utc(2009, 9, 6, 16, 20)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("example.warc", "Example Domain"),
        ("example.warc.gz", "Example Domain"),
        ("example-iana.org-chunked.warc", "Internet Assigned Numbers Authority"),
    ],
)
def test_responses_recorded_by_other_tools_are_read(name, title):
    with shared(f"conformance/warc/{name}").open("rb") as file:
        record = next(r for r in ArchiveIterator(file) if r.rec_type == "response")
        headers = record.http_headers
        chunked = headers.get_header("Transfer-Encoding") == "chunked"
        body = (ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream).read()
    document = read(record.rec_headers["WARC-Target-URI"], headers.headers, body)
    assert (document.title, document.problem) == (title, "")
    assert any("iana.org/domains" in link.url for link in document.links)
