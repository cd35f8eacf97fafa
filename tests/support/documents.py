"""Small documents, built for tests of reading."""

import zlib

from lagotto.extract.readers import read

URL = "http://example.com/a/page.html"


def html(markup, url=URL, headers=(), **options):
    body = markup.encode() if isinstance(markup, str) else markup
    return read(url, [("Content-Type", "text/html"), *headers], body, **options)


def urls(document):
    return [link.url.removeprefix("http://example.com") for link in document.links]


def pdf(text="", title="", link="", content=None):
    """A PDF of one page. `link` covers the text, and `content` is a deflated stream instead."""
    stream = content or zlib.compress(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
    note = f"<</Subtype/Link/Rect[40 690 560 720]/A<</S/URI/URI({link})>>>>" if link else ""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[%b]" % note.encode()
        + b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(stream), stream),
        f"<</Title({title})>>".encode(),
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = b"trailer<</Size 6/Root 1 0 R/Info 5 0 R>>\nstartxref\n%d\n%%%%EOF" % len(file)
    return file + table + trailer
