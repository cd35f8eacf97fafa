"""What the database does not know is kept, and there is one writer."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

import lagotto
from lagotto.store import database, lock
from lagotto.store.folder import Folder
from lagotto.store.writer import Writer
from tests.store.test_crashes import assert_whole, killed_after
from tests.support.running import tree_site


def aside(out):
    return sorted(file.read_bytes() for file in out.glob("set-aside/*"))


def test_what_an_older_database_lacks_is_set_aside_and_can_be_imported(
    serve, out, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("lagotto.store.warc.FILE_SIZE", 5000)
    site = serve(routes := tree_site(15))
    lagotto.crawl(site.url, out, delay=0, max_pages=3).close()
    older = (out / "crawl.sqlite").read_bytes()
    lagotto.resume(out, max_pages=None).close()
    (out / "crawl.sqlite").write_bytes(older)
    lagotto.resume(out, max_pages=None)
    assert "lagotto import" in caplog.text and len(aside(out)) > 1
    assert lagotto.import_warc(out / "set-aside", tmp_path / "new").count() == 12
    assert_whole(out, [site.origin + path for path in routes])


def test_a_kills_own_tail_is_cut_in_silence_but_not_in_a_copy_without_the_log(
    serve, out, tmp_path, caplog
):
    site = serve(routes := tree_site(30, wait=0.005))
    step = "lagotto.store.warc:WarcWriter:append"
    killed_after(step, 20, "crawl", site.url, "--out", out, "--delay", 0)
    written = (out / "warc" / "00000.warc.gz").read_bytes()
    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    lagotto.resume(out)
    assert (aside(out), caplog.messages) == ([], [])
    assert_whole(out, [site.origin + path for path in routes])
    Writer(copy).close()
    assert aside(copy) == [written]


def test_a_strangers_file_is_kept(serve, out):
    lagotto.crawl(serve({"/": "home"}).url, out, delay=0)
    (out / "warc" / "00001.warc.gz").write_bytes(b"years of work")
    lagotto.resume(out)
    assert aside(out) == [b"years of work"]


def test_a_folder_whose_seeds_failed_keeps_its_files_when_it_is_used_again(serve, out):
    site = serve({"/": "home"})
    with pytest.raises(lagotto.SeedError):
        lagotto.crawl(site.url + "typo", out, delay=0)
    first = (out / "warc" / "00000.warc.gz").read_bytes()
    (out / "notes.txt").write_text("mine")
    with pytest.raises(lagotto.UsageError):
        lagotto.crawl(site.url, out, like="./no-such-example.html", model="none")
    assert (aside(out), (out / "notes.txt").read_text()) == ([first], "mine")


def replace_lock(file):
    file.with_name("other").touch()
    file.with_name("other").replace(file)


MISHAPS = {
    "deleted": lambda file: file.unlink(),
    "replaced": replace_lock,
    "text": lambda file: file.write_text("12345\n" * 30),
    "a folder": lambda file: (file.unlink(), file.mkdir()),
}


@pytest.mark.skipif(os.name == "nt", reason="Windows protects an open file")
@pytest.mark.parametrize("mishap", MISHAPS)
def test_there_is_one_writer_whatever_happens_to_the_lock(serve, out, mishap):
    crawl = lagotto.crawl(serve({"/": "home"}).url, out, delay=0)
    with Writer(out):
        MISHAPS[mishap](out / "lock")
        assert crawl.running
        with pytest.raises(lagotto.FolderBusyError):
            lagotto.resume(out)
    assert not crawl.running
    assert lagotto.resume(out).count() == 1


@pytest.mark.parametrize("file", ["lock", "crawl.sqlite"])
def test_a_writer_that_holds_only_sqlites_locks_is_respected(serve, out, file):
    """Earlier releases lock `lock`, and keep a transaction open in case that is deleted."""
    lagotto.crawl(serve({"/": "home"}).url, out, delay=0)
    warc = out / "warc" / "00000.warc.gz"
    warc.write_bytes(under_way := warc.read_bytes() + b"not yet committed")
    with closing(sqlite3.connect(out / file, isolation_level=None)) as earlier:
        earlier.execute("BEGIN EXCLUSIVE")
        assert lock.is_locked(out) == (file == "lock")
        with pytest.raises(lagotto.FolderBusyError):
            lagotto.resume(out)
    assert warc.read_bytes() == under_way


def test_a_reader_who_may_not_write_sees_what_another_user_commits(serve, out, monkeypatch):
    lagotto.crawl(serve({"/": "home"}).url, out, delay=0).close()
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    reader = Folder(out)
    for round in (1, 2):
        assert reader.meta.round == round - 1
        with Writer(out) as store:
            store.meta.round = round
            store.commit()
    assert reader.meta.round == 2


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"\\nas\share\a b", "file:////nas/share/a%20b?x"), (r"C:\a#b", "file:///C:/a%23b?x")],
)
def test_a_windows_path_gives_a_uri_with_no_authority(path, uri):
    assert database.uri(PureWindowsPath(path), "x") == uri


def test_too_old_a_sqlite_is_named(serve, out, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(lagotto.FolderError, match=r"needs 3\.26"):
        lagotto.crawl(serve({"/": "home"}).url, out)
