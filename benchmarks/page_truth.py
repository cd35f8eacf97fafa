"""The answers that the page model is fitted to and scored against.

For whole sites they are CSS selectors and URL patterns, which a language model wrote from each
site's markup.
"""

import gzip
import json
import lzma
import re
from pathlib import Path
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator
from xxhash import xxh3_64_intdigest

from tests.support.needs import shared
from tests.support.nginx import DOCS


class Site(NamedTuple):
    name: str
    main: str
    """All that is outside this is furniture."""
    furniture: str
    """Furniture inside `main`."""
    paragraphs: str
    """What must be kept."""
    lists: str = ""
    """The paths of the list pages. A manual has none, and is not scored on them."""
    posts: str = ""


SITES = [
    Site("recipes", "main", "#nextprev, .taglist, .search-container", "article p, article li",
         r"/$|/tags/", r"/[^/]+/$"),
    Site("internetfreedom", "main", ".toc, .post-footer, .page-footer, .breadcrumbs",
         ".post-content p, .entry-content p", r"/$|/(tags|categories|page)/|/post/(page/|$)",
         r"/post/"),
    Site("digitalgov", "main",
         "nav, .dg-sidebar, .touchpoints-form-container, .dg-see-all-footer, .pagination",
         ".content p", r"/(topics|authors|sources)/.|.*/page/\d|/(news|events|resources)/$",
         r"/\d{4}/\d\d/\d\d/|/event/"),
    Site("eighteenf", "main", "aside, nav, .post-pagination, .post-pagination ~ *, .pagination",
         ".post-content p",
         r"/tags/|/blog/", r"/\d{4}/\d\d/"),
    Site("ccopensource", "main", "aside, nav, .related, .tags, .comments", "main > div > p",
         r"/blog/(authors|categories|series|entries/page)/|/blog/(entries/)?$", r".*/entries/."),
    Site("python3-doc", "div.body", "", "div.body p"),
    Site("postgresql-doc-15", "body", ".navheader, .navfooter", "p"),
    Site("sqlite3-doc", "body", "body > div.nosearch:first-of-type, .fancy_toc", "p"),
    Site("apache2-doc", "#page-content", ".toplang, #quickview, .top", "#page-content p"),
    Site("git-doc", "#header, #content", "#toc", "#content p"),
]  # fmt: skip


def pages_of(site, most=None):
    """The URL and the HTML of each page, in the order of a hash, so that any start is a sample."""
    if site.name in DOCS:
        root = Path(DOCS[site.name])
        pages = {
            f"http://{site.name}.example/{p.relative_to(root)}": p for p in root.rglob("*.html")
        }
    else:
        with gzip.open(shared(f"webs/sites/{site.name}.warc.gz")) as file:
            pages = {
                record.rec_headers["WARC-Target-URI"]: record.content_stream().read()
                for record in ArchiveIterator(file)
                if record.rec_type == "response"
                and record.http_headers.get_statuscode() == "200"
                and "html" in record.http_headers.get_header("content-type", "")
            }
    chosen = []
    for url in sorted(pages, key=lambda url: xxh3_64_intdigest(url.encode())):
        html = pages[url].read_bytes() if site.name in DOCS else pages[url]
        # The others only redirect.
        if len(html) > 1_000:
            chosen.append((url, html))
        if len(chosen) == most:
            break
    return chosen


def is_list(site, url):
    """None where the URL does not tell."""
    path = "/" + url.split("/", 3)[3]
    if site.lists and re.match(site.lists, path):
        return True
    return False if site.posts and re.match(site.posts, path) else None


def single_pages():
    """Pages of the Web Content Extraction Benchmark (Murrough Foley, 2026, CC BY 4.0)."""
    with lzma.open(shared("texts/pages.jsonl.xz")) as file:
        return [json.loads(line) for line in file]
