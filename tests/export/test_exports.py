import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile

import networkx
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

import lagotto
from lagotto.export.files import safe_name
from tests.support.running import paths_of
from tests.support.server import Reply, Site, page, redirect

ARTICLE = """<html lang="en-GB"><title>Wrens</title>
<meta name="description" content="All about wrens">
<script type="application/ld+json">{"@type": "Article", "datePublished": "2020-05-17"}</script>
<nav><a href="/">Site menu</a></nav>
<main><h1>Wrens</h1><p>A small bird; see <a href="de#top">the German page</a>. &lt;b&gt; is text.
<span class="price"> 4 € </span></p>
<table><tr><th>Name<th>Grams<tr><td>Wren<td>9</table><pre><code>if a &lt; b:
    sing()</code></pre></main><footer>Small print</footer>"""
GERMAN = "Der Zaunkönig ist ein kleiner Vogel, der in unseren Wäldern und Gärten sehr laut singt."
FORMULA = '=HYPERLINK("x") <&> \x08'
ODD_PATHS = ["/..%2F..%2Fescape", "/con", "/dir.html", "/dir.html/in", "/q?a=1", "/q?a=2"]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    site = Site({
        "/": page("/old", "/de", "/copy", "/gone", "/formula", "/a.pdf", *ODD_PATHS, title="Home"),
        "/old": redirect("/wren", 301),
        "/wren": ARTICLE,
        "/de": Reply(gzip.compress(GERMAN.encode()), headers={"Content-Encoding": "gzip"}),
        "/copy": GERMAN,
        "/formula": page(title=FORMULA, text=" +1;=2\u2028end"),
        "/a.pdf": Reply(b"\0not much of a file", type="application/pdf"),
        **{path: f"<p>at {path}" for path in ODD_PATHS},
    })  # fmt: skip
    folder = tmp_path_factory.mktemp("exports") / "crawl"
    options = {"target_text": "small bird", "strategy": "bfs", "field": "price=.price"}
    yield lagotto.crawl(site.url, folder, delay=0, **options)
    site.close()


def exported(crawl, format, **options):
    file = io.BytesIO()
    crawl.export(file, format, **options)
    return file.getvalue()


def test_json_lines_have_one_row_for_each_url_with_its_fields(crawl):
    text = exported(crawl, "jsonl", fields={"link": "main a@href"}).decode()
    rows, home = [json.loads(line) for line in text.splitlines()], crawl.seeds[0]
    assert [row["url"] for row in rows] == [page.url for page in crawl.pages()]
    expected = {
        "url": home + "wren",
        "status": 200,
        "content_type": "text/html",
        "title": "Wrens",
        "depth": 1,
        "parent": home,
        "relevance": 1.0,
        "relevant": True,
        "categories": [],
        "truncated": False,
        "error": None,
        "redirected_from": [home + "old"],
        "language": "en",
        "published": "2020-05-17T00:00:00+00:00",
        "description": "All about wrens",
        "json_ld": [{"@type": "Article", "datePublished": "2020-05-17"}],
        "fields": {"price": "4 €", "link": home + "de"},
    }
    assert {name: rows[1][name] for name in expected} == expected
    assert (rows[3]["duplicate_of"], rows[4]["error"]) == (home + "de", "HTTP 404 Not Found")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"relevant": True}, ["/wren"]),
        ({"min_relevance": 0.9}, ["/wren"]),
        ({"status": "4xx,500"}, ["/gone"]),
        ({"language": "de"}, ["/de", "/copy"]),
        ({"language": "de", "duplicates": False}, ["/de"]),
        ({"since": "2020-05", "until": "2020-05-17"}, ["/wren"]),
        ({"until": "2020-05-16"}, []),
        ({"site": "elsewhere.example"}, []),
        ({"offset": 1, "limit": 2}, ["/wren", "/de"]),
        ({"order": "relevance", "limit": 1}, ["/wren"]),
    ],
)
def test_filters(crawl, filters, expected):
    assert paths_of(crawl, **filters) == expected


@pytest.mark.parametrize(
    "bad", [{"status": "ok"}, {"since": "01/02/2024"}, {"fields": {"a": "p["}}, {"langauge": "de"}]
)
def test_a_bad_filter_leaves_an_earlier_export_alone(crawl, tmp_path, bad):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(lagotto.UsageError):
        crawl.export(tmp_path / "out.csv", "csv", **bad)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_the_category_filter_takes_in_children(serve, out, tmp_path):
    tree = tmp_path / "tree.toml"
    tree.write_text('[[category]]\npath = "Life/Birds"\nkeywords = ["wren"]\n')
    site = serve({"/": page("/w", text="Index"), "/w": page(title="Wren", text="The wren sings.")})
    crawl = lagotto.crawl(site.url, out, delay=0, categories=tree, model="none")
    assert paths_of(crawl, category="life") == paths_of(crawl, category="Birds") == ["/w"]


def test_no_csv_cell_can_run_as_a_formula(crawl):
    rows = list(csv.DictReader(io.StringIO(exported(crawl, "csv").decode(), newline="")))
    assert len(rows) == crawl.count()
    assert rows[1]["price"] == "4 €"
    assert rows[5]["title"].startswith("'=HYPERLINK") and rows[5]["text"].startswith("'+1")


def test_pyarrow_reads_the_parquet(crawl):
    table = pyarrow.parquet.read_table(io.BytesIO(exported(crawl, "parquet")))
    row = table.to_pylist()[1]
    assert table.num_rows == crawl.count()
    assert (row["title"], row["price"], row["published"].year) == ("Wrens", "4 €", 2020)
    assert (
        pyarrow.parquet.read_table(io.BytesIO(exported(crawl, "parquet", status=999))).num_rows == 0
    )


def test_markdown_keeps_the_structure_and_drops_the_furniture(crawl):
    text = exported(crawl, "markdown", relevant=True).decode()
    assert "\n# Wrens\n" in text and "| Wren | 9 |" in text
    assert "```\nif a < b:\n    sing()\n```" in text
    assert f"[the German page]({crawl.seeds[0]}de#top)" in text and r"\<b>" in text
    assert "Site menu" not in text and "Small print" not in text


@pytest.mark.parametrize("format", ["files", "markdown"])
def test_every_file_gets_its_own_name_inside_the_folder(crawl, tmp_path, format):
    written = crawl.export(tmp_path / "a" / "b", format)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == written >= len(ODD_PATHS) + 5
    assert all(tmp_path / "a" / "b" in path.parents for path in files)
    assert any(GERMAN.encode() in path.read_bytes() for path in files if path.stem == "de")


@given(st.text())
def test_a_safe_name_is_one_plain_part_of_a_path(text):
    name = safe_name(text)
    assert name[0] not in ".-" and len(name.encode()) < 120
    assert not set(name) & set('/\\:*?"<>|\0\n ')


def test_networkx_reads_the_graphml(crawl):
    graph, home = networkx.parse_graphml(exported(crawl, "graphml")), crawl.seeds[0]
    assert set(graph) == {page.url for page in crawl.pages()}
    assert graph.edges[home, home + "wren"] == {"anchor": "old"}
    assert graph.nodes[home + "formula"]["title"].startswith('=HYPERLINK("x") <&>')


@pytest.mark.parametrize("filters", [{}, {"relevant": True}])
def test_the_wacz_is_valid_and_its_index_leads_to_the_records(crawl, tmp_path, filters):
    crawl.export(path := tmp_path / "crawl.wacz", "wacz", **filters)
    command = [sys.executable, "-m", "wacz", "validate", "-f", path]
    assert "Validation succeeded" in subprocess.check_output(command, text=True)
    with zipfile.ZipFile(path) as package:
        archive, lines = package.read("archive/data.warc.gz"), package.read("indexes/index.cdx")
    entries = [json.loads(line.split(b" ", 2)[2]) for line in lines.splitlines()]
    assert len(entries) == crawl.count(**filters) + 1
    for entry in entries:
        member = archive[int(entry["offset"]) :][: int(entry["length"])]
        (record,) = ArchiveIterator(io.BytesIO(member))
        assert record.rec_headers["WARC-Target-URI"] == entry["url"]


def test_an_export_cannot_overwrite_the_crawl(crawl):
    with pytest.raises(lagotto.UsageError, match="part of the crawl"):
        crawl.export(crawl.path / "crawl.sqlite")


def test_the_name_of_the_output_gives_the_format(crawl, tmp_path):
    crawl.export(tmp_path / "pages.CSV")
    crawl.export(tmp_path / "pages.csv.gz")
    assert (tmp_path / "pages.CSV").read_bytes() == exported(crawl, "csv")
    assert gzip.decompress((tmp_path / "pages.csv.gz").read_bytes()) == exported(crawl, "csv")


def test_a_text_file_takes_an_export_and_a_string_buffer_is_refused(crawl, tmp_path):
    with (tmp_path / "pages").open("w") as file:
        crawl.export(file)
    assert (tmp_path / "pages").read_bytes() == exported(crawl, "jsonl")
    with pytest.raises(lagotto.UsageError, match="binary file"):
        crawl.export(io.StringIO())


def test_a_wacz_imports_again(crawl, tmp_path):
    crawl.export(tmp_path / "crawl.wacz")
    again = lagotto.import_warc(tmp_path / "crawl.wacz", tmp_path / "again")
    assert {p.url: p.text for p in again.pages()} == {p.url: p.text for p in crawl.pages()}
