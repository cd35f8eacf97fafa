"""Damage to any file of a folder costs what was in it, and gives no traceback."""

import csv
import io
import json
import random
import shutil
import sqlite3
import zipfile
from contextlib import closing, suppress

import pytest
from warcio.archiveiterator import ArchiveIterator

import lagotto
from lagotto.store import losses
from lagotto.store.meta import Key, Meta
from tests.support.running import warc_records
from tests.support.server import Reply, page

PATHS = [f"/p{n}" for n in range(8)]
TREE = '[[category]]\npath = "Birds"\nkeywords = ["heron"]'


@pytest.fixture
def site(serve, out):
    """A crawled site that answers 304 to any conditional request, until its `edition` changes."""

    def answer(hit):
        tag = f'"{site.edition}"'
        if hit.headers["If-None-Match"] == tag:
            return Reply(status=304)
        words = random.Random(hit.path + site.edition).randbytes(300).hex(" ", 3)
        return Reply(page(title=hit.path, text=f"heron {words}"), headers={"ETag": tag})

    site = serve({"/": page(*PATHS), "*": answer})
    site.edition = "first"
    lagotto.crawl(site.url, out, delay=0).close()
    return site


def sql(out, statement, *values):
    with closing(sqlite3.connect(out / "crawl.sqlite")) as db, db:
        return db.execute(statement, values).fetchall()


def spoil(out, path, skip=200, size=40):
    [(warc, offset)] = sql(out, 'SELECT warc, "offset" FROM pages WHERE title = ?', path)
    with (out / "warc" / f"{warc:05}.warc.gz").open("r+b") as file:
        file.seek(offset + skip)
        spoilt = bytes(byte ^ 1 for byte in file.read(size))
        file.seek(offset + skip)
        file.write(spoilt)


def herons(out):
    with lagotto.open(out) as crawl:
        return sorted(page.title for page in crawl.pages() if "heron" in page.text)


def exported(crawl, format):
    crawl.export(file := io.BytesIO(), format)
    return file.getvalue()


def without(lost):
    return [path for path in PATHS if path != lost]


@pytest.mark.parametrize(("skip", "size"), [(0, 2), (30, 64), (600, 1)])
def test_a_damaged_record_costs_one_page_in_every_export(site, out, tmp_path, caplog, skip, size):
    spoil(out, "/p3", skip, size)
    crawl = lagotto.open(out)
    rows = [json.loads(line) for line in exported(crawl, "jsonl").splitlines()]
    assert sorted(row["title"] for row in rows if "heron" in row["text"]) == without("/p3")
    assert [row["title"] for row in rows if row["error"]] == ["/p3"]
    [warning] = caplog.messages
    assert site.url + "p3" in warning and "lagotto refresh" in warning
    table = csv.DictReader(io.StringIO(exported(crawl, "csv").decode("utf-8-sig")))
    assert sum("heron" in row["text"] for row in table) == 7
    assert exported(crawl, "markdown").count(b"heron") == 7
    assert crawl.export(tmp_path / "files", "files") == 8
    assert sum(b"heron" in file.read_bytes() for file in tmp_path.glob("files/*/*")) == 7
    with zipfile.ZipFile(io.BytesIO(exported(crawl, "wacz"))) as package:
        records = ArchiveIterator(package.open("archive/data.warc.gz"))
        assert sum(b"heron" in record.content_stream().read() for record in records) == 7
    with pytest.raises(lagotto.FolderError, match="damaged"):
        assert crawl.page(site.url + "p3").content


def test_search_categorize_changes_and_prune_go_past_a_damaged_record(site, out, caplog):
    spoil(out, "/p1")
    site.edition = "second"
    crawl = lagotto.open(out)
    crawl.refresh("100%")
    spoil(out, "/p3")
    assert sorted(hit.title for hit in crawl.search("heron", mode="words")) == without("/p3")
    crawl.categorize(text=TREE)
    assert {page.title for page in crawl.pages(category="Birds")} >= set(without("/p3"))
    assert sorted(c.title for c in crawl.changes() if not c.diff) == ["/p1", "/p3"]
    assert crawl.prune(keep=1).versions == 8
    assert herons(out) == without("/p3")
    assert len(list((out / "set-aside").iterdir())) == 2 and "set-aside" in caplog.text
    assert warc_records(out)
    crawl.refresh(1)
    assert herons(out) == PATHS


@pytest.mark.parametrize("found_by", ["a scrub", "a reader", "the revisit"])
def test_the_next_refresh_fetches_a_lost_page_and_calls_it_unchanged(
    site, out, monkeypatch, found_by
):
    spoil(out, "/p5")
    if found_by != "a scrub":
        monkeypatch.setattr(losses, "_SCRUB_PAGES", 1)
    if found_by == "a reader":
        assert herons(out) == without("/p5")
    crawl = lagotto.open(out)
    assert crawl.refresh("100%" if found_by == "the revisit" else 1).changed == 0
    assert herons(out) == PATHS
    assert (crawl.status().pages, crawl.status().duplicates) == (9, 0)


@pytest.mark.parametrize("left", [0.6, 0, None])
def test_a_short_or_missing_warc_is_named_and_its_pages_are_fetched_again(site, out, caplog, left):
    warc = out / "warc" / "00000.warc.gz"
    whole = warc.read_bytes()
    warc.unlink() if left is None else warc.write_bytes(whole[: int(left * len(whole))])
    assert bool(herons(out)) == bool(left)
    assert zipfile.is_zipfile(io.BytesIO(exported(lagotto.open(out), "wacz")))
    lagotto.open(out).refresh("100%")
    assert f"{len(whole):,} were written" in caplog.text
    assert herons(out) == PATHS
    assert not left or whole.startswith(warc.read_bytes())
    assert lagotto.open(out).prune(keep=1).versions
    assert herons(out) == PATHS


def test_a_page_that_prune_has_moved_is_not_taken_for_lost(site, out):
    site.edition = "second"
    crawl = lagotto.open(out)
    crawl.refresh("100%")
    pages = list(crawl.pages())
    crawl.prune(keep=1)
    assert sum("heron" in page.text for page in pages) == 8


def use(out, url):
    """Everything either works or raises one of the product's own errors."""
    for step in (
        lambda crawl: crawl.status(),
        lambda crawl: exported(crawl, "jsonl"),
        lambda crawl: exported(crawl, "graphml"),
        lambda crawl: (crawl.why(url), crawl.hosts(), crawl.history(), crawl.links_from(url)),
        lambda crawl: [change.diff for change in crawl.changes()],
        lambda crawl: crawl.adjust(max_pages=50),
    ):
        with suppress(lagotto.LagottoError), lagotto.open(out) as crawl:
            step(crawl)


def test_no_zeroed_or_garbled_page_of_the_database_gives_a_traceback(site, out, tmp_path):
    whole, rng = (out / "crawl.sqlite").read_bytes(), random.Random(3)
    roots = "SELECT rootpage FROM sqlite_master WHERE name IN ('meta', 'urls', 'fetches', 'links')"
    for number in [1, *(root for (root,) in sql(out, roots))]:
        for garbled in (False, True, True):
            data, end = bytearray(whole), number * 4096
            size = 12 if garbled else 3996
            start = end - size - (rng.randrange(400) if garbled else 0)
            data[start : start + size] = rng.randbytes(size) if garbled else bytes(size)
            copy = shutil.copytree(out, tmp_path / f"copy{rng.random()}")
            (copy / "crawl.sqlite").write_bytes(data)
            use(copy, site.url)


def test_a_zeroed_table_is_named_with_the_way_out(site, out):
    [(root,)] = sql(out, "SELECT rootpage FROM sqlite_master WHERE name = 'fetches'")
    with (out / "crawl.sqlite").open("r+b") as file:
        file.seek((root - 1) * 4096)
        file.write(bytes(4096))
    for step in (herons, lambda out: lagotto.open(out).refresh(1)):
        with pytest.raises(lagotto.FolderError, match=r"crawl\.sqlite is damaged.*lagotto import"):
            step(out)
    lagotto.import_warc(out / "warc", out.with_name("new"))
    assert herons(out.with_name("new")) == PATHS


@pytest.mark.parametrize(
    "change",
    [
        "fetches SET categories = '[oops'",
        "fetches SET fetched_at = 'noon'",
        "fetches SET title = CAST(x'ff' AS TEXT)",
        "links SET detail = x'00'",
        """meta SET value = '{"pages": "many"}' WHERE key = 'tally'""",
        """meta SET value = '{"dely": 1}' WHERE key = 'settings'""",
    ],
)
def test_a_garbled_value_is_called_damage(site, out, change):
    sql(out, f"UPDATE {change}")
    with pytest.raises(lagotto.FolderError, match="is damaged"), lagotto.open(out) as crawl:
        assert crawl.status() and list(crawl.pages()) and crawl.links_from(site.url)


def test_every_meta_value_is_checked(site, out):
    keys = [name for name, key in vars(Meta).items() if isinstance(key, Key)]
    for junk in ("{", "[[[1]]]"):
        for key in set(keys) - {"savings"}:
            sql(out, "REPLACE INTO meta VALUES (?, ?)", key, junk)
            with pytest.raises(lagotto.FolderError, match=key), lagotto.open(out) as crawl:
                getattr(crawl._folder.meta, key)


def test_a_bug_in_a_sound_folder_is_not_called_damage(site, out):
    with pytest.raises(ZeroDivisionError):
        lagotto.resume(out, progress=lambda status: 1 / 0)


def test_damaged_models_are_learned_anew(serve, out, caplog):
    site = serve({"/": page("/a", text="herons"), "/a": "herons nest"})
    lagotto.crawl(site.url, out, delay=0, topic="herons", model="none", max_pages=1).close()
    sql(out, "UPDATE models SET data = substr(data, 1, length(data) / 2)")
    assert lagotto.resume(out, max_pages=None).count() == 2
    assert "'judge'" in caplog.text and "'traps'" in caplog.text


@pytest.mark.parametrize(
    "command",
    [
        "\0\0",
        '{"name": ["stop"], "arguments": {}}',
        '{"name": "seeds", "arguments": {"urls": 7}}',
        '{"name": "label", "arguments": {"what": 1}}',
    ],
)
def test_a_damaged_command_is_dropped_with_a_warning(site, out, caplog, command):
    (out / "inbox" / "0.json").write_text(command)
    (out / "inbox" / "1.json").mkdir()
    lagotto.open(out).adjust(max_pages=77)
    assert lagotto.open(out).settings["max_pages"] == 77
    assert "inbox" in caplog.text and not (out / "inbox" / "0.json").exists()
