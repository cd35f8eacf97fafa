"""What pywb makes of a crawl's WARC files and of its WACZ."""

import gzip
import io
import json
import time
import zipfile
from collections import defaultdict

import brotli
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import lagotto
from lagotto.core.urls import normalise
from lagotto.export.surt import surt
from lagotto.store import records
from tests.support.changing import warc_records
from tests.support.pywb import keys_of, wayback
from tests.support.server import Raw, Reply, Site, page

HOSTS = [
    "example.org", "www.example.org", "WWW2.Example.org.", "www.www.a.org", "wwwx.a.org", "www",
    "a..org", "bücher.example", "www.例え.example", "a_b.org", "127.0.0.1", "[::1]",
]  # fmt: skip
PIECES = [
    *"//?&&==aB1é .-+~|[]{}^`'\"<;:@%\\", "%2F", "%2f", "%25", "%252e", "%2E%2E%2F", "%23", "%3F",
    "%26", "%3D", "%00", "%0A", "%7F", "%FF", "%41", "..", "x.aspx", f"(S({'a1' * 12}))/",
    f"({'b2' * 12})/", "CFID=1&CFTOKEN=2", f"ASPSESSIONIDabcdefgh={'Q' * 24}",
    *(f"{name}={'c3' * 16}" for name in ("sid", "PHPSESSID", "jsessionid")),
]  # fmt: skip
TAILS = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
URLS = st.builds(
    "{}://{}{}/{}{}{}".format,
    st.sampled_from(["http", "https", "ftp"]),
    st.sampled_from(HOSTS),
    st.sampled_from(["", "", ":80", ":443", ":21", ":8080", ":0"]),
    TAILS,
    st.sampled_from(["", "?"]),
    TAILS,
) | st.builds("file:///tmp/{}".format, TAILS)


def test_index_keys_are_those_of_pywb():
    urls = set()

    @settings(max_examples=1500)
    @given(URLS)
    def collect(url):
        urls.add(normalise(url))

    collect()
    urls = sorted(urls - {None})
    assert len(urls) > 1000
    assert {url: surt(url) for url in urls} == dict(zip(urls, keys_of(urls), strict=True))


class Restless:
    """Pages that answer a revisit in every way that does not change their text."""

    SPELLINGS = ("/folder/", "/caf%C3%A9/A%2Fb?z=1&a=%7E", "/tracked?utm_source=x")
    PATHS = ("/same", "/etag", "/longer", "/shorter", "/packed", "/unpacked", "/chunked", "/edited")

    def __init__(self):
        self.round, self.sent = 0, defaultdict(list)
        self.site = Site({"/": page(*self.PATHS, *self.SPELLINGS), "*": self._answer})

    def _answer(self, hit):
        path, later = hit.path, self.round > 0
        state = "anew" if later and path == "/edited" else "as ever"
        words = f"All about {path.partition('?')[0]}, {state}."
        padded = path == ("/longer" if later else "/shorter")
        body = (f"<!-- {'noise ' * 50 * padded} -->" + page(title=path[:7], text=words)).encode()
        self.sent[path].append(body)
        if path == "/etag":
            return Reply(body, 304 if hit.headers["If-None-Match"] else 200, {"ETag": '"1"'})
        if path == ("/packed" if later else "/unpacked"):
            return Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"})
        if path == "/chunked":
            head = b"HTTP/1.1 200 \r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n"
            return Raw(head + b"Connection: close\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))
        return Reply(body)

    def refreshed_crawl(self, out):
        crawl = lagotto.crawl(self.site.url, out, delay=0)
        time.sleep(1)  # An index tells captures apart by the second.
        self.round += 1
        assert crawl.refresh("100%").changed == 1
        return crawl


def revisit_of_format_1(response, digest, original):
    """With the new headers, whatever the new payload was."""
    url, file = response.request.url, io.BytesIO()
    writer = WARCWriter(file, warc_version="1.1")
    headers = [pair for pair in response.headers if pair[0] != "Transfer-Encoding"]
    head = StatusAndHeaders(f"{response.status} {response.reason}", headers, "HTTP/1.1")
    record = writer.create_revisit_record(
        url, original["WARC-Payload-Digest"], url, original["WARC-Date"], head
    )
    writer.write_record(record)
    return file.getvalue()


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """pywb with a collection of each kind, and the site that each was made from."""
    folder, new, old = tmp_path_factory.mktemp("replay"), Restless(), Restless()
    crawl = new.refreshed_crawl(folder / "new")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "revisit", revisit_of_format_1)
        old.refreshed_crawl(folder / "old").export(folder / "old.wacz")
    new.site.close()
    old.site.close()
    crawl.export(folder / "new.wacz")
    collections = {"wacz": [folder / "new.wacz"], "mended": [folder / "old.wacz"]}
    warcs = sorted((folder / "new/warc").iterdir())
    with wayback(folder / "pywb", warc=warcs, **collections) as replay:
        yield replay, {"warc": new, "wacz": new, "mended": old}


@pytest.mark.parametrize("collection", ["warc", "wacz", "mended"])
def test_every_capture_replays_whole_after_a_refresh(archives, collection):
    replay, web = archives[0], archives[1][collection]
    assert len(web.sent) == len(web.PATHS + web.SPELLINGS)
    for path, (first, second) in web.sent.items():
        url, shown = web.site.origin + path, []
        for status, headers, body in replay.captures(collection, url):
            shown.append((status, gzip.decompress(body) if headers["Content-Encoding"] else body))
        assert shown == [(200, first), (200, second if path == "/edited" else first)], path
        rewritten = replay.captures(collection, url, "mp_")
        assert [b"All about" in body for *_, body in rewritten] == [True, True], path


def test_only_equal_bytes_are_called_identical_and_prune_keeps_the_rest_replaying(out, tmp_path):
    web = Restless()
    crawl = web.refreshed_crawl(out)
    web.site.close()
    profiles = {path: profile for kind, path, profile in warc_records(out) if kind == "revisit"}
    assert [profiles[path] for path in ("/same", "/etag", "/longer", "/packed")] == [
        "identical-payload-digest", "server-not-modified", "same-text", "same-text",
    ]  # fmt: skip
    assert crawl.prune(keep=1).versions == 1
    crawl.export(tmp_path / "pruned.wacz")
    with wayback(tmp_path / "pywb", pruned=[tmp_path / "pruned.wacz"]) as replay:
        for path, bodies in (("/edited", [1]), ("/longer", [0, 0]), ("/etag", [0, 0])):
            shown = [body for *_, body in replay.captures("pruned", web.site.origin + path)]
            assert shown == [web.sent[path][number] for number in bodies]
    again = lagotto.import_warc(tmp_path / "pruned.wacz", tmp_path / "again")
    assert {(p.url, p.text, p.truncated) for p in again.pages()} == {
        (p.url, p.text, p.truncated) for p in crawl.pages()
    }


def test_the_wacz_holds_decoded_what_pywb_cannot_decode(serve, out, tmp_path):
    body = page(title="Packed", text="Much the same words. " * 40).encode()
    routes = {
        f"/{name}": Reply(pack(body), headers={"Content-Encoding": name})
        for name, pack in (("br", brotli.compress), ("zstd", zstandard.compress))
    }
    site = serve(routes | {"/": page(*routes)})
    crawl = lagotto.crawl(site.url, out, delay=0)
    time.sleep(1)
    assert crawl.refresh("100%").unchanged == 3
    crawl.export(tmp_path / "a.wacz")
    with wayback(tmp_path / "pywb", a=[tmp_path / "a.wacz"]) as replay:
        for url in (site.origin + path for path in routes):
            assert [shown for *_, shown in replay.captures("a", url)] == [body, body]
            rewritten = [shown for *_, shown in replay.captures("a", url, "mp_")]
            assert [shown.count(b"Much the same") for shown in rewritten] == [40, 40]


def test_a_page_that_was_recorded_under_another_spelling_replays(serve, out, tmp_path):
    site = serve({"*": Reply(body := page(title="Kept", text="Some words."))})
    with (tmp_path / "other.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
        payload, date = io.BytesIO(body.encode()), {"WARC-Date": "2020-01-01T00:00:00Z"}
        writer.write_record(
            writer.create_warc_record(
                site.url + "a?utm_source=x", "response", payload, len(body),
                http_headers=head, warc_headers_dict=date,
            )
        )  # fmt: skip
    crawl = lagotto.import_warc(tmp_path / "other.warc.gz", out)
    assert crawl.refresh("100%", allow_private=True, delay=0).unchanged == 1
    crawl.export(tmp_path / "a.wacz")
    with zipfile.ZipFile(tmp_path / "a.wacz") as package:
        listed = json.loads(package.read("pages/pages.jsonl").splitlines()[1])["url"]
    with wayback(tmp_path / "pywb", a=[tmp_path / "a.wacz"]) as replay:
        for url in (listed, site.url + "a"):
            assert [shown for *_, shown in replay.captures("a", url)] == [body.encode()]
