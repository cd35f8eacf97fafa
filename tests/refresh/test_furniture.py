"""Soft 404s, duplicates and changes go by a page's content, whatever stands around it."""

import sqlite3
from contextlib import closing

import pytest

import lagotto
from lagotto.core.records import Document
from lagotto.policy.duds import dud
from tests.support.server import page, redirect

CROPS = ["beans", "leeks", "peas", "kale", "chard", "onions", "radish", "squash"]
MISSING = "<h1>Page not found</h1><p>Sorry, we could not find that page.</p>"


def guide(crop):
    steps = ("Sow", "Water", "Weed", "Feed", "Pick")
    care = "early in the day, when the soil is moist, and keep the birds away with a fine net."
    return f"<h1>Growing {crop}</h1>" + "".join(f"<p>{s} the {crop} {care}</p>" for s in steps)


def framed(content, news="Gate mended", entries=12):
    menu = "".join(f'<a href="/#s{n}">Growing guide for section {n}</a> ' for n in range(entries))
    return f"""<title>Allotments</title><nav>{menu}</nav><main>{content}</main>
        <aside><h2>Latest</h2><ul><li><a href="/">{news}</a></ul></aside><footer>Small print"""


@pytest.fixture
def crawled(serve, tmp_path):
    def run(routes, **options):
        site = serve({"/": page(*routes), **routes})
        return site, lagotto.crawl(site.url, tmp_path / "crawl", delay=0, **options)

    return run


def found(crawl, site):
    crawl.refresh(100)
    return {change.url.removeprefix(site.url): change for change in crawl.changes()}


def test_a_missing_page_is_seen_behind_a_long_menu(crawled):
    site, crawl = crawled({
        "/old": redirect("/error.aspx", 302),
        "/error.aspx": framed(MISSING, entries=60),
        "/vast": framed("<h1>Seite nicht gefunden</h1>", entries=400),
        "/short": framed("<h1>Gate</h1><p>It is shut.</p>") + "<dialog><p>No results found.",
        "/about": framed(guide("peas") * 4 + "<pre>Page not found</pre>"),
    })  # fmt: skip
    dead = {link.url.removeprefix(site.url) for link in crawl.broken_links()}
    assert dead == {"error.aspx", "vast"}


def test_an_ordinary_page_is_not_modelled_to_see_if_it_is_missing():
    document = Document("text/html", "Beans", "We found that the results exist.")
    assert dud(200, document, lambda: pytest.fail("the model was read")) == ""


def test_pages_that_differ_in_furniture_are_copies_and_those_with_other_pictures_are_not(crawled):
    beans = guide("beans") + "".join(f"<p>Row {n} gave {n} very fine kilos.</p>" for n in range(40))
    site, crawl = crawled({
        "/a": framed(beans),
        "/b": framed(beans, news="Pond dug"),
        "/c": framed(beans.replace("Sow", "Plant", 1)),
        "/d": framed(beans.replace("</p>", "<img src=/pods.jpg alt=Pods></p>", 1), news="Shed"),
    }, concurrency=1, strategy="bfs")  # fmt: skip
    copies = {page.url: page.duplicate_of for page in crawl.pages() if page.duplicate_of}
    assert copies == {site.url + "b": site.url + "a"}


def test_only_a_change_of_content_is_reported_and_shown(crawled):
    stock = "<p class=stock>In stock</p>"
    site, crawl = crawled({f"/{crop}": framed(guide(crop) + stock) for crop in CROPS})
    site.routes |= {f"/{c}": framed(guide(c) + stock, "Pond dug", entries=13) for c in CROPS}
    site.routes["/kale"] = site.routes["/kale"].replace("In stock", "Sold out")
    changes = found(crawl, site)
    assert list(changes) == ["kale"]
    edits = [line for line in changes["kale"].diff.split("\n") if line[0] in "+-"]
    assert edits == ["-In stock", "+Sold out"]


def test_a_notice_that_only_the_template_tells_from_content_is_no_change(crawled):
    def routes(day):
        notice = f"<p>The society meets on {day} in the hall, and all members are welcome to come."
        return {f"/{c}": f"<div class=a>{guide(c)}</div><div class=b>{notice}</div>" for c in CROPS}

    site, crawl = crawled(routes("Monday"))
    site.routes |= routes("Friday")
    site.routes["/peas"] = site.routes["/peas"].replace("Sow", "Plant")
    assert list(found(crawl, site)) == ["peas"]


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({"content_selector": "aside"}, ["leeks"]),
        ({"watch_selector": "aside"}, ["leeks"]),
        ({"drop_selector": "main p"}, []),
    ],
)
def test_selectors_say_what_counts(crawled, options, changed):
    site, crawl = crawled({f"/{crop}": framed(guide(crop)) for crop in CROPS[:2]}, **options)
    site.routes["/beans"] = framed(guide("beans").replace("Sow", "Plant"))
    site.routes["/leeks"] = framed(guide("leeks"), "Pond dug")
    assert list(found(crawl, site)) == changed


def test_a_missing_page_that_an_earlier_release_took_for_a_page_is_not_gone(crawled):
    site, crawl = crawled({"/lost": framed(MISSING)})
    with closing(sqlite3.connect(crawl.path / "crawl.sqlite")) as db, db:
        assert db.execute("UPDATE fetches SET dud = '' WHERE dud != ''").rowcount == 1
    assert found(crawl, site) == {}
    assert site.paths.count("/lost") == 2
