"""Search in two manuals, with the terms of each one's own index as queries.

    python -m benchmarks.passages [--crawls DIR] [--terms N] [--modes words,meaning,both] [SET...]

The index pages are not crawled. A search is right if one of the pages that the index gives for
the term is among the first three. The ranking was tuned on the set `postgresql-tuning` alone.
A folder that is named is kept, so that the next run need not crawl and embed again.
"""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser

import lagotto
from tests.support.nginx import docs, serve_folders

PACKAGES = {"postgresql": "postgresql-doc-15", "python": "python3-doc"}
SETS = ("postgresql-held-out", "python", "postgresql-tuning")
DENIED = ["*bookindex*", "*genindex*", "*py-modindex*", "*/_sources/*", "*/_downloads/*"]


def postgresql_entries(root):
    """Each term with the links that it has. A subentry follows the words of its parent."""

    def words(term):
        return term.text(deep=False).partition(",")[0]

    for term in LexborHTMLParser((root / "bookindex.html").read_text()).css(".indexdiv dt"):
        above = term.parent.parent
        parent = words(above.prev) if above.tag == "dd" else ""
        yield f"{parent} {words(term)}", term.css("a.indexterm")


def python_entries(root):
    """As above, without hints such as "(in module csv)", which nobody would type."""

    def own_links(item):
        return [child for child in item.iter() if child.tag == "a"]

    def words(item):
        text = item.text(deep=False).strip(" ,\n") or own_links(item)[0].text()
        return text.partition("(")[0]

    for item in LexborHTMLParser((root / "genindex-all.html").read_text()).css(".indextable li"):
        above = item.parent.parent
        parent = words(above) if above.tag == "li" else ""
        yield f"{parent} {words(item)}", own_links(item)


def queries(name):
    """The terms of a set with their pages, in an order that makes any start a fair sample."""
    manual, _, half = name.partition("-")
    entries = {"postgresql": postgresql_entries, "python": python_entries}[manual]
    pages = defaultdict(set)
    for term, links in entries(Path(docs(PACKAGES[manual]))):
        if links and re.match(r"\w", term := " ".join(term.split())):
            pages[term] |= {link.attributes["href"].partition("#")[0] for link in links}
    terms = sorted(pages, key=lambda term: crc32(term.encode()))
    chosen = {"tuning": terms[::2], "held-out": terms[1::2], "": terms}[half]
    return [(term, pages[term]) for term in chosen]


def crawl_of(manual, crawls):
    if not (folder := crawls / manual).exists():
        with serve_folders(docs(PACKAGES[manual])) as [origin]:
            lagotto.crawl(f"{origin}index.html", out=folder, deny=DENIED, delay=0, per_host=4)
    return lagotto.open(folder)


def share_right(crawl, terms, mode):
    right = 0
    for term, pages in terms:
        results = crawl.search(term, mode=mode, limit=3)
        right += any(urlsplit(result.url).path.lstrip("/") in pages for result in results)
    return right / len(terms)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET", help=", ".join(SETS))
    parser.add_argument("--crawls", type=Path, metavar="DIR")
    parser.add_argument("--terms", type=int, metavar="N", help="A sample of each set.")
    parser.add_argument("--modes", default="words,meaning,both")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            crawl = crawl_of(name.partition("-")[0], options.crawls or Path(scratch))
            terms = queries(name)[: options.terms]
            for mode in options.modes.split(","):
                start = time.process_time()
                share = share_right(crawl, terms, mode)
                each = (time.process_time() - start) / len(terms)
                print(
                    f"{share:.3f}  {name}, {len(terms)} terms, by {mode} "
                    f"({1000 * each:.0f} ms of CPU a query, with indexing)",
                    flush=True,
                )


if __name__ == "__main__":
    main()
