"""Hostile documents are marked, and read within a cap on memory and processor time."""

import gzip
import json
import subprocess
import sys
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lagotto
from lagotto.extract import markup_limits
from tests.support.documents import html, pdf
from tests.support.server import Reply, page

END = b"<a href=/next>end</a>"
CAPPED_READ = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from lagotto.extract.readers import read
headers = [("Content-Type", sys.argv[1])]
document = read("http://a.org/", headers, sys.stdin.buffer.read(), detail=True)
print(json.dumps([document.problem, len(document.links)]))
"""


def numbered(template, count):
    return b"".join(template % number for number in range(count))


def deflated(piece, times):
    packer = zlib.compressobj(1)
    return b"".join(packer.compress(piece) for _ in range(times)) + packer.flush()


# The media type, the body, a part of the problem, and the number of links that are still found.
HOSTILE = {
    "nesting": ("text/html", lambda: b"<div>" * 200_000 + END, "nested", 1),
    "closed nesting": ("text/html", lambda: b"<ul><li>" * 50_000 + b"</ul>" * 50_000, "nested", 0),
    "tables": ("text/html", lambda: b"<table><tr><td>" * 50_000 + END, "nested", 1),
    "attributes": ("text/html", lambda: b"<p %b>" % numbered(b"a%d ", 300_000) + END, "attrib", 1),
    "fewer attributes": ("text/html", lambda: b"<p %b>" % numbered(b"%x ", 150_000), "attrib", 0),
    "formatting": (
        "text/html",
        lambda: b"<p>" + numbered(b"<b c=%d>", 1_900) + b"<p>x" * 20_000 + END,
        "formatting",
        0,
    ),
    "elements": ("text/html", lambda: END + b"<p>a" * 7_000_000, "elements", 1),
    "links": ("text/html", lambda: numbered(b"<a href=%d>a</a>", 1_000_000), "more than", 50_000),
    "gzip": ("text/html", lambda: gzip.compress(b"<p>" + b"a " * 2 * 10**7, 1), "larger than", 0),
    "urls": ("text/plain", lambda: numbered(b"see http://a.org/%d ", 10**6), "links", 50_000),
    "sitemap": (
        "text/xml",
        lambda: b"<urlset>" + numbered(b"<url><loc>/%d</loc></url>", 10**6),
        "lists more",
        200_000,
    ),
    "xml nesting": ("text/xml", lambda: b"<urlset>" + b"<a>" * 200_000, "breaks off", 0),
    "pdf": (
        "application/pdf",
        lambda: pdf(content=deflated(b"BT /F 9 Tf (a) Tj ET " * 50_000, 200)),
        "too much",
        0,
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_document_is_marked_within_the_caps(name):
    kind, make, problem, links = HOSTILE[name]
    command = [sys.executable, "-c", CAPPED_READ, kind]
    result = subprocess.run(command, input=make(), capture_output=True, check=True)
    found_problem, found_links = json.loads(result.stdout)
    assert problem in found_problem and found_links == links


@pytest.mark.parametrize(
    "row",
    [
        "<tr><td><font color=red>a<td><a href=/{}><b>b</a>",
        "<li><p>a<br><img src=i><svg><path d=m /><g/></svg><a href=/{}>b</a>",
        "<div title='<div><div>'><script>'<div>'</script><!-- <div> --><a href=/{}>b</a></div>",
        "<p><font size=2>a <a href=/{}>b</a>",
    ],
)
def test_a_long_sloppy_page_is_within_the_limits(row):
    document = html("<table>" + "".join(row.format(number) for number in range(12_000)))
    assert document.problem == ""
    assert sum(link.role == "page" for link in document.links) == 12_000


def test_the_crawl_marks_such_pages_and_goes_on(serve, out):
    bomb = Reply(gzip.compress(bytes(5_000_000)), headers={"Content-Encoding": "gzip"})
    routes = {"/bomb": bomb, "/big": "a" * 2_000_000, "/deep": b"<div>" * 50_000 + END}
    site = serve({"/": page(*routes, "/" + "x" * 20_000), "/next": "fine", **routes})
    crawl = lagotto.crawl(site.url, out, delay=0, max_page_size="1MB")
    marked = [found.url for found in crawl.pages() if found.truncated]
    assert marked == [site.origin + path for path in routes]
    assert site.paths[-1] == "/next" and sum(crawl.status().refused.values()) == 1


TAGS = ["<div>", "</div>", "<b>", "</b>", "<p>", "</p>", "<li>", "<br>", "<i c='>'>", "</i>", "x"]


@given(st.lists(st.sampled_from([*TAGS, "<!--", "-->", "<script>", "</script>"]), max_size=6))
@settings(max_examples=40)
def test_a_page_that_passes_for_tidy_breaks_no_limit(pieces):
    html = "".join(pieces).encode() * 2_500
    assert not markup_limits._is_tidy(html) or markup_limits._Tamer(html).run() == (html, "")
