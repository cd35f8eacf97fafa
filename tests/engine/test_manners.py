import ssl
import threading
import time

import pytest
import trustme

import lagotto
from lagotto.engine import robots
from tests.support.running import gaps, most_at_once, paths_of, tree_site
from tests.support.server import Reply, page, redirect, text

SLACK = 0.005
"""The server's clock is read a moment apart from ours."""


@pytest.fixture
def quick_robots_retries(monkeypatch):
    monkeypatch.setattr(robots, "PAUSES", (0.1, 0.1))


def test_the_delay_holds_over_tls_for_robots_pages_and_hops(serve, out, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    robots = text("User-agent: *\nDisallow: /no")
    routes = {"/robots.txt": robots, "/": page("/a", "/no", "/c", "/d"), "/a": redirect("/b")}
    site = serve(routes | {"/b": "b", "/c": "c", "/d": "d"}, tls=context)
    lagotto.crawl(site.url, out, delay=0.15, max_pages=3, ca_file=tmp_path / "ca.pem")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/", "/a", "/b", "/c"]
    assert min(gaps(site.hits)) >= 0.15 - SLACK


def test_the_default_is_one_second(serve, out):
    site = serve({"/": "home"})
    lagotto.crawl(site.url, out)
    assert gaps(site.hits)[0] >= 1 - SLACK


def test_a_longer_crawl_delay_wins_also_after_resume(serve, out):
    site = serve(tree_site(4) | {"/robots.txt": text("User-agent: *\nCrawl-delay: 0.25")})
    lagotto.crawl(site.url, out, delay=0.01, max_pages=2)
    lagotto.resume(out, max_pages=4)
    assert len(site.hits) == 5
    assert min(gaps(site.hits)) >= 0.25 - SLACK


@pytest.mark.parametrize("per_host", [1, 3])
def test_requests_at_a_time_to_one_host(serve, out, per_host):
    site = serve(tree_site(30, wait=0.03))
    lagotto.crawl(site.url, out, delay=0, per_host=per_host)
    assert len(site.paths) == 30
    assert most_at_once(site.hits) == per_host


def test_hosts_on_one_address_share_its_cap(serve, out):
    sites = [serve(tree_site(6, wait=0.05)) for _ in range(4)]
    lagotto.crawl([site.url for site in sites], out, delay=0, per_ip=2)
    assert most_at_once([hit for site in sites for hit in site.hits]) == 2


@pytest.mark.parametrize("wish", [{}, {"target_text": "Page"}])
def test_a_hanging_host_holds_up_no_other(serve, out, wish):
    finished, routes = threading.Event(), tree_site(20)
    last = routes["/n19"]
    quick = serve(routes | {"/n19": lambda hit: finished.set() or last(hit)}, address="127.0.0.2")
    hang = {"/a": lambda hit: "in time" if finished.wait(30) else "too late"}
    slow = serve({"/": page("/a", "/b", text="Page"), "/b": "b"} | hang)
    crawl = lagotto.crawl([slow.url, quick.url], out, delay=0, **wish)
    assert crawl.page(slow.url + "a").text == "in time"


def test_retry_after_pauses_the_whole_host(serve, out):
    answers = iter([Reply(status=429, headers={"Retry-After": 1}), "a"])
    site = serve({"/": page("/a", "/b"), "/a": lambda hit: next(answers), "/b": "b"})
    crawl = lagotto.crawl(site.url, out, delay=0)
    assert gaps(site.hits)[2] >= 1 - SLACK
    assert [p.status for p in crawl.pages()] == [200, 200, 200]


def test_a_failing_page_is_retried_with_growing_pauses_then_recorded(serve, out):
    site = serve({"/": page("/bad"), "/bad": text("oops", 503)})
    crawl = lagotto.crawl(site.url, out, delay=0)
    assert site.paths == ["/", "/bad", "/bad", "/", "/bad"]
    first, second = gaps([hit for hit in site.hits if hit.path == "/bad"])
    assert first >= 0.5 - SLACK and second >= 1 - SLACK
    assert crawl.page(site.url + "bad").error == "HTTP 503 Service Unavailable"


def test_a_server_that_slows_down_is_given_rest(serve, out):
    site = serve({"/": page("/slow", "/next"), "/slow": Reply("slow", wait=1.5), "/next": "next"})
    lagotto.crawl(site.url, out, delay=0)
    assert gaps(site.hits)[-1] > 0.3


def test_robots_tags_are_obeyed(serve, out):
    site = serve({
        "/": page("/meta", "/header", "/hidden"),
        "/meta": '<meta name="robots" content="nofollow"><a href="/x">x</a>',
        "/header": Reply(page("/y"), headers={"X-Robots-Tag": "lagotto: nofollow"}),
        "/hidden": '<meta name="robots" content="noindex"><a href="/z">z</a>',
    })  # fmt: skip
    crawl = lagotto.crawl(site.url, out, delay=0)
    assert site.paths == ["/", "/meta", "/header", "/hidden", "/z"]
    assert crawl.page(site.url + "hidden").noindex
    assert crawl.why(site.url + "x").rule.startswith("nofollow")


def test_the_user_agent_names_us_and_the_contact(serve, out):
    site = serve({"/": "home"})
    lagotto.crawl(site.url, out, delay=0, contact="crawls@example.org")
    agents = {hit.headers["User-Agent"] for hit in site.hits}
    assert agents == {f"lagotto/{lagotto.__version__} (+crawls@example.org)"}


def test_an_origin_without_robots_is_parked_until_a_resume(serve, out, quick_robots_retries):
    good = serve({"/": "good"})
    busy = serve(tree_site(3) | {"/robots.txt": text("busy", 503)}, address="127.0.0.2")
    crawl = lagotto.crawl([busy.url, good.url], out, delay=0)
    assert [hit.path for hit in busy.hits] == ["/robots.txt"] * 3
    assert (crawl.status().parked, crawl.why(busy.url).state) == (1, "parked")
    del busy.routes["/robots.txt"]
    status = lagotto.resume(out).status()
    assert (status.pages, status.parked, status.queued) == (4, 0, 0)


def test_retry_replaces_a_failure_with_the_page(serve, out):
    site = serve({"/": page("/a"), "/a": text("oops", 500)})
    lagotto.crawl(site.url, out, delay=0, retries=0)
    site.routes["/a"] = "mended"
    crawl = lagotto.resume(out, retry=True)
    assert [(p.status, p.text) for p in crawl.pages()][1:] == [(200, "mended")]
    assert (crawl.status().pages, crawl.status().errors) == (2, 0)


def test_a_host_that_dies_is_parked_and_the_crawl_ends(serve, out, quick_robots_retries):
    def hang_up(hit):
        raise ConnectionError

    def last_words(hit):
        site.routes["/robots.txt"] = hang_up
        return page(*(f"/p{n}" for n in range(100)))

    site = serve({"/": last_words, "*": hang_up})
    status = lagotto.crawl(site.url, out, delay=0, retries=0).status()
    assert status.errors < 10
    assert status.parked == 100 - status.errors


def test_robots_txt_is_followed_to_another_host(serve, out):
    other = serve({"/rules": text("User-agent: *\nDisallow: /b")})
    site = serve({"/robots.txt": redirect(other.url + "rules"), "/": page("/a", "/b"), "/a": "a"})
    assert paths_of(lagotto.crawl(site.url, out, delay=0)) == ["/", "/a"]


def test_robots_txt_is_asked_for_again_after_a_day(serve, out, monkeypatch):
    site = serve(tree_site(3))
    lagotto.crawl(site.url, out, delay=0, max_pages=1)
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /n2")
    tomorrow = time.time() + robots.LIFETIME + 1
    monkeypatch.setattr("lagotto.engine.state.SystemClock.wall", lambda self: tomorrow)
    assert paths_of(lagotto.resume(out, max_pages=None)) == ["/", "/n1"]
