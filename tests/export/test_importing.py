import gzip
import subprocess

import pytest

import lagotto
from tests.support.needs import program, shared
from tests.support.running import paths_of, run, tree_site, warc_records
from tests.support.server import Raw, page, redirect

CHUNKED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"


def test_a_warc_by_wget_imports_and_can_be_resumed(serve, out, tmp_path):
    site = serve({
        "/": page("/old", "/chunked", title="Home"),
        "/old": redirect("/new"),
        "/new": page("/deeper", text="Truffles grow under oaks."),
        "/chunked": Raw(CHUNKED + b"2\r\nhi\r\n3\r\n ho\r\n0\r\n\r\n"),
        "/deeper": "deeper",
    })  # fmt: skip
    wget = [program("wget"), "-q", "-r", "-l1", "--no-proxy", "--warc-file=by-wget", site.url]
    subprocess.run(wget, cwd=tmp_path, check=True)
    site.hits.clear()
    assert run("import", tmp_path / "by-wget.warc.gz", "--out", out).returncode == 0
    crawl = lagotto.open(out)
    assert paths_of(crawl) == ["/", "/new", "/chunked"] and site.hits == []
    assert crawl.page(site.url + "chunked").text == "hi ho"
    assert crawl.page(site.url + "new").redirected_from == [site.url + "old"]
    assert [hit.url for hit in crawl.search("truffle")] == [site.url + "new"]
    assert warc_records(out)
    lagotto.resume(out, delay=0)
    assert site.hits == []
    lagotto.resume(out, allow_private=True)
    assert site.paths == ["/deeper"]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("example.warc", "Example Domain"),
        ("example.warc.gz", "Example Domain"),
        ("example-iana.org-chunked.warc", "Internet Assigned Numbers Authority"),
    ],
)
def test_the_public_sample_files_import(out, name, title):
    (only,) = lagotto.import_warc(shared(f"conformance/warc/{name}"), out).pages()
    assert (only.title, only.truncated, only.fetched_at.year) == (title, False, 2017)


@pytest.fixture
def warc(serve, tmp_path):
    lagotto.crawl(serve(tree_site(20)).url, tmp_path / "first", delay=0)
    return tmp_path / "first" / "warc" / "00000.warc.gz"


def test_a_url_in_two_files_is_one_page(warc, out, tmp_path):
    whole = tmp_path / "whole.warc.gz"
    whole.write_bytes(gzip.compress(gzip.decompress(warc.read_bytes())))
    crawl = lagotto.import_warc([warc, whole], out)
    assert len(paths_of(crawl)) == crawl.count() == 20
    assert (crawl.status().duplicates, crawl.status().queued) == (0, 0)


def test_a_cut_file_gives_what_it_has_with_a_warning(warc, out, caplog):
    warc.write_bytes(warc.read_bytes()[: warc.stat().st_size // 2])
    assert 5 < lagotto.import_warc(warc, out).count() < 20
    assert "cut short" in caplog.text


def test_another_kind_of_file_is_refused_before_anything_is_made(tmp_path, out):
    (tmp_path / "notes.warc").write_text("not an archive")
    with pytest.raises(lagotto.UsageError, match="not a WARC file"):
        lagotto.import_warc(tmp_path / "notes.warc", out)
    assert not out.exists()
