"""Fit the weights that `learn` starts with, and write src/lagotto/focus/learn/priors.tsv.

    python -m benchmarks.fit_priors DIR --collect      crawl with today's priors, keep samples, fit
    python -m benchmarks.fit_priors DIR                fit to the samples that DIR holds
    python -m benchmarks.fit_priors DIR --left-out     crawl each web with priors fitted without it

A sample is part of a crawl's frontier at one moment: each link's signals, and what it was truly
worth (see worth.py). The fit looks for the weights with which the links at the top of each sample
are worth the most. Collect two or three times, so that the samples come from crawls like those that
the priors will steer (Ross, Gordon and Bagnell, 2011), and once with `--model none`.

Each fit prints an ablation: how much worse the samples are predicted without each signal.
"""

import argparse
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from benchmarks import replay, worth
from lagotto.engine.hosts import PINNED
from lagotto.focus.learn import notes, signals

PRIORS = Path(signals.__file__).with_name("priors.tsv")
NAMES = list(signals.SIGNALS)
SAMPLES = 14
STRATA = ((0, 30, 1.0), (30, 200, 2.0), (200, None, 3.0))
"""Ranks in the frontier, from each of which 30 links are drawn, and the weight of each link."""
SHARES = {"encyclopedia": 4.0, "haystack": 0.5}
"""How much a web counts, if not 1. One stands for all webs with no lists, and one is generated."""
RIDGE, LASSO = 0.004, 0.002
WHOLE_ORDER = {"subject": 0.3, "hunt": 3.0}
"""How much it counts that all good links rank high, and not only the first. Hunts are long."""
FAVOURABLE = [
    *NAMES[: NAMES.index("words") + 1], "neighbours",
    "referral", "mention", "unread mention", "summary", "vocabulary", "likeness",
    "paying names", "names of finds", "wanted pages",
    "index better", "index votes", "list likeness", "list items", "list votes",
    "page", "warmth", "scent",
]  # fmt: skip
"""These may not count against a link, however they happen to fall out on the test webs."""
UNFAVOURABLE = ["against", "depth", "depth, searching", "menu"]
LEAST = {("subject", "likeness"): 4.0}
"""Set by hand. Samples of crawls that go well show no need for it, but without it a crawl that has
strayed into near misses never returns to the links that are named like its topic."""
HAYSTACK_REQUESTS = 8000


class Task(NamedTuple):
    aim: str
    web: str
    measure: str
    name: str
    fetches: int
    oracle: Callable
    run: Callable
    """Takes the settings and a watcher, and returns the task's figure."""


def _site_tasks():
    tables = (
        replay.scorer().WEBS / "sites/topics.tsv",
        replay.ROOT / "benchmarks/site-topics-dev.tsv",
    )
    for row in (row for table in tables for row in replay.tasks_of(table)):
        site, targets = row["label"].split("/")[0], replay.site_labels()[row["label"]]
        for measure in ("tagged", "untagged"):
            name = f"sites/{site}{':untagged' * (measure == 'untagged')}"

            def run(options, watch, row=row, measure=measure):
                return replay.site_topic(row, options, measure == "untagged", watch, 2)["found"]

            oracle = partial(worth.Recorded, name, targets.__contains__)
            yield Task("subject", site, measure, row["label"], 2 * len(targets), oracle, run)


def _encyclopedia_tasks():
    for row in replay.tasks_of(replay.scorer().WEBS / "encyclopedia-topics.tsv"):
        targets = set(replay.scorer().labelled("encyclopedia", row["label"]))

        def run(options, watch, row=row):
            return replay.encyclopedia_topic(row, options, watch)[-1]

        oracle = partial(worth.Recorded, "encyclopedia", targets.__contains__)
        yield Task("subject", "encyclopedia", "topics", row["label"], 2 * len(targets), oracle, run)


def _hunts():
    for hunt, fetches in (("courses", 1500), ("papers", 6000), ("media", 2500)):
        is_target = replay.university_wish(hunt)[2]

        def run(options, watch, hunt=hunt):
            return replay.university_hunt(hunt, options, watch)[0]

        oracle = partial(worth.Recorded, "universities", is_target, hunt != "courses")
        yield Task(
            "subject" if hunt == "courses" else "hunt",
            "universities",
            hunt,
            hunt,
            fetches,
            oracle,
            run,
        )

    def run(options, watch):
        return replay.haystack_hunt(options, 2, HAYSTACK_REQUESTS, watch)[0]["pages_per_file"]

    oracle = partial(worth.Generated, "haystack:2")
    yield Task("hunt", "haystack", "pages a file", "2", HAYSTACK_REQUESTS, oracle, run)


def tasks(only):
    every = [*_site_tasks(), *_encyclopedia_tasks(), *_hunts()]
    return [t for t in every if re.search(only, f"{t.aim} {t.web} {t.measure} {t.name}")]


class Sampler:
    def __init__(self, task):
        self._oracle, self._random = task.oracle(), np.random.default_rng(0)
        samples = SAMPLES * (4 if task.fetches > 1000 else 1)
        self._due = set((task.fetches * np.linspace(0, 1, samples) ** 1.7).astype(int).tolist())
        self._due |= {1, 2, 3, 4, 5}
        self._fetches = 0
        self.rows = []
        """The sample's number, the link's worth and weight, and its signals."""

    def __call__(self, visit, engine):
        self._oracle.fetched(visit.url)
        self._fetches += 1
        if self._fetches not in self._due:
            return
        window = engine.frontier.window.values()
        ranked = sorted((c for c in window if c.score < PINNED), key=lambda c: -c.score)
        links, weights = [], []
        for start, end, weight in STRATA:
            stratum = ranked[start:end]
            drawn = self._random.permutation(len(stratum))[:30]
            links += [stratum[n] for n in drawn]
            weights += [min(weight, len(stratum) / 30) if start else weight] * len(drawn)
        if links:
            values = self._oracle.of([c.url for c in links], (c.url for c in window))
            measured = engine.strategy._model.signals(
                notes.read_notes(links), [c.id for c in links]
            )
            rows = np.column_stack(
                [[self._fetches] * len(links), values, weights, measured[:, :-1]]
            )
            self.rows.append(rows[~np.isnan(values)].astype(np.float32))


def collect(folder, chosen, options):
    figures = defaultdict(list)
    for task in chosen:
        sampler = Sampler(task)
        figure = task.run(options, sampler)
        figures[task.web, task.measure].append(figure)
        print(f"{figure:8.2f}  {task.measure} {task.name}", flush=True)
        measure = "other model" if options else task.measure
        file = folder / f"{task.aim}.{task.web}.{measure}.{time.time_ns()}.npz"
        np.savez(file, rows=np.concatenate(sampler.rows), names=NAMES)
    report(figures)


def report(figures):
    for (name, measure), values in figures.items():
        print(f"{statistics.mean(values):8.3f}  {name}, {measure}: the mean of {len(values)}")


def load(folder, aim):
    """By web and then by measure, each sample's rows: worth, weight and signals."""
    webs = defaultdict(lambda: defaultdict(list))
    for file in sorted(folder.glob(f"{aim}.*.npz")):
        with np.load(file) as stored:
            names, rows = stored["names"].tolist(), stored["rows"]
        starts = np.flatnonzero(np.diff(rows[:, 0])) + 1
        samples = np.split(rows[:, [1, 2, *(3 + names.index(name) for name in NAMES)]], starts)
        _, name, measure, *_ = file.name.split(".")
        webs[name][measure] += [rows for rows in samples if rows[:, 0].max(initial=0) > 0.02]
    return webs


class Samples:
    """Each web counts for its share, which its measures split evenly."""

    def __init__(self, aim, webs):
        self._whole = WHOLE_ORDER[aim]
        samples, shares = [], []
        for name, measures in webs.items():
            for own in measures.values():
                at_stake = np.array([rows[:, 0].max() for rows in own])
                samples += own
                shares += [*at_stake / at_stake.sum() * SHARES.get(name, 1.0) / len(measures)]
        rows, sizes = np.concatenate(samples), [len(rows) for rows in samples]
        self._starts, self._of = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(sizes)), sizes)
        self._shares = np.array(shares) / sum(shares)
        self._worth, self._weight = rows[:, 0], rows[:, 1]
        self._signals = np.ascontiguousarray(rows[:, 2:])
        # A list that shows the way to many targets is a better pick than any one of those.
        shown = worth.HALF_WORTH * self._worth / (1.001 - self._worth) * (self._worth < 1)
        self._gain = self._worth * np.clip(shown / 4, 1, 4)
        drawn = self._normalised(self._weight)
        means = np.add.reduceat(self._signals * drawn[:, None], self._starts)
        squares = (self._signals - means[self._of]) ** 2
        self.spreads = np.sqrt((drawn * self._shares[self._of]) @ squares)

    def _sums(self, values):
        return np.add.reduceat(values, self._starts)

    def _normalised(self, values):
        return values / self._sums(values)[self._of]

    def loss(self, weights):
        """And its slope. A link is picked from each sample, with odds that go by its score."""
        scores = (self._signals @ weights.astype(np.float32)).astype(float)
        scores -= np.maximum.reduceat(scores, self._starts)[self._of]
        picks = self._normalised(self._weight * np.exp(scores)) + 1e-30
        ideal, gained = self._normalised(self._weight * self._gain), picks * (self._gain + 0.01)
        losses = -np.log(self._sums(gained)) - self._whole * self._sums(ideal * np.log(picks))
        slopes = picks - self._normalised(gained) + self._whole * (picks - ideal)
        slope = (slopes * self._shares[self._of]).astype(np.float32) @ self._signals
        return self._shares @ losses, slope.astype(float)

    def constant(self, weights):
        """The one with which the links' scores are on average their worth."""
        scores, weight = self._signals @ weights, self._weight * self._shares[self._of]
        return brentq(lambda constant: weight @ (expit(scores + constant) - self._worth), -30, 30)


def priors_from(aim, webs, say=print):
    """Each signal's weight and spread, and then the constant's.

    A lasso leaves idle signals at 0. For it, each weight is split into a plus and a minus part.
    """
    samples, size = Samples(aim, webs), len(NAMES)
    units = np.maximum(samples.spreads, 0.02)

    def penalised(parts):
        weights = parts[:size] - parts[size:]
        loss, slope = samples.loss(weights / units)
        slope = slope / units + 2 * RIDGE * weights
        loss += RIDGE * weights @ weights + LASSO * parts.sum()
        return loss, np.concatenate([slope, -slope]) + LASSO

    barred = [*np.isin(NAMES, UNFAVOURABLE), *np.isin(NAMES, FAVOURABLE)]
    bounds = [(0, 0 if bar else None) for bar in barred]
    for (bounded, name), least in LEAST.items():
        if bounded == aim:
            bounds[NAMES.index(name)] = (least * units[NAMES.index(name)], None)
    start, options = np.zeros(2 * size), {"ftol": 1e-6}
    parts = minimize(penalised, start, jac=True, bounds=bounds, options=options).x
    weights = (parts[:size] - parts[size:]) / units
    whole = samples.loss(weights)[0]
    for n, name in enumerate(NAMES):
        rise = samples.loss(weights * (np.arange(size) != n))[0] - whole
        verdict = f"{1000 * rise:.0f}" if weights[n] else "idle"
        say(f"{name:20} {weights[n]:6.2f} {verdict:>6}")
    return [*zip(weights, samples.spreads, strict=True), (samples.constant(weights), 0.0)]


def with_priors(aim, fitted):
    table = {
        name: dict(signals.priors().get(name, {"signal": name})) for name in [*NAMES, "constant"]
    }
    for row, (weight, spread) in zip(table.values(), fitted, strict=True):
        row |= {aim: f"{weight:.2f}", f"{aim} spread": f"{spread:.2f}"}
    return table


def write(table):
    columns = ["signal", "subject", "subject spread", "hunt", "hunt spread"]
    rows = [columns, *([row.get(column, "0") for column in columns] for row in table.values())]
    PRIORS.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    signals.priors.cache_clear()


def left_out(folder, chosen):
    figures = defaultdict(list)
    for aim, name in dict.fromkeys((task.aim, task.web) for task in chosen):
        others = {other: web for other, web in load(folder, aim).items() if other != name}
        table = with_priors(aim, priors_from(aim, others, say=lambda line: None))
        with mock.patch.object(signals, "priors", lambda table=table: table):
            for task in (task for task in chosen if (task.aim, task.web) == (aim, name)):
                figures[name, task.measure].append(task.run({}, None))
        report({key: values for key, values in figures.items() if key[0] == name})


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--collect", action="store_true")
    parser.add_argument("--left-out", action="store_true")
    parser.add_argument("--only", default="", metavar="REGEX", help="on `aim web measure name`")
    parser.add_argument("--model", help="collect with this --model, such as none")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    chosen = tasks(args.only)
    if args.left_out:
        left_out(args.folder, chosen)
        return
    if args.collect:
        collect(args.folder, chosen, {"model": args.model} if args.model else {})
    for aim in dict.fromkeys(task.aim for task in chosen):
        print(f"Priors for a {aim}: weight, and the rise in loss without it, in thousandths")
        write(with_priors(aim, priors_from(aim, load(args.folder, aim))))


if __name__ == "__main__":
    main()
