"""Outages on a clock that makes nobody wait, and a few on real servers."""

from dataclasses import replace

import pytest

import lagotto
from lagotto.core.records import Response
from lagotto.core.urls import host_of, path_of
from lagotto.engine import launch
from lagotto.engine.assembly import assemble
from lagotto.engine.plan import make_plan
from lagotto.net.recorded import Replay
from lagotto.refresh import runner
from tests.support.running import background, tree_site, wait_for
from tests.support.server import Reply, page, text

A, B = "http://a.test/", "http://b.test/"
FAULTS = {
    "503": {"status": 503},
    "429": {"status": 429},
    "500": {"status": 500},
    "522": {"status": 522},
    "retry-after": {"status": 503, "headers": [("Retry-After", "45")]},
    "reset": {"error": "the connection broke", "transient": True},
    "cut": {"status": 200, "error": "closed early", "transient": True, "truncated": "disconnect"},
    "no such name": {"error": "the host name was not found"},
}


class Web:
    """Each host is a chain of pages, so that one lost page loses all those behind it."""

    def __init__(self, out, fault, length=12, more=()):
        """`fault(url, seconds)` gives the fields of a failed response, or None."""
        self.out, self.fault, self.length, self.more = out, fault, length, more
        self.network, self.log = Replay(self.answer), []

    def answer(self, request):
        self.log.append((self.network.now(), request.url))
        if fields := self.fault(request.url, self.network.now()):
            return Response(request, **fields)
        if (path := path_of(request.url)) == "/robots.txt":
            return Response(request, 404)
        number = int(path[2:] or 0) + 1
        links = [f"/p{number}"] if number < self.length else self.more
        body = page(*links, title=request.url, text=request.url).encode()
        return Response(request, 200, headers=[("Content-Type", "text/html")], body=body)

    def build(self, store, settings, parts):
        return assemble(store, settings, replace(parts, network=self.network, clock=self.network))

    def crawl(self, seeds, **options):
        options["processes"] = 1
        launch.start(seeds, self.out, options, launch.Watcher(None), self.build)
        return lagotto.open(self.out).status()

    def resume(self, **options):
        plan = make_plan((), options, lagotto.open(self.out)._folder.settings())
        launch.run(self.out, plan, False, launch.Watcher(None), self.build)
        return lagotto.open(self.out).status()


def between(start, end, fault="reset", only=""):
    return lambda url, now: FAULTS[fault] if start <= now < end and only in url else None


@pytest.mark.parametrize("fault", FAULTS)
def test_an_outage_of_minutes_loses_nothing(out, fault, caplog):
    web = Web(out, between(4, 300, fault))
    status = web.crawl(A)
    assert (status.pages, status.errors, status.parked) == (12, 0, 0)
    assert "Waiting up to 10.0 min for a.test" in caplog.text
    assert len([at for at, _ in web.log if 4 <= at < 300]) < 20


def test_an_outage_that_spares_robots_txt_is_one_too(out):
    web = Web(out, lambda url, now: 4 <= now < 100 and "robots" not in url and FAULTS["503"])
    assert web.crawl(A).errors == 0


@pytest.mark.parametrize("start", [0, 0.5])
def test_a_lone_seed_that_is_busy_at_first_is_waited_for(out, start):
    assert Web(out, between(start, 100, "503")).crawl(A).pages == 12


@pytest.mark.parametrize("fault", ["429", "503"])
def test_a_strict_rate_limit_loses_nothing(out, fault):
    served = [-99]

    def limit(url, now):
        return FAULTS[fault] if now - served[-1] < 10 else served.append(now)

    status = Web(out, limit).crawl(A)
    assert (status.pages, status.errors) == (12, 0)


@pytest.mark.parametrize("fault", ["503", "no such name"])
@pytest.mark.parametrize("robots_expired", [False, True])
def test_an_outage_right_after_a_resume_is_waited_for(out, fault, robots_expired):
    web = Web(out, between(0, 0))
    web.crawl(A, max_pages=3)
    web.network._now += 90_000 if robots_expired else 0
    web.fault = between(0, web.network.now() + 200, fault)
    status = web.resume(max_pages=None)
    assert (status.pages, status.errors, status.parked) == (12, 0, 0)


def test_a_broken_page_on_a_healthy_host_costs_seconds(out, caplog):
    web = Web(out, between(0, 9e9, "500", only="/p11"))
    assert web.crawl(A).errors == 1
    assert web.network.now() < 30 and not caplog.text


def test_patience_ends_and_a_plain_resume_gets_the_rest(out):
    web = Web(out, between(4, 700, only="a.test"))
    status = web.crawl([A, B])
    assert 600 < web.network.now() < 700
    assert max(at for at, url in web.log if url.startswith(B)) < 15
    assert (status.pages, status.errors, status.parked) == (15, 0, 1)
    assert web.resume().pages == 24


def test_waiting_leaves_the_budget_to_other_hosts(out):
    web = Web(out, between(2, 9e9, only="a.test"))
    status = web.crawl([A, B], max_pages=10)
    assert (status.pages, status.errors) == (10, 0) and web.network.now() < 20


def test_max_time_ends_the_wait(out):
    web = Web(out, between(2, 9e9))
    assert web.crawl(A, max_time=40).ended == "max_time"
    assert web.network.now() < 41


@pytest.mark.parametrize("fault", ["reset", "503", "no such name", "retry-after"])
def test_hosts_that_never_answered_hold_up_nothing(out, fault):
    dead = [f"http://dead{n}.test/" for n in range(20)]
    web = Web(out, between(0, 9e9, fault, only="dead"), length=2, more=dead)
    assert web.crawl(A, scope="web").parked == 20
    assert web.network.now() < 30


@pytest.mark.parametrize("fault", ["reset", "no such name"])
def test_new_hosts_are_not_blamed_for_the_network(out, fault, caplog):
    web = Web(out, between(1.5, 200, fault), length=1, more=[B])
    web.fault = lambda url, now: len(web.log) > 2 and now < 200 and FAULTS[fault]
    status = web.crawl(A, scope="web")
    assert (status.pages, status.parked) == (2, 0)
    assert "for the network" in caplog.text


def test_a_host_that_asks_for_hours_is_parked_once_the_rest_is_done(out):
    away = {"status": 429, "headers": [("Retry-After", "7200")]}
    web = Web(out, lambda url, now: url == A + "p2" and away)
    status = web.crawl([A, B])
    assert (status.pages, status.parked) == (14, 1) and web.network.now() < 20
    web.resume()
    assert [host_of(url) for _, url in web.log].count("a.test") == 4


def test_stop_is_prompt_while_a_real_server_is_down(serve, out):
    site = serve(tree_site(9))
    crawl = lagotto.crawl(site.url, out, delay=0, max_pages=2)
    site.close()
    with background("resume", out, "--max-pages", "none") as process:
        assert list(wait_for(lambda: crawl.status().waiting)) == [host_of(site.url)]
        crawl.stop()
        assert "Waiting up to 10.0 min for 127.0.0.1" in process.communicate(timeout=60)[1]
    status = crawl.status()
    assert (status.ended, status.errors, status.parked, status.waiting) == ("stopped", 0, 0, {})


@pytest.mark.parametrize(
    "answer", [Reply(status=429, headers={"Retry-After": 3600}), text("down", 503)]
)
def test_refresh_skips_and_names_a_host(serve, out, answer, monkeypatch):
    monkeypatch.setattr(runner, "PATIENCE", 0.5)
    good, busy = serve({"/": "old", "/new": "new"}), serve(tree_site(20))
    crawl = lagotto.crawl([good.url, busy.url], out, delay=0)
    good.routes["/"], busy.routes = page("/new", text="other words"), {"*": answer}
    busy.hits.clear()
    done = crawl.refresh(30)
    assert (done.changed, done.new, done.failed) == (1, 1, 20)
    assert host_of(busy.url) in next(iter(done.faults))
    assert len(busy.hits) < 10
