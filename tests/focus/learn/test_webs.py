"""`learn` on the shared test webs, scored by their labels. The benchmarks run them in full."""

import csv

import lagotto
from tests.support.model import model
from tests.support.needs import shared
from tests.support.webs import BREAD, DEPARTMENTS, serve_web


def test_from_bread_to_the_dinosaurs(out):
    with shared("webs/encyclopedia-labels.tsv").open(encoding="utf-8") as file:
        wanted = {url for url, label in csv.reader(file, delimiter="\t") if "Dinosaurs" in label}
    with serve_web("encyclopedia") as proxy:
        options = {"topic": "dinosaurs", "model": model().name, "max_pages": 88}
        crawl = lagotto.crawl(BREAD, out, proxy=proxy, delay=0, **options)
    relevant = {page.url for page in crawl.pages(relevant=True)}
    assert len(relevant & wanted) >= max(33, 0.8 * len(relevant))


def test_a_hunt_finds_more_papers_than_it_reads_pages(out):
    with serve_web("universities") as proxy:
        options = {"scope": "web", "target_type": "ps,pdf", "max_finds": 800}
        crawl = lagotto.crawl(DEPARTMENTS, out, proxy=proxy, delay=0, **options)
    assert sum(p.status == 200 and p.content_type == "text/html" for p in crawl.pages()) < 800
