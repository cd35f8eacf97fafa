import pytest
from selectolax.lexbor import LexborHTMLParser

from lagotto.extract.fields import describe
from lagotto.extract.subjects import subjects_of

URL = "http://a.example/posts/leeks"
TEASER = (
    '<article><h3><a href="/kale">Kale</a></h3><time datetime="2019-01-01">1 Jan 2019</time>'
    '<a rel="author" href="/bo">Bo Other</a> <a rel="tag" href="/tags/kale">kale</a></article>'
)
AROUND = (
    '<div class="comments"><span class="author">Cy Reader</span><time>May 5, 2022</time></div>'
    '<div class="tagcloud"><a href="/tag/a">a</a> <a href="/tag/b">b</a></div>'
    '<ul class="categories"><li><a href="/category/c">c (12)</a></li></ul>'
    '<nav><a href="/topics/d">d</a></nav>'
)


def post(inside="", head="", after=""):
    return (
        f"<title>Sowing leeks | Plot</title>{head}<header><h1><a href='/'>Plot</a></h1></header>"
        f"<main><article><h1>Sowing leeks</h1>{inside}<p>{'Sow them thinly. ' * 20}</p>{after}"
        f"</article>{TEASER}{AROUND}</main><footer>Last updated: 6 June 2023</footer>"
    )


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def day(html, url=URL):
    published = describe(html, url).published
    return published and published.date().isoformat()


@pytest.mark.parametrize(
    "line",
    [
        "by Ann on 2021-03-14",
        "Sunday, March 14th, 2021",
        "14 Mar. 2021",
        "14. März 2021",
        "14 de marzo de 2021",
        "14.03.2021",
        "3/14/2021",
        "14/03/2021",
        "2021年3月14日",
        "<b>Mar</b> <b>14</b> <b>2021</b>",
        "Updated 2 May 2022</p><p>Published 14 March 2021",
        '<time itemprop="datePublished" datetime="Sun Mar 14 2021 00:00:00 GMT+0000 (UTC)"></time>',
    ],
)
def test_a_date_is_read_from_the_byline(line):
    assert day(post(f"<p>{line}</p>")) == "2021-03-14"


def test_a_time_stays_on_the_day_that_the_page_gives():
    head = '<meta property="article:published_time" content="2021-03-14T{}:00:00-05:00">'
    times = [describe(head.format(hour)).published.isoformat() for hour in ("09", "21")]
    assert times == ["2021-03-14T14:00:00+00:00", "2021-03-14T21:00:00-05:00"]


@pytest.mark.parametrize("path", ["2021/03/14/leeks/", "2021-03-14-leeks", "2021/mar/14/leeks"])
def test_a_date_is_read_from_the_url(path):
    assert day(post(), f"http://a.example/{path}") == "2021-03-14"


@pytest.mark.parametrize(
    "inside",
    [
        "",
        "<p>03/04/2021</p>",
        "<p>31 February 2021</p>",
        "<p>Deadline: 14 March 2021</p>",
        f"<p>The frost of 14 March 2021 killed them. {'It was cold. ' * 10}</p>",
        '<ul><li><time>2021-03-14</time> <a href="/beans">Beans</a></li></ul>',
        '<meta name="date" content="0001-01-01T00:00:00Z">',
    ],
)
def test_other_dates_on_the_page_are_not_its_own(inside):
    assert day(post(inside)) is None


@pytest.mark.parametrize(
    ("html", "author"),
    [
        (post(), None),
        (post("<p>By Ann Lee on 3 May</p>"), "Ann Lee"),
        (post('<div class="byline">By <b>Ann Lee</b><i>Head gardener</i></div>'), "Ann Lee"),
        (post("<p><a rel=author href=/a>Ann</a> and <a rel=author href=/b>Al</a></p>"), "Ann; Al"),
        (post(head='<meta name="author" content="Ann Lee">'), "Ann Lee"),
        (post(head='<meta property="article:author" content="https://b.example/ann">'), None),
        (
            post(
                head=json_ld(
                    '{"@graph": [{"@type": "Article", "author": {"@id": "#a"}},'
                    '{"@type": "Person", "@id": "#a", "name": "Ann O&#39;Lee"}]}'
                )
            ),
            "Ann O'Lee",
        ),
    ],
    ids=range(7),
)
def test_the_author_is_the_posts_own(html, author):
    assert describe(html, URL).author == author


@pytest.mark.parametrize(
    ("html", "tags"),
    [
        (post(), []),
        (post(head='<meta name="keywords" content="gardens, allotments">'), []),
        (post(head='<meta name="keywords" content="leeks, spring">'), ["leeks", "spring"]),
        (
            post(after='<p>Tags: <a href="/tags/x">#Soil</a>, <a href="/tags/y">seed</a>'),
            "Soil seed",
        ),
        (post(after=f'<p>{"More words. " * 9} See <a href="/tags/x">soil</a>.</p>'), []),
        (post(head='<meta property="article:tag" content="soil">' * 2), ["soil"]),
        (post(head=json_ld('{"@type": "Article", "keywords": "soil, seed"}')), "soil seed"),
    ],
    ids=range(7),
)
def test_tags_are_the_posts_own_and_not_the_sites(html, tags):
    expected = tags.split() if isinstance(tags, str) else tags
    assert subjects_of(LexborHTMLParser(html), URL).tags == expected == describe(html, URL).tags


@pytest.mark.parametrize(
    "trail",
    [
        '<nav aria-label="Breadcrumb"><ol><li><a href="/">Home</a></li><li>Veg</li></ol></nav>',
        '<p class="breadcrumbs">You are here: <a href="/">Home</a> » Veg</p>',
        json_ld(
            '{"@type": "BreadcrumbList", "itemListElement": '
            '[{"position": 2, "item": {"name": "Veg"}}, {"position": 1, "name": "Home"}]}'
        ),
    ],
)
def test_breadcrumbs_go_from_the_top_down(trail):
    assert subjects_of(LexborHTMLParser(post(trail)), URL).breadcrumbs == ["Home", "Veg"]


@pytest.mark.parametrize(
    "value", ["null", "7", "[[]]", '{"name": {}}', '{"@id": []}', "[{}, true]"]
)
def test_json_ld_of_the_wrong_shape_says_nothing(value):
    keys = [
        "@type",
        "author",
        "keywords",
        "datePublished",
        "dateModified",
        "publisher",
        "itemListElement",
    ]
    thing = ",".join(f'"{key}": {value}' for key in keys)
    head = json_ld(f'[{{{thing}}}, {{{thing}, "@type": "BreadcrumbList"}}]')
    about = describe(post(head=head), URL)
    assert (about.author, about.tags, about.published, about.breadcrumbs) == (None, [], None, [])
