"""Columns, filters and chunks, from a crawl folder."""

import csv
import io
import json

import pyarrow.parquet
import pytest
from click.testing import CliRunner

import lagotto
from lagotto.cli.exporting import export
from lagotto.store.folder import Folder
from tests.support.server import Reply, Site, page

STORY = "The wren is a small brown bird, and it sings very loudly from the hedge at dawn. "
WREN = f"""<title>Wren</title><meta name=author content="Ann Lee"><nav><a href=/>Site menu</a></nav>
<main><h1>Wren</h1><p>{STORY * 4}<h2 id=song>Song</h2><p>{STORY * 9}<b class=p>4 g</b></main>"""


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    site = Site({
        "/": page("/birds/wren", "/birds/notes.txt", "/fake.txt", "/lost"),
        "/birds/wren": WREN,
        "/birds/notes.txt": Reply(b"Seen at the pond.", type="text/plain"),
        "/fake.txt": "<html><p>A web page after all.",
        "/lost": page(title="Page not found"),
    })  # fmt: skip
    yield lagotto.crawl(site.url, tmp_path_factory.mktemp("corpus") / "crawl", delay=0)
    site.close()


def written(crawl, format, **options):
    file = io.BytesIO()
    crawl.export(file, format, allow="*/wren", **options)
    file.seek(0)
    return file


def test_named_columns_come_in_their_order_in_every_table(crawl):
    options = {"columns": "markdown, grams,author", "fields": {"grams": ".p"}}
    rows = [
        json.load(written(crawl, "jsonl", **options)),
        *csv.DictReader(io.TextIOWrapper(written(crawl, "csv", **options))),
        *pyarrow.parquet.read_table(written(crawl, "parquet", **options)).to_pylist(),
    ]
    expected = [("markdown", crawl.page(crawl.seeds[0] + "birds/wren").markdown)]
    expected += [("grams", "4 g"), ("author", "Ann Lee")]
    assert [list(row.items()) for row in rows] == [expected] * 3


def test_later_columns_follow_the_users_fields_which_keep_their_names(crawl):
    [row] = csv.DictReader(io.TextIOWrapper(written(crawl, "csv", fields={"author": ".p"})))
    assert list(row)[-6:] == ["json_ld", "author", "main_text", "kind", "page_author", "tags"]
    assert (row["author"], row["page_author"]) == ("4 g", "Ann Lee")
    assert "Site menu" in row["text"]
    assert "Site menu" not in row["main_text"]


def test_columns_that_the_database_holds_read_no_page(crawl, monkeypatch):
    monkeypatch.delattr(Folder, "content")
    assert json.load(written(crawl, "jsonl", columns=["title"], type="html")) == {"title": "Wren"}


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"type": "txt"}, ["/birds/notes.txt"]),
        ({"type": ["pdf,text/p*"]}, ["/birds/notes.txt"]),
        ({"type": "html", "allow": "*.txt"}, ["/fake.txt"]),
        ({"kind": "document", "type": "txt"}, ["/birds/notes.txt"]),
        ({"kind": "list,product", "type": "txt"}, []),
        ({"allow": ["*/birds/*", "re:lo{1,2}st"], "deny": "*.txt"}, ["/birds/wren", "/lost"]),
    ],
)
def test_filters_choose_by_type_kind_and_url(crawl, filters, paths):
    found = [page.url.removeprefix(crawl.seeds[0][:-1]) for page in crawl.pages(**filters)]
    assert sorted(found) == paths
    assert crawl.count(**filters) == len(paths)


def test_one_command_writes_chunks_without_furniture_or_soft_404s(crawl):
    arguments = [str(crawl.path), "--format", "chunks", "--chunk-size", "100", "--deny", "*.txt"]
    chunks = list(map(json.loads, CliRunner().invoke(export, arguments).stdout.splitlines()))
    assert {tuple(chunk) for chunk in chunks} == {("url", "title", "headings", "text", "tokens")}
    wren = crawl.seeds[0] + "birds/wren"
    assert [(c["url"], c["headings"]) for c in chunks if c["url"] != crawl.seeds[0]] == [
        (wren, ["Wren"]),
        *[(f"{wren}#song", ["Wren", "Song"])] * 2,
    ]
    assert not any("Site menu" in chunk["text"] for chunk in chunks)


def test_a_chunk_can_carry_its_pages_columns(crawl):
    first = json.loads(written(crawl, "chunks", columns="author,headings").readline())
    assert first == {"author": "Ann Lee", "headings": ["Wren"]}


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("csv", {"columns": "url,titel"}, "titel"),
        ("csv", {"columns": " ,"}, "at least one"),
        ("wacz", {"columns": "url"}, "has no columns"),
        ("jsonl", {"chunk_size": 100}, "needs --format chunks"),
        ("chunks", {"chunk_size": 0}, "--chunk-size.*32"),
        ("jsonl", {"kind": "artcle"}, "artcle"),
        ("jsonl", {"deny": "re:("}, "--deny"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(crawl, tmp_path, format, options, cause):
    with pytest.raises(lagotto.UsageError, match=cause):
        crawl.export(tmp_path / "out", format, **options)
    assert not (tmp_path / "out").exists()
