"""PDF: the text, the title and the links."""

from lagotto.core.records import Document
from lagotto.extract.sniffing import PDF


def read_pdf(url: str, body: bytes, detail: bool) -> Document:
    import pypdfium2

    with pypdfium2.PdfDocument(body) as pdf:
        text = "\n".join(page.get_textpage().get_text_range() for page in pdf)
        return Document(PDF, pdf.get_metadata_value("Title"), text)
