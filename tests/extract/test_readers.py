import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core import plugins
from lagotto.core.records import Document
from lagotto.extract.readers import html_of, read
from tests.support.documents import URL, pdf, urls

PAGE = b"<!doctype html><a href=/next>x</a>"


def served(kind, body, **options):
    return read(URL, [("Content-Type", kind)], body, **options)


@pytest.mark.parametrize(
    ("stated", "body", "kind"),
    [
        ("", PAGE, "text/html"),
        ("", b"\xef\xbb\xbf\n<!-- c -->\n<HTML>", "text/html"),
        ("", PAGE.decode().encode("utf-16"), "text/html"),
        ("", b"Warning: oops<br><html>", "text/html"),
        ("application/octet-stream", PAGE, "text/html"),
        ("charset=utf-8", PAGE, "text/html"),
        ("TEXT/HTML, text/html", PAGE, "text/html"),
        ("text/html", gzip.compress(PAGE, mtime=0), "text/html"),
        ("text/xml", b"<?xml version='1.0'?><html/>", "application/xhtml+xml"),
        ("application/pdf", PAGE, "text/html"),
        ("text/plain", PAGE, "text/plain"),
        ("", b"just words", "text/plain"),
        ("", b"\0\1\2", "application/octet-stream"),
        ("text/html", b"\x89PNG\r\n", "image/png"),
        ("text/html", pdf("x"), "application/pdf"),
        ("application/gzip", gzip.compress(b"\0tar", mtime=0), "application/gzip"),
        ("image/svg+xml", b"<svg/>", "image/svg+xml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_type_is_sniffed_when_the_server_is_vague_or_wrong(stated, body, kind):
    assert served(stated, body).content_type == kind
    assert bool(html_of([("Content-Type", stated)], body)) == ("html" in kind)


def test_plain_text_has_a_title_and_the_urls_written_in_it():
    text = "\r\n  Notes on wrens\r\nSee http://a.org/x_(y), (http://b.org/z). Or <ftp://c.org/>."
    document = served("text/plain", text.encode())
    assert document.title == "Notes on wrens"
    assert urls(document) == ["http://a.org/x_(y)", "http://b.org/z", "ftp://c.org/"]
    assert not document.listing


def test_a_pdf_has_text_a_title_and_links():
    document = served("application/pdf", pdf("Wrens, see http://a.org/w.", "Birds", "../more"))
    assert (document.title, document.text) == ("Birds", "Wrens, see http://a.org/w.")
    assert urls(document) == ["/more", "http://a.org/w"]
    assert document.links[0].anchor.startswith("Wrens")


def test_a_pdf_with_a_file_name_for_a_title_is_named_by_its_first_line():
    assert served("application/pdf", pdf("On wrens", "paper.dvi")).title == "On wrens"


def test_a_damaged_pdf_is_marked_and_the_next_is_read():
    assert served("application/pdf", b"%PDF-1.4 and no more").problem == "the PDF is damaged"
    assert served("application/pdf", pdf("fine")).text == "fine"


def test_a_cut_gzip_page_keeps_its_start_and_is_marked():
    body = gzip.compress(PAGE + b"<p>more</p>" * 50)[:-12]
    document = read(URL, [("Content-Encoding", "gzip")], body)
    assert (urls(document), document.truncated) == (["/next"], True)


def shout(url, body, charset, detail):
    return Document(text=body.decode(charset).upper())


def test_a_plug_in_reads_its_type_and_cannot_end_the_crawl(monkeypatch):
    monkeypatch.setattr(plugins, "declared", lambda group: {"text/x-loud": f"{__name__}:shout"})
    assert served("text/x-loud; charset=ascii", b"a") == Document("text/x-loud", text="A")
    assert "cannot be read" in served("text/x-loud; charset=ascii", b"\xff").problem


STARTS = [
    b"",
    b"<html>",
    b"<urlset><url><loc>",
    b"<rss><item>",
    b"\x1f\x8b",
    b"\xff\xfe",
    b"http://",
]
NAMES = ["Content-Type", "Content-Encoding", "Link", "Refresh", "X-Robots-Tag"]
VALUES = st.sampled_from(["text/html", "text/plain;charset=utf-16", "gzip", "br"]) | st.text()


@given(st.lists(st.tuples(st.sampled_from(NAMES), VALUES)), st.sampled_from(STARTS), st.binary())
def test_no_response_trips_a_reader(headers, start, rest):
    document = read(URL, headers, start + rest, detail=True)
    assert "cannot be read" not in document.problem
    assert (document.title + document.text + ".").encode()
