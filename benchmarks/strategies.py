"""Score every strategy on the three test webs, and rewrite docs/performance.md's table and plot.

    python -m benchmarks.strategies --results DIR                 whatever DIR does not hold yet
    python -m benchmarks.strategies --results DIR --redo learn    that strategy again

The crawls are those of benchmarks.replay.
"""

import argparse
import json
import math
import re
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import replay
from lagotto.core.plots import Panel, draw
from lagotto.focus.strategies import STRATEGIES

PAGE, PLOT = replay.ROOT / "docs" / "performance.md", replay.ROOT / "docs" / "strategies.png"
POINTS = 200


def thinned(xs, ys):
    chosen = np.unique(np.linspace(0, len(xs) - 1, POINTS).astype(int))
    return [[xs[n] for n in chosen], [ys[n] for n in chosen]]


def topics(strategy):
    tasks = replay.tasks_of(replay.scorer().WEBS / "encyclopedia-topics.tsv")
    shares = [replay.encyclopedia_topic(task, {"strategy": strategy}) for task in tasks]
    last = [share[-1] for share in shares]
    curve = [np.linspace(0, 2, len(shares[0])).tolist(), (100 * np.mean(shares, axis=0)).tolist()]
    return {"mean": statistics.mean(last), "worst": min(last), "curve": curve}


def universities(hunt, strategy):
    pages, curve = replay.university_hunt(hunt, {"strategy": strategy})
    return {"pages": pages, "curve": thinned(*curve)}


def haystack(strategy):
    figures, files = replay.haystack_hunt({"strategy": strategy})
    return figures | {"curve": thinned(range(1, len(files) + 1), files)}


_SHARE = ("pages fetched", "% found")
TESTS = {  # how to run it, and its panel's title and axes
    "topics": (topics, "Encyclopedia: mean of 16 topics", "fetches per wanted page", "% found"),
    "papers": (partial(universities, "papers"), "Universities: papers, to 75%", *_SHARE),
    "media": (partial(universities, "media"), "Universities: audio and video, to 75%", *_SHARE),
    "courses": (partial(universities, "courses"), "Universities: course pages, to 75%", *_SHARE),
    "haystack": (haystack, "Generated haystack: MP3 files", "requests", "files found"),
}
COLUMNS = (  # heading, test, figure, format, which is best
    ("Topics: mean", "topics", "mean", ".2f", max),
    ("Topics: worst", "topics", "worst", ".2f", max),
    ("Papers", "papers", "pages", ",.0f", min),
    ("Media", "media", "pages", ",.0f", min),
    ("Courses", "courses", "pages", ",.0f", min),
    ("Haystack: pages a file", "haystack", "pages_per_file", ",.1f", min),
    ("Haystack: sites", "haystack", "sites", ",", max),
)


def table(results):
    rows = [["Strategy"], ["---"], *([f"`{name}`"] for name in STRATEGIES)]
    for heading, test, figure, form, best in COLUMNS:
        values = {name: result[figure] for name, result in results[test].items()}
        cells = {n: "never" if v == math.inf else format(v, form) for n, v in values.items()}
        cells |= {n: f"**{cells[n]}**" for n, v in values.items() if v == best(values.values())}
        column = [heading, "---:", *(cells.get(name, "not run") for name in STRATEGIES)]
        for row, cell in zip(rows, column, strict=True):
            row.append(cell)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def publish(folder):
    results = {test: {} for test in TESTS}
    for test in TESTS:
        for name in STRATEGIES:
            if (file := folder / f"{name}.{test}.json").exists():
                results[test][name] = json.loads(file.read_text())
    text = table(results)
    page = re.sub(r"(?m)^\| Strategy \| Topics.*(\n\|.*)*", text, PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")
    curves = {test: {n: r["curve"] for n, r in results[test].items()} for test in TESTS}
    draw([Panel(*labels, curves[test]) for test, (_, *labels) in TESTS.items()], PLOT)
    print(text)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--results", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--redo", nargs="+", choices=STRATEGIES, help="run just these, afresh")
    parser.add_argument("--tests", nargs="+", choices=TESTS, default=TESTS, help="run just these")
    arguments = parser.parse_args()
    arguments.results.mkdir(parents=True, exist_ok=True)
    for test in arguments.tests:
        for name in arguments.redo or STRATEGIES:
            file = arguments.results / f"{name}.{test}.json"
            if arguments.redo or not file.exists():
                began = time.process_time()
                result = TESTS[test][0](name)
                file.write_text(json.dumps(result))
                figures = {key: round(value, 2) for key, value in result.items() if key != "curve"}
                print(test, name, figures, f"{time.process_time() - began:.0f} s", flush=True)
    publish(arguments.results)


if __name__ == "__main__":
    main()
