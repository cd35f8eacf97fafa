"""Revisit policies on real change histories, and what choosing a round costs.

python -m benchmarks.freshness [policies|signals|planning]...
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import lagotto
from lagotto.core.urls import host_id, host_of, url_id
from lagotto.refresh.policies.arrays import DAY
from lagotto.refresh.policies.policy import POLICIES
from lagotto.refresh.round import plan_round
from lagotto.refresh.schedule import Schedule
from lagotto.refresh.simulate import simulate
from lagotto.refresh.spending import Orders
from lagotto.store import writer
from lagotto.store.schema import Fetch
from lagotto.store.states import State
from lagotto.store.versions import Outcome, Revisit, add_revisit
from lagotto.store.writer import Writer
from tests.support.needs import shared
from tests.support.nginx import docs, serve_folders

TRACES = ("peps", "rfcs", "nodejs", "gitdocs", "osguide", "tldr")
PAGES, ROUND, ROUNDS = 1_000_000, 30_000, 5


@cache
def stale(trace: str, policy: str, budget: str, signals: str) -> float:
    source = trace if trace == "poisson" else shared(f"traces/{trace}.tsv.gz")
    [run] = simulate(source, policy, budget, signals=signals)
    return 1 - run.freshness


def report(policy: str, budget: str = "3%", signals: str = "none") -> list[float]:
    *ratios, poisson = (
        stale(trace, policy, budget, signals) / stale(trace, "round-robin", budget, "none")
        for trace in (*TRACES, "poisson")
    )
    each, mean = " ".join(f"{ratio:.2f}" for ratio in ratios), geometric_mean(ratios)
    print(
        f"{policy:15}{budget:5}{signals:14} {mean:.3f}  ({each})  Poisson {poisson:.2f}", flush=True
    )
    return ratios


def policies() -> bool:
    print("Stale share over round robin's: the geometric mean, then", *TRACES)
    ratios = {(p, b): report(p, b) for p in list(POLICIES)[1:] for b in ("1%", "3%", "10%")}
    return geometric_mean(ratios["learn", "3%"]) <= 0.85 and max(ratios["learn", "3%"]) <= 1.05


def signals() -> bool:
    kinds = ("none", "sitemap", "just-now", "frozen", "last-modified")
    means = {kind: geometric_mean(report("learn", signals=kind)) for kind in kinds}
    lies = max(means["just-now"], means["frozen"]) / means["none"]
    return means["sitemap"] <= 0.30 and lies <= 1.05


def cpu(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def fill(store: Writer, start: float) -> None:
    """The rows of a crawl of a million pages on 500 sites, each page with a sitemap date."""
    for number in range(PAGES):
        site, page = divmod(number, PAGES // 500)
        url = f"https://www.site{site}.example/section{page % 40}/article-{page}.html"
        id, modified = url_id(url), start - number * 97 % 50_000_000
        header = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(modified))
        fetch = Fetch(None, id, start, 200, "text/html", 5000 + page * 20, last_modified=header)
        row = id, url, host_id(host_of(url)), State.FETCHED, store.add_fetch(fetch, None)
        store.db.execute("INSERT INTO urls (id, url, host, state, fetch) VALUES (?,?,?,?,?)", row)
        store.db.execute("INSERT INTO claims VALUES (?1, 0, ?2, ?2, ?3, 1)", (id, modified, site))
    store.commit()


def play_round(store: Writer, number: int, now: float) -> float:
    """The CPU time of all that a round does but fetch: load, choose, learn and save."""
    began = time.process_time()
    schedule = Schedule.of(store)
    chosen = list(plan_round(schedule, Orders(ROUND, "pages", 0, "equal", (), ()), now / DAY, 1))
    spent = time.process_time() - began
    changed = np.random.default_rng(number).random(ROUND) < 0.15
    for (id, _), differs in zip(chosen, changed, strict=False):
        outcome = Outcome.CHANGED if differs else Outcome.UNCHANGED
        add_revisit(store, Revisit(None, number, id, now, outcome, 1))
    store.commit()
    return spent + cpu(schedule.catch_up) + cpu(schedule.save)


def planning() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        with serve_folders(docs("postgresql-doc-15")) as [origin]:
            out = Path(scratch, "docs")
            seconds = cpu(lambda: lagotto.crawl(origin, out, delay=0, per_host=4, processes=1))
        with closing(lagotto.open(out)) as crawl:
            fetching = seconds / crawl.status().pages * ROUND
        writer.create(folder := Path(scratch, "large"), {})
        with Writer(folder) as store:
            fill(store, start := time.time())
            first, *later = (play_round(store, n, start + n * DAY) for n in range(1, ROUNDS + 1))
    print(f"Fetching {ROUND:,} pages: {fetching:.1f} s of CPU")
    for name, spent in (("The first round, from the tables", first), ("A later one", max(later))):
        print(f"{name}: {spent:.1f} s, {spent / fetching:.2f} of that")
    return max(later) < fetching / 4


if __name__ == "__main__":
    parts = {part.__name__: part for part in (policies, signals, planning)}
    missed = [name for name in sys.argv[1:] or parts if not parts[name]()]
    sys.exit(f"Missed the target of: {', '.join(missed)}" if missed else 0)
