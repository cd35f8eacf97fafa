"""Fit the page model's trees, and score them by cross-validation over hosts.

    pip install lightgbm
    python -m scripts.fit_page_model [--folds 5] [--keep FOLDER]

With --keep, each fold's weights are written to a folder, for `benchmarks.reading --left-out`.
"""

import argparse
import gc
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import mean
from zlib import crc32

import lightgbm
import numpy as np
from selectolax.lexbor import LexborHTMLParser

from benchmarks.page_truth import SITES, is_list, pages_of, single_pages
from lagotto.extract.links import Resolver
from lagotto.extract.model import content
from lagotto.extract.model.features import Features
from lagotto.extract.model.trees import LEAVES, Forest
from lagotto.extract.model.walk import Box, Outline, outline_of

PAGES_A_SITE = 50
BLOCKS_A_PAGE = 50
KIND_OF_TYPE = {"listing": "list", "collection": "list", "documentation": "document"}
KIND_OF_TYPE |= {"service": "other"}


@dataclass
class Example:
    group: int
    """Examples of one host have the same, and so fall into the same fold."""
    url: str
    title: str
    outline: Outline
    labels: np.ndarray
    kind: str | None = None
    truth: Counter | None = None
    """The words of the main text, for the pages that are scored."""

    def __post_init__(self):
        self.features = Features(self.url, self.title, self.outline)
        self.table = self.features.first_table()
        # A page's score is an F1 of words, so a block counts by its share of the main text.
        size = self.features.size
        weights = (np.minimum(size, 600) + 20) * (size > 0) / (size @ self.labels + 300)
        weights *= min(1, 3 / (weights.sum() + 1e-9))
        drawn = np.minimum(1, BLOCKS_A_PAGE * weights / (weights.sum() + 1e-9))
        self.rows = np.random.default_rng(len(size)).random(len(size)) < drawn
        self.weights = weights[self.rows] / drawn[self.rows]


def words(text):
    return re.findall(r"\w+", text.lower())


def runs(tokens, length):
    return list(zip(*(tokens[n:] for n in range(length)), strict=False))


def labels_of(blocks, main_text):
    """How much of each block the answer has. Of several copies, the best placed are chosen."""
    truth = words(main_text)
    triples, joined = set(runs(truth, 3)), f" {' '.join(truth)} "
    lines = {" ".join(words(line)) for line in main_text.splitlines()}
    labels, copies, short = np.zeros(len(blocks)), defaultdict(list), []
    for number, block in enumerate(blocks):
        tokens = words(block.text)
        text = " ".join(tokens)
        if len(tokens) > 4:
            labels[number] = sum(run in triples for run in runs(tokens, 3)) / (len(tokens) - 2)
        elif tokens and f" {text} " in joined:
            labels[number] = 1
            short += [] if text in lines else [number]
        if labels[number] > 0.5:
            copies[text].append(number)
    sizes = np.array([len(block.text) + 1 for block in blocks])
    sure = labels * [len(block.text) > 40 for block in blocks]
    window = [1, 2, 3, 4, 0, 4, 3, 2, 1]
    around = np.convolve(sure * sizes, window)[4:-4] / (np.convolve(sizes, window)[4:-4] + 1)
    labels[short] *= around[short] > 0.3
    for text, numbers in copies.items():
        if len(numbers) > 1:
            numbers.sort(key=lambda number: -around[number] - bool(blocks[number].level))
            labels[numbers[max(1, joined.count(f" {text} ")) :]] = 0
    return np.clip((labels - 0.2) / 0.6, 0, 1)


def part_of(example, keep, with_hints=True):
    """The page with only some of its blocks."""
    outline, index = example.outline, [0, *accumulate(map(int, keep))]
    boxes = [Box(index[a], index[b], h * with_hints) for a, b, h in outline.boxes]
    numbers = np.flatnonzero(keep)
    part = Outline(
        [outline.blocks[number] for number in numbers],
        [box for box in boxes if box.end > box.start],
        [outline.inner_hints[number] * with_hints for number in numbers],
        menus=[index[number] for number in outline.menus if keep[number]],
    )
    return Example(example.group, example.url, example.title, part, example.labels[numbers])


def variants(example, chance):
    """The benchmark has few short pages, and none without furniture, so some are made."""
    wanted = example.labels > 0.5
    if wanted.sum() < 4 or example.kind == "list":
        return []
    draw, first = chance.random(), np.cumsum(wanted) <= chance.choice([2, 3, 5, 8])
    numbers = np.flatnonzero(wanted)
    within = np.zeros(len(wanted), bool)
    within[numbers[0] : numbers[-1] + 1] = True
    if draw < 0.15:
        return [part_of(example, first | ~within)]
    if draw < 0.25:
        return [part_of(example, wanted & (first | (draw < 0.2)), with_hints=False)]
    return []


def parse(html):
    tree = LexborHTMLParser(html)
    title = tree.css_first("title")
    return tree, title.text() if title else ""


def single_examples():
    chance = random.Random(0)
    for page in single_pages():
        tree, title = parse(page["html"])
        outline = outline_of(tree.body, Resolver(page["url"]), skim=True)
        if outline.blocks:
            host = page["url"].split("/")[2].removeprefix("www.")
            labels = labels_of(outline.blocks, page["main_text"])
            kind, truth = KIND_OF_TYPE.get(page["type"], page["type"]), words(page["main_text"])
            group = crc32(host.encode())
            yield (
                example := Example(group, page["url"], title, outline, labels, kind, Counter(truth))
            )
            yield from variants(example, chance)


def site_examples():
    for group, site in enumerate(SITES):
        for url, html in pages_of(site, PAGES_A_SITE * (2 if site.lists else 1)):
            tree, title = parse(html[:150_000])
            main, furniture = (
                outline_of(tree.body, Resolver(url), tree.css(selector or "none"), skim=True)
                for selector in (site.main, site.furniture)
            )
            if main.selected and len(main.blocks) == len(furniture.blocks):
                labels = np.zeros(len(main.blocks))
                for outline, label in ((main, 1), (furniture, 0)):
                    for start, end, _ in outline.selected:
                        labels[start:end] = label
                kind = {True: "list", False: "article", None: None}[is_list(site, url)]
                if not site.lists and not re.search("index|contents|toc", url):
                    kind = "document"
                yield Example(group, url, title, main, labels, kind)


def forest_of(booster):
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    shape = (LEAVES - 1, len(trees))
    forest = Forest(
        *(np.zeros(shape, kind) for kind in (np.int16, np.float32, np.uint16)),
        np.zeros((len(trees), LEAVES), np.float32),
    )

    def place(node, tree, first):
        """Returns the number after that of the node's last leaf."""
        if "leaf_value" in node:
            forest.values[tree, first] = node["leaf_value"]
            return first + 1
        middle, test = place(node["left_child"], tree, first), (node["split_index"], tree)
        forest.features[test], forest.thresholds[test] = node["split_feature"], node["threshold"]
        forest.left_leaves[test] = (1 << middle) - (1 << first)
        return place(node["right_child"], tree, middle)

    for number, tree in enumerate(trees):
        place(tree, number, 0)
    return forest


def boost(table, labels, weights, trees, **settings):
    settings = {
        "objective": "cross_entropy",
        "num_leaves": LEAVES,
        "max_bin": 31,
        "verbose": -1,
        "feature_fraction": 0.3,
        "num_threads": 1,
        "seed": 0,
        "use_missing": False,
        "force_col_wise": True,
        "bin_construct_sample_cnt": 20_000,
        **settings,
    }
    data = lightgbm.Dataset(table.T, labels, weight=weights / weights.mean(), params=settings)
    return forest_of(lightgbm.train(settings, data, trees))


def fit(examples):
    labels = np.concatenate([example.labels[example.rows] for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    settings = {"min_data_in_leaf": 150, "lambda_l2": 50}
    table = np.hstack([example.table[:, example.rows] for example in examples])
    trees = {"first": boost(table, labels, weights, 50, learning_rate=0.2, **settings)}
    tables = [e.features.second_table(e.table, trees["first"].chances(e.table)) for e in examples]
    table = np.hstack([table[:, e.rows] for table, e in zip(tables, examples, strict=True)])
    trees["second"] = boost(table, labels, weights, 80, learning_rate=0.1, **settings)
    columns, kinds = [], []
    for example, table in zip(examples, tables, strict=True):
        if example.kind:
            chances = trees["second"].chances(table)
            series = content.series_in(example.url, example.outline, example.features, chances)
            columns.append(example.features.page_table(chances, series))
            kinds.append(example.kind)
    for kind in content.KINDS:
        labels = np.array(kinds) == kind
        size, rate = (150, 0.06) if kind == "list" else (40, 0.15)
        settings = {"learning_rate": rate, "min_data_in_leaf": 12, "feature_fraction": 0.2}
        trees[kind] = boost(np.hstack(columns), labels, np.ones(len(kinds)), size, **settings)
    return trees


def score(examples, trees, scores):
    for example in examples:
        if example.truth is None:
            continue
        chances = content.chances_of(example.features, trees)
        flags, kind, _ = content.decide(
            example.url, example.outline, example.features, chances, trees
        )
        kept = (
            block.text for block, flag in zip(example.outline.blocks, flags, strict=True) if flag
        )
        ours, truth = Counter(words(" ".join(kept))), example.truth
        f1 = 2 * (ours & truth).total() / (ours.total() + truth.total()) if truth else not ours
        scores["main text"].append(f1)
        scores[f"main text, {example.kind}"].append(f1)
        scores["kind"].append(kind == example.kind)
        name = "lists seen" if example.kind == "list" else "others taken for lists"
        scores[name].append(kind == "list")


def save(trees, path):
    arrays = {
        f"{n}.{part}": a for n, forest in trees.items() for part, a in forest._asdict().items()
    }
    np.savez_compressed(path, **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    # Nothing here is garbage, so looking for some only takes time.
    gc.disable()
    examples = [*single_examples(), *site_examples()]
    save(fit(examples), content.WEIGHTS)
    scores = defaultdict(list)
    for fold in range(args.folds):
        trees = fit([example for example in examples if example.group % args.folds != fold])
        score([e for e in examples if e.group % args.folds == fold], trees, scores)
        if args.keep:
            args.keep.mkdir(exist_ok=True)
            save(trees, args.keep / f"{fold}.npz")
    for name, values in sorted(scores.items()):
        print(f"{name}: {mean(values):.3f} of {len(values)} pages")


if __name__ == "__main__":
    main()
