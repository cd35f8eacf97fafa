import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.urls import normalise
from lagotto.extract.listings import parse_date
from lagotto.extract.readers import read
from tests.support.documents import URL, urls


def urlset(*locations):
    return f"<urlset>{''.join(f'<url><loc>{loc}</loc></url>' for loc in locations)}</urlset>"


def listing(xml, kind="application/xml"):
    return read(URL, [("Content-Type", kind)], xml.encode() if isinstance(xml, str) else xml)


@pytest.mark.parametrize("kind", ["text/xml", "text/html", "text/plain", "", "application/x-gzip"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_sitemap_is_known_by_its_content(kind, codec, pack):
    xml = '\n\n<?xml version="1.0"?><?xml-stylesheet href="s"?><!-- c -->' + urlset("\n /é \n")
    document = listing(pack(xml.encode(codec)), kind)
    assert (document.listing, urls(document)) == (True, ["/%C3%A9"])


def test_faults_in_the_xml_cost_no_url():
    xml = urlset("/caf&eacute;", "/b?x=1&y=2&copy=3", "<![CDATA[/c?d&amp;]]>", "/e?f&amp;g&#38;h")
    assert urls(listing(xml)) == ["/caf%C3%A9", "/b?x=1&y=2&copy=3", "/c?d&amp;", "/e?f&g&h"]


def test_neither_warnings_before_a_sitemap_nor_its_robots_tag_hide_it():
    xml = '<br />\n<b>Warning</b>: oops<br /><?xml version="1.0"?>' + urlset("/a")
    (link,) = read(URL, [("X-Robots-Tag", "noindex, nofollow")], xml.encode()).links
    assert (link.url, link.role) == ("http://example.com/a", "page")


def test_a_cut_sitemap_gives_only_whole_urls():
    document = listing(urlset("/a", "/long").rpartition("ng</loc>")[0])
    assert (urls(document), document.truncated) == (["/a"], True)


def test_entities_of_a_dtd_are_never_expanded():
    xml = '<!DOCTYPE urlset [<!ENTITY x SYSTEM "secret.txt"><!ENTITY y "&x;&x;">]>' + urlset("/&y;")
    assert urls(listing(xml)) == ["/&y;"]


def test_an_index_names_sitemaps():
    xml = "<sitemapindex><sitemap><loc>/s</loc><lastmod>1970-01-02</lastmod></sitemap>"
    (link,) = listing(xml + "<!-- <sitemap><loc>/old</loc></sitemap> --></sitemapindex>").links
    assert (link.role, link.kind, link.modified) == ("sitemap", "sitemap", 86400)


def test_a_feed_gives_posts_enclosures_and_its_next_page():
    document = listing(
        '<rss><channel><title>News</title><link>/</link><atom:link rel="next" href="/f2"/><item>'
        "<title>A &amp; B</title><description><![CDATA[<p>On <link>x</link>it</p>]]></description>"
        '<link>/a</link><enclosure url="/a.mp3"/></item></channel></rss>'
    )
    assert (document.title, urls(document)) == ("News", ["/a", "/f2", "/a.mp3"])
    assert [link.role for link in document.links] == ["page", "feed", "asset"]
    assert (document.links[0].anchor, document.links[0].context) == ("A & B", "On x it")


def test_atom_and_rdf_are_feeds_too():
    atom = (
        '<feed xml:base="/x/"><entry xml:base="y/"><link href="1"/></entry><entry><link href="2"/>'
    )
    assert urls(listing(atom + "</entry></feed>")) == ["/x/y/1", "/x/2"]
    assert urls(listing("<rdf:RDF><item><link>/1</link></item></rdf:RDF>")) == ["/1"]


def test_a_text_sitemap_may_have_comments_and_blank_lines():
    text = "# pages\r\n\r\nhttp://example.com/a\r\n  http://example.com/b \r\n# end"
    document = listing(text, "text/plain")
    assert (document.listing, urls(document)) == (True, ["/a", "/b"])


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1970-02", 31 * 86400),
        ("1970-01-01T02:00+01:00", 3600),
        ("1970-01-01T00:00:01.5Z", 1.5),
        ("Thu, 01 Jan 1970 00:00:00 EST", 5 * 3600),
        ("0000-00-00", None),
        ("yesterday", None),
        ("", None),
    ],
)
def test_dates(text, seconds):
    assert parse_date(text) == seconds


@given(st.lists(st.text("ab/?&=;<>'\"é%#x1", max_size=12), max_size=5))
def test_what_is_written_properly_is_read_back(paths):
    written = [f"http://example.com/{path}" for path in paths]
    links = listing(urlset(*map(escape, written))).links
    assert [link.url for link in links] == [normalise(url) for url in written]
