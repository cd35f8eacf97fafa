import asyncio
import socket
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest

from lagotto.core.errors import UsageError
from lagotto.core.records import Document
from lagotto.engine.extensions import rendering
from lagotto.net import browser
from tests.net.folders import run
from tests.support.needs import need, program
from tests.support.server import Reply, page, redirect, text

APP = """fetch("/data" + location.pathname).then(reply => reply.text())
    .then(html => setTimeout(() => root.innerHTML = html, 400))"""
SHELL = "<div id=root></div><noscript>Enable scripts</noscript><script src=/app.js></script>"


@pytest.fixture(autouse=True)
def chromium():
    program("chromium")


def script(code):
    return Reply(code, type="text/javascript")


def scripted(code):
    return f"<body><script>{code}</script>"


def processes_with(marker):
    """The processes that have `marker` in their environment, as those we start inherit it."""
    need(Path("/proc/self").exists(), "/proc")
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [file.parent.name] * (marker.encode() in file.read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_app_is_read_with_the_crawls_manners(serve, out, monkeypatch):
    monkeypatch.setattr(browser, "PAGES_PER_BROWSER", 1)
    monkeypatch.setenv("LAGOTTO_TEST", str(out))
    routes = {"/": SHELL, "/two": SHELL, "/app.js": redirect("/v2.js"), "/v2.js": script(APP)}
    data = {"/data/": "Première <a href=/two>on</a>", "/data/two": "Second"}
    site = serve(routes | data)
    pages = run(site.url, out, render="auto", delay=0.1)
    assert [page.text for page in pages.values()] == ["Première on", "Second"]
    assert site.paths == ["/", "/app.js", "/v2.js", "/data/", "/two", "/data/two"]
    assert all(after.start - before.end >= 0.1 for before, after in pairwise(site.hits))
    assert {hit.headers["User-Agent"] for hit in site.hits} == {"lagotto/1.0.0"}
    wait_until(lambda: not processes_with(str(out)))


def test_a_page_reaches_nothing_that_the_crawl_may_not(serve, out, caplog):
    with socket.create_server(("127.0.0.2", 0)) as inside:
        there = f"127.0.0.2:{inside.getsockname()[1]}"
        html = f"""<link rel=preconnect href=http://{there}><link rel=prefetch href=//{there}/p>
        <body><script src=http://{there}/s.js></script><iframe src=http://{there}/f></iframe>
        <script>
        for (const url of ["http://{there}/", "/hop", "/forbidden", "/denied"]) fetch(url);
        fetch("/post", {{method: "POST"}}); navigator.sendBeacon("/beacon");
        new Image().src = "http://{there}/i"; new WebSocket("ws://{there}/"); open("//{there}/");
        new Worker(URL.createObjectURL(new Blob([`new WebSocket("ws://{there}/")`])));
        document.body.append("ran " + typeof RTCPeerConnection);
        setTimeout(() => location = "/moved", 300);
        </script>"""
        robots = text("User-agent: *\nDisallow: /forbidden")
        routes = {"/": html, "/hop": redirect(f"http://{there}/"), "/robots.txt": robots}
        site = serve(routes | {"/moved": "here"})
        pages = run(site.url, out, render="always", scope="web", deny="*/denied")
        inside.setblocking(False)
        with pytest.raises(BlockingIOError):
            inside.accept()
    assert pages[""].text == "ran undefined"
    assert site.paths == ["/", "/hop", "/moved"]
    assert f"without scripts from {there}" in caplog.text


def test_a_page_cannot_read_another_origin_unless_that_shares(serve, out):
    other = serve(
        {"*": "private", "/open": Reply("open", 200, {"Access-Control-Allow-Origin": "*"})}
    )
    code = f"""for (const url of ["{other.url}a", "/hop", "{other.url}open"])
        fetch(url).then(reply => reply.text()).then(text => document.body.append(text))"""
    site = serve({"/": scripted(code), "/hop": redirect(other.url + "b")})
    assert run(site.url, out, render="always")[""].text == "open"


def test_auto_leaves_full_pages_alone_and_always_does_not(serve, tmp_path):
    site = serve({"/": page(text="word " * 400) + scripted("document.title = 'Set'")})
    titles = [run(site.url, tmp_path / mode, render=mode)[""].title for mode in ("auto", "always")]
    assert titles == ["", "Set"]


def test_auto_gives_up_on_a_site_whose_scripts_add_nothing(serve, out, monkeypatch):
    monkeypatch.setattr(rendering, "TRIALS", 2)
    ping = scripted("fetch('/ping')")
    chain = {f"/{n}": page(f"/{n + 1}", text=f"number {n}") + ping for n in range(6)}
    site = serve(chain)
    run(site.url + "0", out, render="auto")
    assert site.paths.count("/ping") == 2


def test_a_tab_that_is_used_again_shows_each_page_its_own_content(serve, out):
    restless = "setInterval(() => fetch('/poll'), 20); setTimeout(() => location = '/1', 100)"
    paths = ["/1", "/2?a[]=^|'`{}", "/3%2F^|[]"]
    code = "document.title = location.pathname[1]; alert(1); onbeforeunload = () => 'Stay'"
    site = serve({"/": page(*paths) + scripted(restless), "*": scripted(code)})
    pages = run(site.url, out, render="always")
    assert sorted(page.title for page in pages.values()) == ["", "1", "2", "3"]
    assert site.paths.count("/poll") == 1


def test_a_page_cannot_make_requests_in_the_name_of_the_next(serve, out, monkeypatch):
    from playwright.async_api import Route

    async def slowly(route, **answer):
        await asyncio.sleep(0.5 if route.request.is_navigation_request() else 0)
        await fulfill(route, **answer)

    # The first page lives on until the second has arrived, which now takes many polls.
    fulfill = Route.fulfill
    monkeypatch.setattr(Route, "fulfill", slowly)
    polling = page("/next") + scripted("setInterval(() => fetch('/poll'), 20)")
    site = serve({"/": polling, "/next": scripted("document.title = 'Built'")})
    pages = run(site.url, out, render="always")
    assert sorted(page.title for page in pages.values()) == ["", "Built"]
    assert site.paths.count("/poll") == 1


def test_auto_takes_samples_and_comes_round():
    experience, empty = rendering.Experience({}), Document()
    for _ in range(rendering.TRIALS):
        experience.learn("a", empty, empty)
    assert sum(experience.worth_trying("a") for _ in range(3 * rendering.SAMPLE_EVERY)) == 3
    assert experience.worth_trying("b")
    experience.learn("a", empty, Document(text="new"))
    assert all(experience.worth_trying("a") for _ in range(3))


def test_a_frozen_page_is_kept_as_it_came_and_the_crawl_goes_on(serve, out):
    frozen = page("/next", title="Frozen") + scripted("while (true);")
    site = serve({"/": frozen, "/next": scripted("document.write('fine')")})
    pages = run(site.url, out, render="always", timeout=4)
    assert pages[""].title == "Frozen"
    assert "scripts could not be run" in pages[""].error
    assert pages["next"].text == "fine"


def test_a_local_folder_is_rendered_without_access_to_other_files(tmp_path, out):
    (tmp_path / "site").mkdir()
    (tmp_path / "outside.js").write_text("document.write('outside')")
    (tmp_path / "site/app.js").write_text("document.write('inside'.link(new URL('b', location)))")
    sources = ["app.js", "../outside.js", (tmp_path / "outside.js").as_uri()]
    (tmp_path / "site/index.html").write_text(
        "".join(f"<script src={s}></script>" for s in sources)
    )
    pages = run((tmp_path / "site").as_uri() + "/", out, render="auto")
    assert (list(pages), pages[""].text) == (["", "b"], "inside")


def test_no_browser_outlives_a_killed_crawl(serve, out, monkeypatch):
    site = serve({"/": scripted("fetch('/slow')"), "/slow": Reply(wait=60)})
    monkeypatch.setenv("LAGOTTO_TEST", str(out))
    code = f"import lagotto; lagotto.crawl({site.url!r}, {str(out)!r}, render='always', delay=0)"
    with subprocess.Popen([sys.executable, "-c", code]) as crawler:
        try:
            wait_until(lambda: "/slow" in site.paths)
            assert len(processes_with(str(out))) > 2
        finally:
            crawler.kill()
    wait_until(lambda: not processes_with(str(out)))


def test_a_missing_chromium_is_named(serve, out, monkeypatch):
    monkeypatch.setattr(browser, "_PROGRAMS", ("no-such-browser",))
    with pytest.raises(UsageError, match="apt install chromium"):
        run(serve({}).url, out, render="auto")
