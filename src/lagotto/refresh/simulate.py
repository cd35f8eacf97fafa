"""Trying revisit policies and budgets on a recorded or a made-up history of changes."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lagotto.core import options
from lagotto.core.errors import UsageError
from lagotto.core.options import checked, several
from lagotto.core.plots import Panel, check_plot, draw
from lagotto.refresh.budget import Budget, parse_budget, parse_intervals
from lagotto.refresh.policies.policy import POLICIES, make_policy

SIGNALS = ("none", "sitemap", "just-now", "frozen", "last-modified")
_DAY = 86400


@dataclass(frozen=True)
class Simulation:
    """How one policy did with one budget."""

    policy: str
    budget: str
    freshness: float
    """The share of time that a copy equalled its page."""
    age_days: float
    """The mean time since the first unseen change, which is zero while a copy is fresh."""
    downloads: int
    changes_caught: int
    missed_updates: int


def simulate(
    trace: str | os.PathLike[str],
    policy: str | Iterable[str] = "learn",
    budget: str | int | Iterable[str | int] = "3%",
    *,
    signals: str = "none",
    min_interval: str | Iterable[str] = (),
    max_interval: str | Iterable[str] = (),
    plot: str | os.PathLike[str] | None = None,
    pages: int = 1000,
    days: int = 365,
    lifetime: str | float = "100d",
    random_seed: int = 0,
) -> list[Simulation]:
    """Replay `trace` for each policy and each daily budget. The policy `all` stands for all.

    The trace `poisson` is a web of `pages` that change independently for `days`. Their lifetimes
    are spread log-normally around `lifetime`.
    """
    names = [name for value in several(policy) for name in checked("policy", options.words, value)]
    names = list(POLICIES) if "all" in names else names
    for name in names:
        make_policy(name)
    # A comma after a digit parts thousands, as in 2,000.
    typed = [part for value in several(budget) for part in re.split(r"(?<=\D),\s*", str(value))]
    budgets = {text: _daily(text) for text in typed}
    signals = checked("signals", options.choice(SIGNALS), signals)
    shortest = parse_intervals(several(min_interval), "min_interval")
    longest = parse_intervals(several(max_interval), "max_interval")
    if plot:
        check_plot(Path(plot))

    from lagotto.refresh.policies.rounds import Terms, intervals
    from lagotto.refresh.simulator import replay
    from lagotto.refresh.trace import poisson_web, read_trace

    if trace == "poisson" and not os.path.exists(trace):
        web = poisson_web(pages, days, lifetime, random_seed)
    else:
        web = read_trace(trace)
    terms = Terms(1.0, 1.0, intervals(shortest, web.urls, 0), intervals(longest, web.urls))
    results = [
        Simulation(name, text, *replay(web, make_policy(name), daily, signals, terms))
        for name in names
        for text, daily in budgets.items()
    ]
    if plot:
        _plot(results, web.days, Path(plot))
    return results


def _daily(value: object) -> Budget:
    budget = parse_budget(value)
    if budget.unit == "seconds":
        raise UsageError(
            "--budget: a trace has no download times. Give pages, a share or a size.", "budget"
        )
    return Budget(budget.amount * _DAY / (budget.period or _DAY), budget.unit)


def _plot(results: Sequence[Simulation], days: int, path: Path) -> None:
    runs: dict[str, list[Simulation]] = {}
    for result in sorted(results, key=lambda result: result.downloads):
        runs.setdefault(result.policy, []).append(result)
    measures = {
        ("Staleness", "% of the time"): lambda run: 100 * (1 - run.freshness),
        ("Age", "days"): lambda run: run.age_days,
    }
    panels = []
    for (title, unit), measure in measures.items():
        curves = {
            name: ([run.downloads / days for run in own], list(map(measure, own)))
            for name, own in runs.items()
        }
        panels.append(Panel(title, "downloads a day", unit, curves))
    draw(panels, path)
