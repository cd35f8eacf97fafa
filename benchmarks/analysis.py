"""Categories, search and PageRank on a full crawl of the encyclopedia, against its labels.

    python -m benchmarks.analysis [--crawl DIR]

A folder that is named is kept, so that the next run need not crawl and embed again.
"""

import argparse
import csv
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import networkx

import lagotto
from lagotto.text.taxonomy.tree import within
from tests.support.needs import shared
from tests.support.webs import serve_web

FEWEST_MEMBERS = 15


def table(name):
    with shared(f"webs/{name}").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def full_crawl(folder, urls):
    """Every article is a seed, since some have no link that leads to them."""
    if not folder.exists():
        with serve_web("encyclopedia") as proxy:
            lagotto.crawl(urls, out=folder, proxy=proxy, delay=0, per_host=4)
    return lagotto.open(folder)


def category_accuracy(crawl, labels, model):
    """How often a page's best category, and its top level, is true. No category is a miss."""
    paths = sorted(set().union(*labels.values()))
    tree = "".join(f"[[category]]\npath = {json.dumps(path)}\n" for path in paths)
    crawl.categorize(text=tree, model=model)
    best = {page.url: page.categories[0] for page in crawl.pages() if page.categories}
    exact = [best.get(url) in true for url, true in labels.items()]
    top = [
        url in best and any(within(path, best[url].partition("/")[0]) for path in true)
        for url, true in labels.items()
    ]
    return statistics.mean(exact), statistics.mean(top)


def members(labels, label):
    return {url for url, true in labels.items() if any(within(path, label) for path in true)}


def precision_at_ten(crawl, labels, queries, mode):
    return statistics.mean(
        len({result.url for result in crawl.search(query, mode=mode)} & members(labels, label)) / 10
        for label, query in queries.items()
    )


def found_by_title(crawl, mode):
    """The share of pages that come first when their own title is the query."""
    pages = [page for page in crawl.pages() if page.status == 200][::15]
    firsts = [crawl.search(page.title, mode=mode, limit=1) for page in pages]
    return statistics.mean(
        bool(first) and first[0].url == page.url for page, first in zip(pages, firsts, strict=True)
    )


def pagerank_error(crawl):
    ours = {page.url: page.pagerank for page in crawl.rank()}
    graph = networkx.DiGraph()
    graph.add_nodes_from(ours)
    for url in ours:
        targets = {link.url for link in crawl.page(url)._document.links}
        graph.add_edges_from((url, target) for target in targets - {url} if target in ours)
    theirs = networkx.pagerank(graph, tol=1e-15, max_iter=1000)
    return sum(abs(ours[url] - theirs[url]) for url in ours)


def measure(folder):
    """Yields each measure's name, its value, and the least that it should be."""
    labels = defaultdict(set)
    for row in table("encyclopedia-labels.tsv"):
        labels[row["url"]].add(row["label"])
    crawl = full_crawl(folder, list(labels))
    topics = {row["label"]: row["topic"] for row in table("encyclopedia-topics.tsv")}
    others = {
        label: label.rpartition("/")[2].lower()
        for label in set().union(*labels.values()) - topics.keys()
        if len(members(labels, label)) >= FEWEST_MEMBERS
    }
    for mode, goal in (("words", 0.62), ("meaning", 0.80), ("both", 0)):
        for queries, least in ((topics, goal), (others, 0)):
            precision = precision_at_ten(crawl, labels, queries, mode)
            yield f"{mode}: precision at 10, {len(queries)} topics", precision, least
        yield f"{mode}: first by its own title", found_by_title(crawl, mode), 0
    for name, model, goals in (("no model", "none", (0, 0)), ("default model", None, (0.55, 0.78))):
        exact, top = category_accuracy(crawl, labels, model)
        yield f"{name}: best category is true", exact, goals[0]
        yield f"{name}: its top level is true", top, goals[1]
    error = pagerank_error(crawl)
    yield f"PageRank is within 1e-6 of networkx (L1 error {error:.1e})", float(error < 1e-6), 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crawl", type=Path, metavar="DIR")
    folder, missed = parser.parse_args().crawl, 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, value, goal in measure(folder or Path(scratch, "crawl")):
            missed += value < goal
            print(f"{value:.3f}  {name}{f'  BELOW {goal}' if value < goal else ''}", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
