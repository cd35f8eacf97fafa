"""`learn` on the test encyclopedia, scored by its labels. The benchmarks run all the webs."""

import csv

import lagotto
from tests.support.model import model
from tests.support.needs import shared
from tests.support.webs import BREAD, serve_web


def test_from_bread_to_the_dinosaurs(out):
    with shared("webs/encyclopedia-labels.tsv").open(encoding="utf-8") as file:
        wanted = {url for url, label in csv.reader(file, delimiter="\t") if "Dinosaurs" in label}
    with serve_web("encyclopedia") as proxy:
        options = {"topic": "dinosaurs", "model": model().name, "max_pages": 88}
        crawl = lagotto.crawl(BREAD, out, proxy=proxy, delay=0, **options)
    relevant = {page.url for page in crawl.pages(relevant=True)}
    assert len(relevant & wanted) >= max(33, 0.8 * len(relevant))
