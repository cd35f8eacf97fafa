"""Four workers learn to hunt. How nearly they match one machine is a matter for the benchmark."""

from tests.cluster.rig import ONE_GROUP
from tests.support.webs import haystack_leads, read_log, serve_web

pytestmark = ONE_GROUP
PAGES = 2500


def test_four_workers_need_at_most_twelve_pages_for_a_file(rig, tmp_path):
    hunt = ["--scope", "web", "--target-type", "mp3", "--max-pages", PAGES, "--delay", 0]
    seeds = ["http://start.example/", *haystack_leads(1, 10)]
    with (
        serve_web("haystack", log := tmp_path / "log") as proxy,
        rig.driver(*seeds, "--proxy", proxy, "--workers", 4, *hunt),
    ):
        rig.finish()
    kinds = [hit.content_type for hit in read_log(log) if not hit.url.endswith("/robots.txt")]
    assert len(kinds) == PAGES
    files = kinds.count("audio/mpeg")
    assert PAGES - files <= 12 * files
