import io
import json

import pytest

import lagotto
from lagotto.net import bodies
from lagotto.policy import targets
from tests.support.documents import DOCX, docx, zipped
from tests.support.server import Reply, page

BINARY = "application/octet-stream"
LINKED = '<w:p><w:hyperlink r:id="hyperlink"><w:r><w:t>More</w:t></w:r></w:hyperlink></w:p>'


def attached(body, name):
    return Reply(body, type=BINARY, headers={"Content-Disposition": f"attachment; {name}"})


def crawl(site, folder, **options):
    return lagotto.crawl(site.url, out=folder / "crawl", delay=0, **options)


def test_a_plain_crawl_reads_documents_and_follows_their_links(serve, tmp_path):
    properties = "<creator>Ann</creator><keywords>water</keywords><created>2021-03-14</created>"
    rules = docx("Hosepipes are banned.", LINKED, "/more", properties)
    routes = {
        "/": page("/rules.docx", "/bad.docx", "/big.docx", "/get", "/archive", "/a.zip"),
        "/rules.docx": Reply(rules, type=DOCX),
        "/bad.docx": Reply(rules[:200], type=DOCX),
        "/big.docx": Reply(rules + bytes(50_000), type=DOCX),
        "/get": Reply(docx("Rents rise."), type=BINARY),
        "/archive": Reply(zipped({"a.docx": rules}), type="application/zip"),
        "/more": page(text="More"),
    }
    site = serve(routes)
    done = crawl(site, tmp_path, max_page_size=20_000)
    done.export(file := io.BytesIO(), "jsonl")
    rows = {r["url"].rpartition("/")[2]: r for r in map(json.loads, file.getvalue().splitlines())}
    assert rows.keys() == {"", "rules.docx", "bad.docx", "big.docx", "get", "archive", "more"}
    about = [rows["rules.docx"][key] for key in ("author", "tags", "published")]
    assert about == ["Ann", ["water"], "2021-03-14T00:00:00+00:00"]
    assert rows["bad.docx"]["error"] == "the document is damaged"
    assert rows["get"]["text"] == "Rents rise."
    assert {p.url.rpartition("/")[2] for p in done.pages() if not p.content} == {
        "big.docx",
        "archive",
    }
    hits = done.search("hosepipes until:2021", mode="words")
    assert [hit.url.rpartition("/")[2] for hit in hits] == ["rules.docx"]


@pytest.mark.parametrize("listed", [False, True])
def test_a_hunt_knows_a_file_by_the_name_that_its_server_gives(serve, tmp_path, listed):
    routes = {
        "/": page("/get.php?id=1", "/get.php?id=2", "/other.docx"),
        "/get.php?id=1": attached(b"\0plan", "filename*=UTF-8''..%2Fpl%C3%A4ne.dwg"),
        "/get.php?id=2": attached(docx("Rents"), "filename=rents.docx"),
    }
    site = serve(routes)
    done = crawl(site, tmp_path, target_type="dwg", list_files=listed)
    assert [p.filename for p in done.pages(relevant=True)] == ["pläne.dwg"]
    assert [p.url for p in done.pages() if "?" in p.url and p.text] == []
    assert not any("other" in p.url for p in done.pages())
    if not listed:
        done.export(tmp_path / "files", "files", relevant=True)
        assert [file.read_bytes() for file in tmp_path.glob("files/*/pläne.dwg")] == [b"\0plan"]


def test_the_first_refresh_does_not_report_documents_that_were_there_before(
    serve, tmp_path, monkeypatch
):
    routes = {f"/{name}": Reply(docx(name), type=DOCX) for name in ("old.docx", "get", "new.docx")}
    site = serve({**routes, "/": page("/old.docx", "/get")})
    with monkeypatch.context() as earlier:
        for module in (bodies, targets):
            earlier.setattr(module, "is_office", lambda kind: False)
        done = crawl(site, tmp_path)
    assert [p.text for p in done.pages() if p.content_type == DOCX] == [""]
    site.routes["/"] = page("/old.docx", "/get", "/new.docx", text="Rents rise in April.")
    done.refresh(budget=20)
    changes = {(change.url.rpartition("/")[2], change.kind) for change in done.changes()}
    assert changes == {("", "changed"), ("new.docx", "new")}
    assert {p.text for p in done.pages() if p.content_type == DOCX} >= {"old.docx", "new.docx"}
