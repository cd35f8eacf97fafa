"""Three workers against one machine on a real web, in fair weather and through every fault."""

import os
import shutil
import signal
from collections import Counter, defaultdict
from itertools import pairwise
from urllib.parse import urlsplit

import pytest

import lagotto
from tests.cluster.rig import ONE_GROUP
from tests.support.running import wait_for
from tests.support.webs import DEPARTMENTS, read_log, serve_web

pytestmark = [ONE_GROUP, pytest.mark.timeout(600)]
LATENCY = DELAY = 0.001
RESOLUTION = 0.0002
"""Of the difference between two times in the log."""


def record_of(folder):
    """Every page with its outcome and its content, which is read from the WARC files."""
    with lagotto.open(folder) as crawl:
        return sorted((page.url, page.status, page.content) for page in crawl.pages())


@pytest.fixture(scope="module")
def one_machine(tmp_path_factory):
    out = tmp_path_factory.mktemp("alone") / "crawl"
    with serve_web("universities") as proxy:
        crawl = lagotto.crawl(DEPARTMENTS, out, proxy=proxy, delay=0, processes=1)
    assert sum(p.status == 200 and p.content_type == "text/html" for p in crawl.pages()) >= 3812
    return record_of(out)


class Web:
    def __init__(self, proxy, log):
        self.options = [*DEPARTMENTS, "--proxy", proxy, "--delay", DELAY, "--workers", 3]
        self.log = log

    def assert_polite(self):
        """The server logs a request as it arrives, and holds it open for the latency."""
        arrivals = defaultdict(list)
        for hit in read_log(self.log):
            arrivals[urlsplit(hit.url).netloc].append(hit.at)
        gap, host = min((b - a, host) for host, ats in arrivals.items() for a, b in pairwise(ats))
        assert gap >= LATENCY + DELAY - RESOLUTION, host


@pytest.fixture
def web(tmp_path):
    with serve_web("universities", tmp_path / "log", LATENCY) as proxy:
        yield Web(proxy, tmp_path / "log")


def go_on(rig, pages=300):
    """Wait until the crawl has collected some more pages."""
    goal = rig.status().pages + pages
    rig.until(lambda: rig.status().pages >= goal)


def busiest(rig):
    def crawling():
        return [w for w in rig.workers() if w.state == "crawling" and w.pages_per_second]

    return max(rig.until(crawling), key=lambda worker: worker.queued)


def test_three_workers_record_what_one_machine_does(s3_rig, web, one_machine):
    s3_rig.crawl(*web.options)
    assert record_of(s3_rig.out) == one_machine
    web.assert_polite()
    assert max(Counter(hit.url for hit in read_log(web.log)).values()) == 1
    assert sum(worker.pages > 0 for worker in s3_rig.workers()) > 1


def test_nothing_is_lost_when_workers_are_killed_wiped_and_frozen(rig, ray, web, one_machine):
    with rig.driver(*web.options):
        go_on(rig)
        killed = busiest(rig)
        (cache,) = ray.folder.glob(f"lagotto-{rig.crawl_id()}-{killed.name}-*")
        os.kill(killed.pid, signal.SIGKILL)
        shutil.rmtree(cache, ignore_errors=True)
        rig.until(lambda: any(w.name == killed.name and w.pid != killed.pid for w in rig.workers()))
        rig.until(lambda: killed.pid not in [worker.pid for worker in rig.workers()])

        frozen = busiest(rig)
        os.kill(frozen.pid, signal.SIGSTOP)
        try:
            rig.until(
                lambda: sum(w.partitions for w in rig.workers() if w.pid != frozen.pid) == 256
            )
            go_on(rig, 100)
        finally:
            os.kill(frozen.pid, signal.SIGCONT)
        rig.until(lambda: any(w.pid == frozen.pid and w.partitions for w in rig.workers()))
        rig.finish()
    assert record_of(rig.out) == one_machine
    web.assert_polite()


def test_nothing_is_lost_when_the_services_restart_and_the_driver_is_killed(
    s3_rig, postgres, s3, web, one_machine
):
    rig = s3_rig
    with rig.driver(*web.options) as driver:
        for service in (postgres, s3):
            go_on(rig)
            service.stop()
            service.start()
        go_on(rig)
        driver.kill()
    wait_for(lambda: {worker.state for worker in rig.workers()} == {"stopped"})
    assert rig.status().pages < len(one_machine)
    shutil.rmtree(rig.out)
    rig.resume()
    assert record_of(rig.out) == one_machine
    web.assert_polite()
