"""Routes, links that are only a click, and lists that load more, in a real Chromium."""

import pytest

import lagotto
from tests.net.folders import run
from tests.support.needs import program
from tests.support.server import text

PROSE = f"<p>{'Plenty of words. ' * 120}</p>"
ROUTER = """<nav><a href="#/ferns">Menu one</a> <a href="#!/moss">Menu two</a>
<a href="#/logout">Leave</a> <b onclick="location.hash = '#/algae'">Menu three</b></nav>
<main id=view></main><script>
const views = {
  "#/ferns": "<h2>Shade</h2><p>Fronds unroll. <a href='#/ferns/royal'>Royal</a></p>",
  "#/ferns/royal": "<p>Wet ground. <a href=/atlas>Atlas</a></p>",
  "#/algae": "<p>Green water.</p>",
};
(onhashchange = async () => view.innerHTML = !location.hash ? "Welcome" :
  views[location.hash] ?? await (await fetch(location.hash.replace(/#!?/, "/api"))).text())()
</script>"""
LIST = """<ul id=list><li>Item 0</ul>%s<script>
let number = 0;
const more = async () => {
  const reply = await fetch("/items?" + ++number);
  if (reply.ok) %s; else document.querySelector("button")?.remove();
};
%s</script>"""
APPEND = "list.insertAdjacentHTML('beforeend', await reply.text())"
BUTTON = LIST % (
    "<button onclick=\"this.classList.add('busy'); more()\">Load more</button>",
    APPEND,
    "",
)


@pytest.fixture(autouse=True)
def chromium():
    program("chromium")


def items(count):
    row = "<li style=height:900px><a href=/item{0}>Item {0}</a>"
    return {f"/items?{n}": row.format(n) for n in range(1, count + 1)}


def lines(page):
    return [line for line in page.text.splitlines() if line.startswith("Item")]


def test_routes_are_gathered_once_and_a_refresh_finds_no_change(serve, out):
    site = serve({"/": ROUTER, "/api/moss": "<p>Damp stones.</p>", "/atlas": "Maps"})
    pages = run(site.url, out, render="auto")
    for words in ("Menu one", "Welcome", "Fronds unroll", "Wet ground", "Damp st", "Green water"):
        assert pages[""].text.count(words) == 1
    assert site.paths == ["/", "/api/moss", "/atlas"]

    crawl = lagotto.open(out)
    crawl.refresh(10)
    assert site.paths.count("/api/moss") == 2
    assert not list(crawl.changes())


def test_links_that_are_only_a_click_are_found_and_actions_are_left(serve, out):
    html = f"""{PROSE}<div id=app>
    <button onclick="location.href = '/inline'">Inline</button>
    <span id=pushed>Pushed</span> <span id=heard>Heard</span> <span id=late>Late</span>
    <a href="javascript:void open('/opened')">Opened</a>
    <table><tr data-href=/written><td>Written</table> <ul id=rows><li>delegated</ul>
    <button onclick="location = '/forbidden'">Forbidden</button>
    <button onclick="history.back()">Back</button>
    <button onclick="fetch('/unknown'); fetch('/post', {{method: 'POST'}})">Unknown</button>
    <button onclick="location = '/a'">Delete</button> <p onclick="location = '/b'">Log out</p>
    <button class=addToCart onclick="location = '/c'">+</button>
    <form action=/d><button onclick="location = '/e'">Go</button></form>
    <i onclick="location = '/notes/7/delete'">x</i></div><script>
    pushed.onclick = () => {{ history.pushState(0, "", "/pushed"); app.innerHTML = "Other view" }};
    heard.addEventListener("click", () => location.assign("/heard"));
    late.onclick = () => setTimeout(() => location = "/late", 200);
    rows.addEventListener("click", event => location = "/" + event.target.textContent.slice(0, 9));
    </script>"""
    site = serve({"/": html, "/robots.txt": text("User-agent: *\nDisallow: /forbidden")})
    pages = run(site.url, out, render="auto")
    found = ["/delegated", "/heard", "/inline", "/late", "/opened", "/pushed", "/written"]
    assert sorted(site.paths) == ["/", *found]
    assert "Other view" not in pages[""].text


def test_lists_are_followed_to_their_end(serve, out, caplog):
    watch = "new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(end)"
    near_end = "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9 && more()"
    turn = "list.innerHTML = await reply.text()"
    lists = {
        "/button": BUTTON,
        "/observer": LIST % ("<div id=end></div>", APPEND, watch),
        "/scroll": LIST % ("", APPEND, f"let t; {near_end}".replace("more()", "later()"))
        + "<script>const later = () => { clearTimeout(t); t = setTimeout(more, 100) }</script>",
        "/ticker": LIST % ("", APPEND, "onscroll = () => list.innerHTML = Math.random()"),
        "/pages": LIST % ("<button onclick=more()>Next page</button>", turn, ""),
    }
    site = serve({"/": "".join(f"<a href={path}>list</a>" for path in lists)} | lists | items(3))
    pages = run(site.url, out, render="always")
    whole = {path: [f"Item {n}" for n in range(4)] for path in lists} | {"/ticker": ["Item 0"]}
    assert {path: lines(pages[path[1:]]) for path in lists} == whole
    assert "item3" in pages
    assert "Raise" not in caplog.text


def test_reaching_a_limit_is_said(serve, out, caplog):
    endless = """<a id=on href=#/1>On</a><p id=view><script>onhashchange = () =>
        { view.innerText = "Item " + location.hash; on.hash = location.hash + 1 }</script>"""
    site = serve({"/": BUTTON + "<a href=/routes>on</a>", "/routes": endless} | items(9))
    pages = run(site.url, out, render="always", render_more=2, render_routes=2)
    assert lines(pages[""]) == ["Item 0", "Item 1", "Item 2"]
    assert pages["routes"].text.count("Item") == 2
    assert "limit of 2 steps. Raise --render-more" in caplog.text
    assert "limit of 2. Raise --render-routes" in caplog.text


@pytest.mark.parametrize(("clicks", "expected"), [("signed-out", 1), ("always", 2)])
def test_nothing_is_clicked_while_signed_in_unless_asked(serve, out, monkeypatch, clicks, expected):
    monkeypatch.setenv("SECRET", "ann:letmein")
    site = serve({"/": BUTTON} | items(1))
    pages = run(site.url, out, render="always", auth="env:SECRET", render_clicks=clicks)
    assert len(lines(pages[""])) == expected
    assert ("/items?1" in site.paths) == (clicks == "always")


def test_a_page_that_hangs_under_a_click_keeps_what_it_showed(serve, out, caplog):
    html = """<b onclick="location = '/next'">On</b> <b onclick="while (true);">Hang</b>
        <script>document.write("Built")</script>"""
    site = serve({"/": html, "/next": "<script>document.write('fine')</script>"})
    pages = run(site.url, out, render="always", timeout=6)
    assert "Built" in pages[""].text
    assert pages["next"].text == "fine"
    assert "Raise --timeout" in caplog.text
