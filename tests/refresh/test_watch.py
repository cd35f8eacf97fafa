import json
import threading
import time

import pytest

import lagotto
from lagotto.engine.state import SystemClock
from lagotto.refresh.budget import Savings, parse_budget
from lagotto.store.writer import Writer
from tests.support.changing import ChangingSite
from tests.support.server import text

DAY = 86400


def watch(crawl, rounds, between=lambda number: None, **options):
    """Watch for so many rounds, and return what each did."""
    done, stop = [], threading.Event()

    def on_round(result):
        done.append(result)
        between(len(done))
        if len(done) == rounds:
            stop.set()

    crawl.watch(on_round=on_round, stop=stop, **options)
    return done


@pytest.mark.parametrize(
    ("elapsed", "saved"), [(DAY / 4, 510), (400 * DAY, 2000), (-400 * DAY, 10)], ids=str
)
def test_a_rate_accrues_up_to_one_period_whatever_the_clock_does(elapsed, saved):
    savings = Savings.accrued((10, "pages", 1e9), parse_budget("2000/day"), 2000, 1e9 + elapsed, 60)
    assert (savings.amount, savings.at) == pytest.approx((saved, 1e9 + elapsed), abs=0.01)


def test_a_restart_does_not_renew_the_budget(serve, out):
    crawl = ChangingSite(serve, 49).crawl(out)
    [first] = watch(crawl, 1, budget="20/day")
    [second] = watch(lagotto.open(out), 1)
    assert (first.fetched, second.fetched, second.round) == (5, 0, 2)


def test_a_clock_that_was_put_back_strands_no_page(serve, out, monkeypatch):
    site = ChangingSite(serve, 9)
    crawl = site.crawl(out)
    with monkeypatch.context() as patch:
        patch.setattr(SystemClock, "wall", lambda self: time.time() + 3000 * DAY)
        crawl.refresh(5)
    crawl.refresh(1)
    site.asked()
    time.sleep(0.01)
    crawl.refresh(10, min_interval="1ms")
    assert len(set(site.asked())) == 10


def test_changes_reach_the_webhook_once_even_after_it_failed(serve, out):
    site, answers = ChangingSite(serve, 3), [text("busy", 503), text("ok")]
    hook = serve({"/hook/s3cret": lambda hit: answers.pop(0)})
    crawl = site.crawl(out)
    site.edit("/p1", "Walrus")
    options = {"budget": "100/s", "webhook": hook.url + "hook/s3cret"}
    watch(crawl, 1, **options)
    watch(crawl, 2, **options)
    failed, delivered = (json.loads(hit.body) for hit in hook.hits)
    [change] = delivered["changes"]
    assert failed == delivered
    assert (change["url"], change["kind"]) == (site.url("/p1"), "changed")
    assert "+Walrus" in change["diff"]
    assert not any(b"s3cret" in file.read_bytes() for file in out.rglob("*") if file.is_file())


def test_watch_waits_while_another_process_writes(serve, out, caplog):
    crawl, writer = ChangingSite(serve, 3).crawl(out), Writer(out)
    threading.Timer(1.0, writer.close).start()
    [done] = watch(crawl, 1, budget="100/s")
    assert done.unchanged == 4
    assert "Waiting for it" in caplog.text


def test_a_bad_webhook_is_refused_without_showing_it(serve, out):
    with pytest.raises(lagotto.UsageError, match="--webhook") as error:
        ChangingSite(serve, 1).crawl(out).watch(webhook="hooks/s3cret")
    assert "s3cret" not in str(error.value)
