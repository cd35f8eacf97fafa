"""Score every strategy on the three test webs, and rewrite docs/performance.md's table and plot.

    python -m benchmarks.strategies --results DIR                 whatever DIR does not hold yet
    python -m benchmarks.strategies --results DIR --redo learn    that strategy again

The webs and their measures come from ../shared/tools. Each crawl runs through the real engine,
with the web's own code answering in place of a socket, and is scored from the requests alone.
"""

import argparse
import dataclasses
import gc
import importlib
import json
import math
import re
import statistics
import sys
import time
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from lagotto.compare.replay import Remembering, replay
from lagotto.core.plots import Panel, draw
from lagotto.core.records import Response
from lagotto.engine.plan import make_plan
from lagotto.focus.strategies import STRATEGIES
from lagotto.text.embedder import load_embedder

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT.parent / "shared" / "tools"
PAGE, PLOT = ROOT / "docs" / "performance.md", ROOT / "docs" / "strategies.png"
HAYSTACK_REQUESTS = 50_000
POINTS = 200
FILES = {"papers": ("ps,pdf", 3148), "media": ("mpg,mov,au,wav", 269)}
"""The types to hunt, and how many such files the links reach."""
COURSES = 237


@cache
def scorer():
    sys.path.append(str(TOOLS))
    sys.dont_write_bytecode = True
    return importlib.import_module("focus_score")


@cache
def web(name):
    scorer()
    return importlib.import_module("testweb").open_web(name)


@cache
def embedder():
    return Remembering(load_embedder(None, sys.exit, progress=True))


def crawl(web_name, seeds, options, enough=lambda visit: False):
    """The requests of one crawl as the server saw them, robots.txt aside."""
    log = []

    def answer(request):
        reply = web(web_name)(request.url)
        if not request.url.endswith("/robots.txt"):
            kind = reply.content_type.partition(";")[0]
            log.append(scorer().Request(str(reply.status), kind, request.url))
        headers = [("Content-Type", reply.content_type)]
        headers += [("Location", reply.location)] * bool(reply.location)
        return Response(request, reply.status, headers=headers, body=reply.body)

    plan = make_plan(seeds, options)
    parts = dataclasses.replace(plan.parts, embedder=embedder)
    replay(dataclasses.replace(plan, parts=parts), answer, enough)
    return log


def thinned(xs, ys):
    chosen = np.unique(np.linspace(0, len(xs) - 1, POINTS).astype(int))
    return [[xs[n] for n in chosen], [ys[n] for n in chosen]]


@cache
def reachable(start):
    return scorer().reachable(web("encyclopedia"), start)


def topics(strategy):
    shares, steps = [], np.linspace(0, 2, 41)
    for task in scorer().read_table(scorer().WEBS / "encyclopedia-topics.tsv"):
        start = scorer().WIKI + task["start"]
        targets = set(scorer().labelled("encyclopedia", task["label"])) & reachable(start)
        options = {"strategy": strategy, "topic": task["topic"], "max_pages": 2 * len(targets)}
        pages = [r.url for r in crawl("encyclopedia", start, options) if r.is_page]
        found = [len(targets.intersection(pages[: round(s * len(targets))])) for s in steps]
        shares.append([count / len(targets) for count in found])
    last = [share[-1] for share in shares]
    curve = [steps.tolist(), (100 * np.mean(shares, axis=0)).tolist()]
    return {"mean": statistics.mean(last), "worst": min(last), "curve": curve}


def universities(hunt, strategy):
    if hunt == "courses":
        courses = scorer().labelled("universities", "course")
        options, total, is_target = {"like": courses[:3]}, COURSES, set(courses).__contains__
    else:
        types, total = FILES[hunt]
        options = {"target_type": types}
        is_target = re.compile(rf"http:.*\.({types.replace(',', '|')})", re.IGNORECASE).fullmatch
    needed, seen = round(0.75 * total), set()

    def enough(visit):
        if visit.status == 200 and is_target(visit.url):
            seen.add(visit.url)
        return len(seen) >= needed

    options |= {"strategy": strategy, "scope": "web"}
    log = crawl("universities", scorer().DEPARTMENTS, options, enough)
    found, shares = set(), []
    for request in log:
        if request.status == "200" and is_target(request.url):
            found.add(request.url)
        shares.append(100 * min(len(found), needed) / total)
    curve = thinned(list(accumulate(int(request.is_page) for request in log)), shares)
    return {"pages": scorer().pages_until(log, is_target, needed), "curve": curve}


def haystack(strategy):
    options = {"strategy": strategy, "scope": "web", "target_type": "mp3"}
    log = crawl("haystack:1", "http://start.example/", options | {"max_pages": HAYSTACK_REQUESTS})
    is_file = [int(request.content_type == "audio/mpeg") for request in log]
    files = {request.url for request in log if request.content_type == "audio/mpeg"}
    return {
        "pages_per_file": (len(log) - sum(is_file)) / len(files) if files else math.inf,
        "sites": len({url.split("/")[2] for url in files}),
        "curve": thinned(range(1, len(log) + 1), list(accumulate(is_file))),
    }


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
    if not TOOLS.is_dir():
        sys.exit(f"The test webs are missing: {TOOLS} does not exist.")
    # The webs are millions of objects, which the collector would walk again and again.
    gc.set_threshold(500_000)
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
