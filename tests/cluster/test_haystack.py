"""Four workers hunt about as well as one machine."""

import runpy

import pytest

import lagotto
from tests.cluster.rig import ONE_GROUP
from tests.support.needs import shared
from tests.support.webs import read_log, serve_web

pytestmark = [ONE_GROUP, pytest.mark.timeout(600)]
PAGES, LEADS = 6000, 10


def seeds():
    """The start page, and a few sections that have files.

    From the start page alone, the first file comes after thousands of pages, give or take as
    many, and that luck would decide the test. `benchmarks.cluster haystack` starts there.
    """
    web = runpy.run_path(str(shared("tools/testweb.py")))["Haystack"](1)
    sites = map(web.site, web.media_sites[:LEADS])
    return ["http://start.example/", *(f"http://{s.host}/{s.media_section}/" for s in sites)]


def pages_per_file(log, crawl):
    with serve_web("haystack", log) as proxy:
        crawl(proxy)
    kinds = [hit.content_type for hit in read_log(log) if not hit.url.endswith("/robots.txt")]
    assert len(kinds) == PAGES
    return PAGES / kinds.count("audio/mpeg") - 1


def test_four_workers_need_at_most_a_quarter_more_pages_for_a_file(rig, tmp_path):
    def alone(proxy):
        hunt = {"scope": "web", "target_type": "mp3", "max_pages": PAGES, "delay": 0}
        lagotto.crawl(seeds(), tmp_path / "alone", proxy=proxy, **hunt)

    def spread(proxy):
        hunt = ["--scope", "web", "--target-type", "mp3", "--max-pages", PAGES, "--delay", 0]
        with rig.driver(*seeds(), "--proxy", proxy, "--workers", 4, *hunt):
            rig.finish()

    one, four = pages_per_file(tmp_path / "1", alone), pages_per_file(tmp_path / "4", spread)
    assert four <= 1.25 * one < 10
