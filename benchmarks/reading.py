"""How well the page model reads whole sites, and what it costs beside trafilatura.

    python -m benchmarks.reading sites [--pages 200] [--left-out FOLDER] [--show]
    python -m benchmarks.reading cpu [--every 10]        (needs `pip install trafilatura`)

--left-out takes the folder of `scripts.fit_page_model --keep`, and reads each site with the weights
that were fitted without it.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.page_truth import SITES, is_list, pages_of, single_pages
from lagotto.extract.markdown import to_markdown
from lagotto.extract.model import content
from lagotto.extract.model.page import Selectors
from lagotto.extract.model.template import Template
from lagotto.extract.readers import html_of, read
from lagotto.store.model import SAMPLE

HEADERS = [("Content-Type", "text/html")]


def letters(text):
    return re.sub(r"[\W_]+", "", text)


def answers(site, html):
    """The letters of the paragraphs, of all the content, and of all the page."""
    tree = LexborHTMLParser(html_of(HEADERS, html))
    tree.strip_tags(["script", "style", "svg", "select"])
    whole = letters(tree.body.text())
    for node in reversed(tree.css(site.furniture) if site.furniture else []):
        node.decompose(recursive=False)
    paragraphs = [letters(node.text()) for node in tree.css(site.paragraphs)]
    wanted = "".join(letters(node.text()) for node in tree.css(site.main))
    return [paragraph for paragraph in paragraphs if paragraph], wanted, whole


def tally(counts, truth, main_text, show):
    """A line is furniture if the page has it, and the page's content does not."""
    paragraphs, wanted, whole = truth
    kept = letters(main_text)
    lines = [line for line in main_text.splitlines() if letters(line) not in wanted]
    furniture = [line for line in lines if letters(line) in whole]
    lost = [paragraph for paragraph in paragraphs if paragraph not in kept]
    counts.update(pages=1, furnished=bool(furniture), paragraphs=len(paragraphs), lost=len(lost))
    if show and (furniture or lost):
        print(
            " ", show, [line[:50] for line in furniture[:3]], len(lost), [p[:40] for p in lost[:2]]
        )


def report(name, counts):
    kept = 1 - counts["lost"] / counts["paragraphs"]
    line = f"{name:28} furniture on {counts['furnished']} of {counts['pages']} pages"
    line += f", paragraphs kept {kept:.3f}"
    if counts["lists"]:
        line += f", lists seen {counts['seen']} of {counts['lists']}"
        line += f", posts taken for lists {counts['mistaken']} of {counts['posts']}"
    print(line, flush=True)


def sites(args):
    totals, alone = Counter(), Counter()
    folds = sorted(args.left_out.glob("*.npz")) if args.left_out else [content.WEIGHTS]
    for number, site in enumerate(SITES):
        content.WEIGHTS = folds[number % len(folds)]
        content.forests.cache_clear()
        pages = pages_of(site, args.pages)
        documents = [
            read(url, HEADERS, html, model=Selectors(), only_model=True) for url, html in pages
        ]
        template, counts = Template(), Counter()
        for document in documents[:SAMPLE]:
            template.learn(document)
        for (url, html), document in zip(pages, documents, strict=True):
            truth = answers(site, html)
            if not truth[1]:
                continue
            tally(alone, truth, document.main_text, "")
            tally(counts, truth, template.apply(document).main_text, args.show and url)
            taken, expected = document.kind == "list", is_list(site, url)
            if expected is not None:
                counts.update(
                    {"lists": 1, "seen": taken} if expected else {"posts": 1, "mistaken": taken}
                )
                if args.show and taken != expected:
                    print(" ", url, "is taken for", document.kind)
        report(site.name, counts)
        totals += counts
    report("all", totals)
    report("all, without the template", alone)


def cpu(args):
    import trafilatura

    def ours(page):
        document = read(
            page["url"], HEADERS, page["html"].encode(), model=Selectors(), only_model=True
        )
        return document.main_text, to_markdown(document.content)

    readers = {"Lagotto": ours, "trafilatura": lambda page: trafilatura.extract(page["html"])}
    pages, seconds = single_pages()[:: args.every], Counter()
    for reader in readers.values():
        reader(pages[0])
    for page in pages:
        for name, reader in readers.items():
            began = time.process_time()
            reader(page)
            seconds[name] += time.process_time() - began
    for name, total in seconds.items():
        print(f"{name}: {1000 * total / len(pages):.1f} ms, {total / seconds['trafilatura']:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sites", "cpu"])
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--every", type=int, default=10)
    parser.add_argument("--left-out", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    {"sites": sites, "cpu": cpu}[arguments.measure](arguments)
