import os
from datetime import timedelta

import pytest

import lagotto
from lagotto.store import compaction, warc
from tests.support.changing import ChangingSite, warc_records


@pytest.fixture
def edited(serve, out, monkeypatch):
    """A crawl in several WARC files, where /p0 has three versions and /p1 has two."""
    monkeypatch.setattr(warc, "FILE_SIZE", 30_000)
    site = ChangingSite(serve, 4)
    crawl = site.crawl(out)
    crawl.refresh("100%")
    for edition, paths in (("second", ["/p0", "/p1"]), ("third", ["/p0"])):
        for path in paths:
            site.edit(path, f"The {edition} edition. {os.urandom(40_000).hex()}")
        crawl.refresh()
    return site, crawl


def counts(site, crawl):
    return [len(crawl.versions(site.url(f"/p{number}"))) for number in range(3)]


def warc_size(out):
    return sum(file.stat().st_size for file in (out / "warc").iterdir())


def test_old_versions_go_and_their_space_is_freed(edited, out):
    site, crawl = edited
    texts, size = {page.url: page.text for page in crawl.pages()}, warc_size(out)
    planned = crawl.prune(keep=1, dry_run=True)
    assert (planned.versions, counts(site, crawl), warc_size(out)) == (3, [3, 2, 1], size)
    assert crawl.prune(keep=2).versions == 1
    assert crawl.prune(keep=1).bytes > 30_000
    assert counts(site, crawl) == [1, 1, 1]
    assert size - warc_size(out) == pytest.approx(planned.bytes, abs=2000)
    assert {page.url: page.text for page in crawl.pages()} == texts
    kinds = [kind for kind, path, _ in warc_records(out) if path == "/p0"]
    assert kinds == ["response", "request"]
    assert [change.diff for change in crawl.changes()] == ["", "", ""]
    assert crawl.refresh().unchanged == 5


def test_a_version_is_as_old_as_its_replacement(edited):
    site, crawl = edited
    assert crawl.prune(older_than="1h").versions == 0
    third = crawl.versions(site.url("/p0"))[-1]
    crawl.prune(older_than=third.fetched_at - timedelta(milliseconds=1))
    assert counts(site, crawl) == [2, 1, 1]


def test_a_prune_that_is_cut_short_can_be_repeated(edited, monkeypatch):
    site, crawl = edited
    move, calls = compaction._move, []

    def fail_on_second_file(*arguments):
        move(*arguments)
        calls.append(arguments)
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(compaction, "_move", fail_on_second_file)
    with pytest.raises(KeyboardInterrupt):
        crawl.prune(keep=1)
    assert all(version.text for version in crawl.versions(site.url("/p0")))
    crawl.prune(keep=1)
    assert counts(site, crawl) == [1, 1, 1]
    assert "third edition" in crawl.page(site.url("/p0")).text


def test_a_site_goes_whole(serve, out):
    kept, dropped = ChangingSite(serve, 3), ChangingSite(serve, 6)
    kept.crawl(out)
    crawl = lagotto.resume(out, dropped.url("/"), max_pages=10)
    dropped.edit("/p4", "Walrus")
    crawl.refresh("100%")
    assert crawl.search("walrus", mode="words")
    assert crawl.prune(site=dropped.url("/")).pages == 6
    assert {page.url for page in crawl.pages()} == set(map(kept.url, kept.pages))
    status = crawl.status()
    assert (status.pages, status.queued, status.duplicates) == (4, 0, 0)
    assert not crawl.search("walrus", mode="words")
    assert not list(crawl.changes())
    assert "/p4" not in [path for _, path, _ in warc_records(out)]
    dropped.asked()
    assert (crawl.refresh().fetched, dropped.asked()) == (4, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say what to drop"),
        ({"keep": 0}, "at least 1"),
        ({"site": "a.example"}, "Unknown site"),
    ],
)
def test_bad_options_name_the_cause(serve, out, options, cause):
    with pytest.raises(lagotto.UsageError, match=cause):
        ChangingSite(serve, 1).crawl(out).prune(**options)
