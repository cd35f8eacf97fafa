"""Small documents, built for tests of reading."""

import io
import zipfile
import zlib

from lagotto.extract.readers import read

URL = "http://example.com/a/page.html"


def html(markup, url=URL, headers=(), **options):
    body = markup.encode() if isinstance(markup, str) else markup
    return read(url, [("Content-Type", "text/html"), *headers], body, **options)


def urls(document):
    return [link.url.removeprefix("http://example.com") for link in document.links]


def pdf(text="", title="", link="", content=None, info=""):
    """A PDF of one page. `link` covers the text, and `content` is a deflated stream instead."""
    stream = content or zlib.compress(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
    note = f"<</Subtype/Link/Rect[40 690 560 720]/A<</S/URI/URI({link})>>>>" if link else ""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Annots[%b]" % note.encode()
        + b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(stream), stream),
        f"<</Title({title}){info}>>".encode(),
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = b"trailer<</Size 6/Root 1 0 R/Info 5 0 R>>\nstartxref\n%d\n%%%%EOF" % len(file)
    return file + table + trailer


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def relations(**targets):
    """The ids are the types."""
    items = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{items}</Relationships>'


def ooxml(main, parts):
    types = f'<Types xmlns="{OOXML}/package/2006/content-types"/>'
    return zipped(
        {"[Content_Types].xml": types, "_rels/.rels": relations(officeDocument=main), **parts}
    )


def docx(text="", markup="", link="http://a.org/", properties=""):
    spaces = f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}"'
    body = f"{markup}<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
    heading = '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {spaces}>{heading}</w:styles>",
        "word/_rels/document.xml.rels": relations(hyperlink=link, styles="styles.xml"),
        "docProps/core.xml": f"<coreProperties>{properties}</coreProperties>",
    }
    return ooxml("word/document.xml", parts)
