import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.extract.readers import read
from tests.support.documents import URL, html, urls


def test_text_has_a_line_for_each_block_and_nothing_unseen():
    document = html(
        "<title> A \n title</title><style>p{}</style><h1>Head</h1>loose<p>one <b>bo</b>ld\n  word"
        "<script>code()</script><br>two</p><ul><li>a<li>b</ul>after<table><tr><td>c<td>d<tr><td>e"
        "</table><pre>x\n  y</pre><svg><title>icon</title></svg><template>t</template><!-- no -->"
    )
    assert document.title == "A title"
    assert document.text == "Head\nloose\none bold word\ntwo\na\nb\nafter\nc d\ne\nx\ny"


def test_every_kind_of_link_has_its_role_and_words():
    document = html(
        '<link rel=stylesheet href=s.css><link rel=alternate type="application/rss+xml" href=f>'
        "<link rel=sitemap href=m><link rel=next href=n><link rel=preconnect href=//cdn.org>"
        '<a href=1><h3>Two</h3><p>blocks</p></a><a href=2><img alt="A wren" src=w.png></a>'
        '<a href=3 rel="ugc NoFollow">ad</a><area href=4 alt=North><iframe src=5></iframe>'
        '<q cite=6></q><script src=j></script><img data-src=7 srcset="8,a 1x,9 2x, 10, 11">'
    )
    found = {(u[3:], *link[1:4]) for u, link in zip(urls(document), document.links, strict=True)}
    assert found == {
        ("1", "Two blocks", "href", "page"),
        ("2", "A wren", "href", "page"),
        ("3", "ad", "href", "nofollow"),
        ("4", "North", "href", "page"),
        ("5", "", "src", "page"),
        ("6", "", "cite", "page"),
        ("f", "", "href", "feed"),
        ("m", "", "href", "sitemap"),
        ("n", "", "href", "page"),
        ("s.css", "", "href", "asset"),
        ("w.png", "A wren", "src", "asset"),
        *((name, "", "src", "asset") for name in ("j", "7")),
        *((name, "", "srcset", "asset") for name in ("8,a", "9", "10", "11")),
    }


def test_frames_and_their_fallback_are_followed():
    page = "<frameset><frame src=menu><noframes><a href=plain>x</a></noframes></frameset>"
    assert sorted(urls(html(page))) == ["/a/menu", "/a/plain"]


@pytest.mark.parametrize(
    "href",
    [
        "#top",
        "page.html#top",
        "",
        "mailto:a@b.org",
        " JavaScript:go()",
        "data:,a",
        "http://[",
        "//",
    ],
)
def test_what_cannot_be_fetched_is_no_link(href):
    assert html(f'<a href="{href}">x</a><a name=y>y</a>').links == []


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("<base href=/shop/>", "/shop/item"),
        ("<base target=_top><base href=../b/c><base href=/d/>", "/b/item"),
        ("<base href='//other.org'>", "http://other.org/item"),
        ("<base href='http://['>", "/a/item"),
        ("<base href='javascript:x'>", "/a/item"),
    ],
)
def test_the_first_usable_base_applies_to_the_whole_page(base, url):
    assert urls(html(f"<a href=item>x</a>{base}")) == [url]


@pytest.mark.parametrize(
    "content", ["0;url=/n", "5; URL = '/n'", "0.5,/n", " 1 ;  Url=/n ", "0;url=&quot;/n&quot;"]
)
def test_a_refresh_is_one_more_link(content):
    document = html(f'<meta http-equiv=REFRESH content="{content}"><h1>Real</h1>')
    assert (document.text, urls(document), document.links[0].kind) == ("Real", ["/n"], "refresh")


def test_a_plain_reload_is_no_link():
    assert html("<meta http-equiv=refresh content=30>", headers=[("Refresh", "30")]).links == []


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "nofollow"),
    [
        ("<meta name=ROBOTS content='NoIndex, nofollow'>", "", True, True),
        ("<meta name=lagotto content=none>", "", True, True),
        ("<meta name=googlebot content=none>", "", False, False),
        ("<meta name=robots content='max-image-preview: none'>", "", False, False),
        ("", "nofollow", False, True),
        ("", "googlebot: noindex, nofollow", False, False),
        ("", "otherbot: noindex, Lagotto: nofollow", False, True),
        ("", "unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex", True, False),
    ],
)
def test_robots_tags_for_us_are_obeyed(meta, header, noindex, nofollow):
    document = html(f"{meta}<a href=x>x</a><img src=y>", headers=[("X-Robots-Tag", header)])
    assert (document.noindex, document.nofollow) == (noindex, nofollow)
    assert [link.role for link in document.links] == ["nofollow" if nofollow else "page", "asset"]


def test_link_and_refresh_headers_give_links():
    value = '</a,b>; title="x, y"; rel="next", </real>; rel=canonical, </s>; rel=preload'
    document = html("", headers=[("Link", value), ("Refresh", "0; url=/caf\xe9")])
    assert urls(document) == ["/a,b", "/real", "/s", "/caf%E9"]
    assert document.canonical == "http://example.com/real"


def test_detail_gives_the_words_around_a_link_and_its_place():
    page = (
        "<main><ul class='menu wide'><li>Other<li>See <i><a href=x>the wren</a></i>, a bird.<li>No"
    )
    link = html(page, detail=True).links[0]
    assert (link.context, link.tag_path) == ("See the wren, a bird.", "main ul.menu li i")


@pytest.mark.parametrize(
    ("page", "needs_script"),
    [
        ("<div id=root></div><script src=app.js></script>", True),
        (f"<nav>{'menu ' * 90}</nav><div id=app>Loading</div><script>go()</script>", True),
        (f"<p>{'words ' * 90}<script src=ads.js></script>", False),
        ("<p>Short<script type=application/ld+json>{}</script>", False),
    ],
)
def test_a_page_that_scripts_fill_is_noticed(page, needs_script):
    assert html(page).needs_script is needs_script


def test_xhtml_may_close_any_tag_by_itself():
    page = b'<?xml version="1.0"?><html><head><script src="s"/></head><body><a href="x">y</a>'
    document = read(URL, [("Content-Type", "application/xhtml+xml")], page)
    assert (document.text, urls(document)) == ("y", ["/a/x", "/a/s"])


PIECES = [
    *(
        "<p>",
        "</p>",
        "<div>",
        "</div>",
        "<b>",
        "</b>",
        "<table>",
        "<td>",
        "<pre>",
        "</pre>",
        "<br>",
    ),
    *("<a href=x>", "<a href='?q#f'>", "</a>", "<img src=i alt>", "<svg>", "<title>", "</title>"),
    *("<noscript>", "<noframes>", "<script>", "</script>", "<select>", "<frameset>", "<template>"),
    *(
        "<base href>",
        "<meta name>",
        "<link rel href=l>",
        "<!--",
        "-->",
        "word",
        " ",
        "\n",
        "\0",
        "é",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_tag_soup_reads_the_same_skimmed_and_in_detail(soup):
    page = f"<p>{'Some words. ' * 600}</p>{soup}"
    full, skimmed, detailed = html(page), html(page, skim=True), html(page, detail=True)
    assert not full.problem and "\x1e" not in full.text
    assert (skimmed.links, skimmed.title) == (full.links, full.title)
    assert "".join(skimmed.text.split()) == "".join(full.text.split())
    assert {link[:4] for link in detailed.links} == {link[:4] for link in full.links}
