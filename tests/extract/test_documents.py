import zlib
from datetime import UTC, datetime

import pytest

from lagotto.extract import isolation
from lagotto.extract.filenames import served_name
from lagotto.extract.markdown import to_markdown
from lagotto.extract.model.page import Selectors
from lagotto.extract.readers import read
from tests.support.documents import (
    DOCX,
    OOXML,
    RELATIONS,
    URL,
    docx,
    html,
    ooxml,
    pdf,
    relations,
    urls,
    zipped,
)

BINARY = "application/octet-stream"


def served(body, kind=BINARY, name="", url=URL):
    headers = [("Content-Type", kind), ("Content-Disposition", f'attachment; filename="{name}"')]
    return read(url, headers, body, model=Selectors())


def markdown(*arguments, **options):
    return to_markdown(served(*arguments, **options).content)


def xlsx():
    main = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
    rows = f"<row>{cell('Crop')}{cell('Rows')}</row><row>{cell('Leeks')}<c><v>3</v></c></row>"
    sheets = '<sheets><sheet name="Beds" sheetId="1" r:id="worksheet"/></sheets>'
    parts = {
        "xl/workbook.xml": f"<workbook {main}>{sheets}</workbook>",
        "xl/_rels/workbook.xml.rels": relations(worksheet="worksheets/a.xml"),
        "xl/worksheets/a.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
        "xl/worksheets/_rels/a.xml.rels": relations(hyperlink="http://a.org/leeks"),
    }
    return ooxml("xl/workbook.xml", parts)


def pptx():
    spaces = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATIONS}"'
    )
    slides = '<p:sldIdLst><p:sldId id="256" r:id="slide"/></p:sldIdLst>'
    shape = "<p:sp><p:txBody><a:p><a:r><a:t>Leeks</a:t></a:r></a:p></p:txBody></p:sp>"
    slide = f"<p:sld {spaces}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(slide="slides/a.xml"),
        "ppt/slides/a.xml": slide,
    }
    return ooxml("ppt/presentation.xml", parts)


def odt():
    space = 'xmlns:{0}="urn:oasis:names:tc:opendocument:xmlns:{0}:1.0"'.format
    body = "<office:body><office:text><text:p>Leeks</text:p></office:text></office:body>"
    root = f"office:document-content {space('office')} {space('text')}"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<{root}>{body}</office:document-content>",
            "meta.xml": "<m><creator>Ed</creator><initial-creator>Ann</initial-creator></m>",
        }
    )


def epub():
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": (
                '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>'
            ),
            "a.opf": (
                "<package><metadata><creator>Ann</creator></metadata><manifest>"
                '<item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest>'
                '<spine><itemref idref="c"/></spine></package>'
            ),
            "c.xhtml": "<html><body><p>Leeks</p></body></html>",
        }
    )


@pytest.mark.parametrize(
    ("body", "kind", "author"),
    [
        (docx("Leeks"), "wordprocessingml.document", None),
        (xlsx(), "spreadsheetml.sheet", None),
        (pptx(), "presentationml.presentation", None),
        (odt(), "opendocument.text", "Ann"),
        (epub(), "epub+zip", "Ann"),
        (rb"{\rtf1\ansi Leeks\par}", "rtf", None),
    ],
    ids=["docx", "xlsx", "pptx", "odt", "epub", "rtf"],
)
def test_each_office_format_is_known_by_its_content_and_read(body, kind, author):
    document = served(body)
    assert document.content_type.endswith(kind) and document.properties.author == author
    assert "Leeks" in document.text and "Leeks" in document.main_text
    assert (document.problem, document.kind) == ("", "document")


def test_a_word_file_keeps_its_structure_links_and_properties():
    run = "<w:r><w:t>{}</w:t></w:r>".format
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    markup = (
        f'<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>{run("Soil")}</w:p>'
        f'<w:p>{run("10")}{raised}</w:p><w:p><w:hyperlink r:id="hyperlink">{run("More")}'
        "</w:hyperlink></w:p>"
    )
    properties = (
        "<title>Document1</title><creator>Ann Lee</creator><keywords>soil; seed</keywords>"
        "<created>2021-03-14T09:00:00Z</created>"
    )
    body = docx("&lt;b&gt; at http://b.org/x", markup, properties=properties)
    document = served(body, DOCX)
    assert markdown(body).startswith("# Soil\n\n10<sup>6</sup>\n\n[More](http://a.org/)")
    assert document.text.endswith("<b> at http://b.org/x")
    assert (document.title, urls(document)) == ("Soil", ["http://a.org/", "http://b.org/x"])
    assert document.properties == (
        "Ann Lee",
        ("soil", "seed"),
        datetime(2021, 3, 14, 9, 0, 0, 0, UTC),
    )


def test_a_workbook_has_tables_and_the_links_of_its_cells():
    assert "| Crop | Rows |" in markdown(xlsx()) and "| Leeks | 3 |" in markdown(xlsx())
    assert urls(served(xlsx())) == ["http://a.org/leeks"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: docx("Leeks")[:300], "damaged"),
        (lambda: b"no document", "damaged"),
        (lambda: docx(markup=" " * 150_000_000), "too much"),
        (lambda: docx(markup="<w:sdt>" * 100_000), "too much"),
    ],
    ids=["cut", "text", "zip bomb", "nesting"],
)
def test_a_file_that_cannot_be_read_has_the_cause_and_the_next_is_read(body, cause):
    assert cause in served(body(), DOCX).problem
    assert served(docx("fine")).text == "fine"


@pytest.mark.parametrize("fault", ["time.sleep(60)", "os.abort()"])
def test_a_parser_that_hangs_or_crashes_is_replaced(tmp_path, fault):
    (tmp_path / "faulty.py").write_text(
        "import os, time\nMAX_STEP_SECONDS = 2\ndef answer(data, layout):\n"
        f"    yield {{'text': 'a'}}\n    if data: {fault}\n    yield {{'problem': ''}}\n"
    )
    worker = isolation._Worker(tmp_path / "faulty.py")
    assert worker.ask(b"bad", False) == [{"text": "a"}]
    assert worker.ask(b"", False) == [{"text": "a"}, {"problem": ""}]
    worker.stop()


@pytest.mark.parametrize(
    ("body", "kind", "name"),
    [
        ("Crop,Rows\nPöree,3".encode(), "text/csv", ""),
        ("sep=;\nCrop;Rows\nPöree;3\n;\n".encode(), "text/csv", ""),
        ("Crop;Rows\r\nPöree;3\r\n".encode("cp1252"), "text/csv; charset=windows-1252", ""),
        ("Crop\tRows\nPöree\t3".encode("utf-16"), BINARY, "a.tsv"),
        ('"Crop","Rows"\n"Pöree","3"'.encode("utf-8-sig"), "application/vnd.ms-excel", ""),
        ("Crop,Rows\nPöree,3".encode(), "text/html", "a.csv"),
        ("<table><tr><th>Crop<th>Rows<tr><td>Pöree<td>3".encode(), "application/vnd.ms-excel", ""),
        ('[{"Crop": "Pöree", "Rows": 3}]'.encode(), "application/json", ""),
        ('{"Crop": "x", "Rows": 1}\n{"Rows": 3, "Crop": "Pöree"}'.encode(), BINARY, "a.jsonl"),
    ],
)
def test_data_is_a_table_however_it_was_saved(body, kind, name):
    text = markdown(body, kind, name)
    assert text.startswith("| Crop | Rows |\n") and text.endswith("| Pöree | 3 |")


def test_data_has_the_urls_of_its_values():
    assert urls(served(b"a,b\nhttp://a.org/x,3", "text/csv")) == ["http://a.org/x"]
    document = served(
        rb'{"name": "Beds", "a": {"at": "http:\/\/a.org\/x", "n": [1.50, null]}}', "a/b+json"
    )
    assert document.text == "name: Beds\na / at: http://a.org/x\na / n: 1.50, null"
    assert (document.title, urls(document)) == ("Beds", ["http://a.org/x"])


@pytest.mark.parametrize("body", [b'{"leeks": ', b"[" * 100_000 + b"leeks"], ids=["cut", "deep"])
def test_what_is_not_json_is_plain_text(body):
    assert served(body, "application/json").text == body.decode().strip()


def drawn(*lines, **options):
    """Each line is a size, then the text of its columns."""
    stream, y = "", 760
    for size, *cells in lines:
        y -= 1.3 * size
        for column, text in enumerate(cells):
            stream += f"BT /F 1 Tf {size} 0 0 {size} {50 + 150 * column} {y} Tm ({text}) Tj ET "
    return pdf(content=zlib.compress(stream.encode()), **options)


def test_a_pdf_has_headings_paragraphs_and_tables():
    rows = [(10, "Crop", "Rows"), (10, "Leeks", "3"), (10, "Broad beans", "12")]
    prose = [(10, "Yields rose on"), (10, "most plots.")]
    assert markdown(drawn((20, "Harvest"), *prose, (14, "Beds"), *rows)) == (
        "# Harvest\n\nYields rose on most plots.\n\n## Beds\n\n"
        "| Crop | Rows |\n| --- | --- |\n| Leeks | 3 |\n| Broad beans | 12 |"
    )


@pytest.mark.parametrize(
    "title",
    ["", "Untitled-1", "PowerPoint Presentation", "Microsoft Word - a", "Slide 1", "my a.docx"],
)
def test_a_pdfs_junk_title_gives_way_to_its_largest_text(title):
    body = drawn((9, "Plot Society"), (20, "Harvest"), (20, "report"), (9, "Text"), title=title)
    assert served(body).title == "Harvest report"


@pytest.mark.parametrize("title", ["Document control", "Untitled works of Klee", "Book of leeks"])
def test_a_pdfs_real_title_stays(title):
    assert served(pdf("Text", title)).title == title


def test_a_pdf_has_its_properties():
    info = "/Author(Ann Lee)/Keywords(soil, seed)/CreationDate(D:20210314100000+01'00')"
    created = datetime(2021, 3, 14, 9, tzinfo=UTC)
    assert served(pdf("Text", info=info)).properties == ("Ann Lee", ("soil", "seed"), created)


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("attachment; filename=a.pdf", "a.pdf"),
        ('inline; FileName="a; b.pdf"', "a; b.pdf"),
        ("filename=a b.pdf", "a b.pdf"),
        ("attachment; filename*=UTF-8''%E2%82%AC.pdf; filename=e.pdf", "€.pdf"),
        ("attachment; filename=e.pdf; filename*=iso-8859-1'en'%A3.pdf", "£.pdf"),
        ('attachment; filename="€.pdf"'.encode().decode("latin-1"), "€.pdf"),
        ('attachment; filename="=?UTF-8?B?4oKsLnBkZg==?="', "€.pdf"),
        ('attachment; filename="..%2F..%5Ca%0A.pdf"', "a.pdf"),
        ('attachment; filename=".."', ""),
        ("attachment", ""),
    ],
)
def test_a_files_name_comes_from_content_disposition(value, name):
    assert served_name([("Content-Disposition", value)]) == name


@pytest.mark.parametrize(
    ("reference", "found"),
    [
        ("/pdfjs/web/viewer.html?file=%2Fa.pdf#page=2", ["/a.pdf"]),
        ("/pdfjs/web/viewer.html?file=../a.pdf", ["/pdfjs/a.pdf"]),
        ("//b.org/gview?embedded=true&url=http://example.com/get%3Fid=7", ["/get?id=7"]),
        ("/download.php?file=a.pdf", []),
        ("/viewer.html?file=javascript:a.pdf", []),
    ],
)
def test_the_file_in_a_viewers_url_is_a_link(reference, found):
    assert urls(html(f'<iframe src="{reference}"></iframe>'))[1:] == found
