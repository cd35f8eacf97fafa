import asyncio

import pytest

import lagotto
from lagotto.core.keywords import Options
from lagotto.core.settings import OPTIONS
from tests.support.running import tree_site


def test_every_setting_is_a_typed_keyword():
    assert Options.__annotations__.keys() == {*OPTIONS, "config"}


def test_every_public_name_exists():
    assert all(getattr(lagotto, name) for name in lagotto.__all__)


def test_the_blocking_call_works_inside_an_event_loop(serve, out):
    async def notebook_cell():
        return lagotto.crawl(serve(tree_site(3)).url, out=out, delay=0)

    assert asyncio.run(notebook_cell()).count() == 3


def test_async_crawls_run_side_by_side(serve, tmp_path):
    site, seen = serve(tree_site(5)), []

    async def both():
        first = lagotto.crawl_async(site.url, tmp_path / "a", delay=0, progress=seen.append)
        second = lagotto.crawl_async(site.url, tmp_path / "b", delay=0, max_pages=2)
        return await asyncio.gather(first, second)

    assert [crawl.count() for crawl in asyncio.run(both())] == [5, 2]
    assert seen[-1].pages == 5


def test_cancelling_an_async_crawl_leaves_it_ready_to_resume(serve, out):
    site = serve(tree_site(500, wait=0.02))

    async def cancel_then_resume():
        task = asyncio.create_task(lagotto.crawl_async(site.url, out, delay=0))
        while len(site.paths) < 3:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert lagotto.open(out).status().state == "interrupted"
        return await lagotto.resume_async(out, max_pages=len(site.paths) + 2)

    assert asyncio.run(cancel_then_resume()).count() == len(site.paths) < 500


def test_resume_keeps_the_settings_and_takes_more_seeds(serve, out):
    first, second = serve(tree_site(3)), serve(tree_site(3), address="127.0.0.2")
    lagotto.crawl(first.url, out, delay=0, deny="*/n2")
    crawl = lagotto.resume(out, second.url)
    assert second.paths == ["/", "/n1"]
    assert (crawl.seeds, crawl.settings) == (
        [first.url, second.url],
        {"deny": ["*/n2"], "delay": 0},
    )


def test_a_judge_that_fails_on_one_page_does_not_end_the_crawl(serve, out):
    class Brittle(lagotto.Judge):
        def __init__(self, brief):
            pass

        def judge(self, url, document):
            return lagotto.Verdict(1 / (not url.endswith("/n1")), True)

    site = serve(tree_site(5))
    crawl = lagotto.crawl(site.url, out, delay=0, judge=Brittle, strategy="bfs")
    assert (crawl.count(), crawl.count(relevant=True)) == (5, 4)
    assert "ZeroDivisionError" in crawl.why(site.url + "n1").evidence


def test_why_tells_the_path_with_its_anchors(serve, out):
    site = serve(tree_site(15))
    crawl = lagotto.crawl(site.url, out, delay=0, max_pages=4)
    about = crawl.why(site.url + "n7")
    assert (about.state, [step.anchor for step in about.path]) == ("queued", ["", "n1", "n3", "n7"])
    assert crawl.why(site.url + "never").state == "unknown"


def test_status_hosts_and_history_agree(serve, out):
    site = serve(tree_site(7) | {"/n6": None})
    crawl = lagotto.crawl(site.url, out, delay=0, target_text="Page [12]")
    status, (host,), last = crawl.status(), crawl.hosts(), crawl.history()[-1]
    assert {(x.pages, x.finds, x.errors) for x in (status, host, last)} == {(7, 2, 1)}
    assert status.latest_errors[0].url == site.url + "n6"
