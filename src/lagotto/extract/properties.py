"""What a PDF or an office file states about itself, without its program's defaults."""

import re
from collections.abc import Mapping, Sequence

from lagotto.core.records import Properties
from lagotto.extract.authors import join_names
from lagotto.extract.links import squeeze
from lagotto.extract.published import stated_date
from lagotto.extract.subjects import split_tags

Stated = Mapping[str, Sequence[str]]
"""`title`, `authors`, `keywords` and `created`, as a worker sends them."""
# PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
_NOT_TEXT = re.compile(r"[\x00-\x08\r\ufffe\ud800-\udfff]")
_DEFAULT_TITLE = re.compile(
    r"[\W\d_]*|\W*(?:untitled|unknown|unnamed|none|null|no title|title|default|print|sans titre"
    r"|unbenannt|ohne titel|sin t[ií]tulo|senza titolo|sem t[ií]tulo|naamloos|無題|无标题"
    r"|(?:(?:untitled|new|blank|microsoft|word|pdf|scanned|adobe|powerpoint)[ -])*"
    r"(?:do[ck]ument[oe]?|pr[eéä]sentation|spreadsheet|image|scan|slide|folie|diapositiv[ae]|sheet"
    r"|tabelle|feuil|hoja|book|mappe|layout|page|doc|img)(?: powerpoint)?|full page photo"
    r"|presentación de powerpoint)[\W\d_]*"
    r"|microsoft (?:office )?\w+ - .*|(?:[a-z]:\\|\\\\|file:).*|[\da-f-]{16,}|\w+_\w+_\w*\d\w*"
    r"|.*\.(?:dvi|docx?|xlsx?|pptx?|od[tsp]|rtf|tex|pdf|e?ps|indd|qx[dp]|pmd|cdr|tiff?|jpe?g|tmp)",
    re.I,
)
_LONGEST_TITLE = 1_000


def printable(text: str) -> str:
    return _NOT_TEXT.sub("", text)


def title_of(*candidates: str) -> str:
    """The first that is a title, and not a file name or what a program puts in by itself."""
    titles = (squeeze(printable(text[:_LONGEST_TITLE])) for text in candidates)
    return next((title for title in titles if not _DEFAULT_TITLE.fullmatch(title[:200])), "")


def properties_of(stated: Stated) -> Properties:
    authors, keywords, created = (
        [printable(text) for text in stated.get(key, ())]
        for key in ("authors", "keywords", "created")
    )
    published = stated_date(created[0]) if created else None
    return Properties(join_names(authors), tuple(split_tags(keywords)), published)
