"""The precision and recall of `relevant`, on topic crawls of the encyclopedia.

    python -m benchmarks.relevance                                       the 16 standard topics
    python -m benchmarks.relevance --tasks benchmarks/other-topics.tsv   12 others

Each crawl may fetch two pages for each that the editors filed under its topic. The judge's
final verdicts on the pages that it fetched are then compared with those labels.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.replay import crawl, encyclopedia_targets, scorer

THRESHOLDS = (0.5, 0.7, 0.9)


def run(task):
    """The share of the topic that was found, then precision and recall at each threshold."""
    start, targets = encyclopedia_targets(task)
    visits = []
    options = {"topic": task["topic"], "max_pages": 2 * len(targets)}
    final = crawl(
        "encyclopedia", start, options, lambda visit, engine: visits.append(visit)
    ).relevant
    wanted = np.array([visit.url in targets for visit in visits])
    relevance = np.array([final.get(visit.url, 0.0) for visit in visits])
    figures = [wanted.sum() / len(targets)]
    for threshold in THRESHOLDS:
        right = (wanted & (chosen := relevance >= threshold)).sum()
        figures += [right / max(chosen.sum(), 1), right / max(wanted.sum(), 1)]
    return figures


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--tasks", type=Path, help="a table of label, topic and start article")
    tasks = parser.parse_args().tasks or scorer().WEBS / "encyclopedia-topics.tsv"
    print("found", *(f"P@{t} R@{t}" for t in THRESHOLDS))
    rows = []
    for task in scorer().read_table(tasks):
        rows.append(run(task))
        print(*(f"{figure:5.2f}" for figure in rows[-1]), "", task["topic"], flush=True)
    print(*(f"{figure:5.2f}" for figure in np.mean(rows, axis=0)), " mean")


if __name__ == "__main__":
    main()
