"""Debian's documentation packages behind nginx, against what wget finds there."""

import re
import subprocess
from urllib.parse import unquote

import pytest

import lagotto
from tests.support.needs import program
from tests.support.nginx import docs, serve_folders


def html_found_by_wget(url, folder):
    """wget stays on the seed's host unless it is told otherwise."""
    options = ["--recursive", "--level=inf", "--no-proxy", "--no-config", "--quiet"]
    subprocess.run([program("wget"), *options, "-nH", "-P", folder, url], check=False)
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*.html")}


def file_of(page, root):
    return re.sub(r"(^|/)$", r"\1index.html", unquote(page.url.removeprefix(root)))


@pytest.mark.parametrize(
    "package", ["python3-doc", "postgresql-doc-15", "sqlite3-doc", "apache2-doc"]
)
def test_every_page_that_wget_finds_is_found_and_read_whole(package, out, tmp_path):
    with serve_folders(docs(package)) as (root,):
        expected = html_found_by_wget(root, tmp_path / "wget")
        crawl = lagotto.crawl(root, out, scope="host", delay=0, per_host=4)
    pages = [page for page in crawl.pages() if page.status == 200]
    assert len(expected) > 400
    assert expected - {file_of(page, root) for page in pages} == set()
    assert [(page.url, page.error) for page in pages if page.truncated or page.error] == []


@pytest.mark.parametrize(
    ("language", "title", "words"),
    [
        ("ja", "バインド", "アドレスとポート"),
        ("ko", "주소와 포트 지정", "아파치"),
        ("tr", "Adresleri ve Portları Dinleme", "başlatıldığında"),
    ],
)
def test_apache_pages_in_other_languages_are_read_correctly(language, title, words, out):
    with serve_folders(docs("apache2-doc")) as (root,):
        start = f"{root}{language}/"
        crawl = lagotto.crawl(start, out, scope="prefix", delay=0, per_host=4)
    page = crawl.page(f"{start}bind.html")
    assert title in page.title and words in page.text
    assert [p.url for p in crawl.pages() if "\ufffd" in p.title + p.text] == []
