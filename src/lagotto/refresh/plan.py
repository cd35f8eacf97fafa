"""How a crawl is to be refreshed: checked before any work, and remembered for the next round."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lagotto.core import options
from lagotto.core.errors import UsageError
from lagotto.core.keywords import Options
from lagotto.core.options import checked, several
from lagotto.engine.plan import Plan, make_plan
from lagotto.refresh.budget import Budget, parse_budget, parse_intervals, parse_share
from lagotto.refresh.policies.policy import make_policy
from lagotto.store.folder import Folder

IMPORTANCE = ("equal", "pagerank", "relevance")
_NOT_NOW = ("max_pages", "max_time", "max_bytes", "max_finds", "give_up_after")


class RefreshOptions(Options, total=False):
    """Those of a crawl, and these. All are kept for later rounds."""

    policy: str
    importance: Literal["equal", "pagerank", "relevance"]
    new_share: float | str
    """The share of the budget that new links may claim before revisits."""
    min_interval: str | Sequence[str]
    """Such as `1d`, or `*/news/*=1h` for some URLs."""
    max_interval: str | Sequence[str]


@dataclass(frozen=True)
class Routine:
    """What the folder keeps, as the user wrote it."""

    budget: str = ""
    policy: str = "learn"
    importance: str = "equal"
    new_share: float = 0.2
    min_interval: Sequence[str] = ()
    max_interval: Sequence[str] = ()


@dataclass(frozen=True)
class RefreshPlan:
    routine: Routine
    budget: Budget
    crawl: Plan


def plan_refresh(folder: Folder, budget: object, given: Mapping[str, Any]) -> RefreshPlan:
    values = {
        name: value for name, value in {**given, "budget": budget}.items() if value is not None
    }
    own = {f.name: values[f.name] for f in dataclasses.fields(Routine) if f.name in values}
    routine = _checked(Routine(**folder.meta.routine | own), "budget" in own)
    others = {name: value for name, value in given.items() if name not in Routine.__annotations__}
    if limit := next((name for name in _NOT_NOW if name in others), None):
        raise UsageError(f"--{limit.replace('_', '-')} limits a crawl. Use --budget here.", limit)
    # A cluster plays no part in a refresh, so its password, which is never stored, is not missed.
    stored = folder.settings()
    crawl = make_plan((), others, dataclasses.replace(stored, cluster=None, store=None))
    settings = dataclasses.replace(crawl.settings, cluster=stored.cluster, store=stored.store)
    if routine.importance == "relevance" and not settings.focused:
        raise UsageError(
            "--importance relevance needs a crawl with something to find.", "importance"
        )
    parts = dataclasses.replace(crawl.parts, backlog=False)
    crawl = dataclasses.replace(crawl, settings=settings, parts=parts)
    return RefreshPlan(routine, parse_budget(routine.budget), crawl)


def _checked(routine: Routine, has_budget: bool) -> Routine:
    if not (routine.budget or has_budget):
        raise UsageError("There is no budget. Add one, such as --budget 2000 or 3%.", "budget")
    make_policy(policy := checked("policy", options.text, routine.policy))
    rules = {}
    for name in ("min_interval", "max_interval"):
        rules[name] = [str(rule) for rule in several(getattr(routine, name)) if rule != "none"]
    shortest, longest = (dict(parse_intervals(rules[name], name)) for name in rules)
    if any(shortest[pattern] > longest[pattern] for pattern in shortest.keys() & longest.keys()):
        raise UsageError("--min-interval is longer than --max-interval.", "min_interval")
    return Routine(
        str(routine.budget),
        policy,
        checked("importance", options.choice(IMPORTANCE), routine.importance),
        checked("new_share", parse_share, routine.new_share),
        *rules.values(),
    )
