"""Keeping a crawl fresh: how fresh it is, its feed of changes, and dropping what is old."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from lagotto.core import options
from lagotto.core.dates import Moment, first_moment, utc_moment
from lagotto.core.errors import UsageError, unknown
from lagotto.core.options import checked, several
from lagotto.core.seeds import parse_seed
from lagotto.core.units import parse_duration
from lagotto.core.urls import host_of
from lagotto.refresh.atom import atom_feed
from lagotto.refresh.budget import parse_share
from lagotto.refresh.changes import changes
from lagotto.store.folder import Folder
from lagotto.store.status import host_names
from lagotto.store.versions import last_revisit
from lagotto.store.writer import Writer


@dataclass(frozen=True)
class Freshness:
    """Estimates from the revisits so far, and from the sitemaps as they were last read."""

    pages: int
    gone: int
    rounds: int
    last_round: datetime
    freshness: float
    """The share of pages whose copy equals the page now."""
    age_days: float
    """The mean time since the first unseen change, which is zero for a fresh copy."""
    currency: float
    """α of (α, β)-currency: the share of copies that were fresh within the last `grace_days`."""
    grace_days: float
    downloads: int
    changes_caught: int
    missed_updates: int
    lifetime_days: dict[str, float]
    """The mean time between changes, at the 10th, 25th, 50th, 75th and 90th percentile of pages."""
    wanted_freshness: float
    budget_needed: float
    """Pages a day for `wanted_freshness`, with no help from sitemaps or feeds."""


@dataclass(frozen=True)
class Pruned:
    versions: int
    """Old versions of the pages that stay."""
    pages: int
    """The pages of the sites that were dropped."""
    bytes: int
    """The space freed. A dry run counts only that in the WARC files."""


def freshness(
    folder: Folder, *, wanted: float = 0.95, grace: float | str = "1d"
) -> Freshness | None:
    """How fresh the crawl probably is, or None before its first revisit."""
    wanted = checked("wanted_freshness", parse_share, wanted)
    seconds = checked("grace", parse_duration, grace)
    if not 0 < wanted < 1:
        raise UsageError("--wanted-freshness must lie between 0 and 1.", "wanted_freshness")
    last = last_revisit(folder)
    return None if last is None else _estimate(folder, last.at, wanted, seconds)


def feed(folder: Folder, since: Moment | None = None, *, limit: int | None = 200) -> Iterator[str]:
    """The latest changes as the lines of an Atom feed."""
    return atom_feed(
        folder.meta.id, folder.path.absolute().name, changes(folder, since, limit=limit)
    )


def prune(
    folder: Folder,
    *,
    keep: int | None = None,
    older_than: Moment | None = None,
    site: str | Sequence[str] = (),
    dry_run: bool = False,
) -> Pruned:
    """Drop old versions or whole sites, and free their space.

    A version goes if it is not among the `keep` latest of its page, and was replaced before
    `older_than`. Either may be left out. The latest version always stays.
    """
    from lagotto.store.prune import prune as drop

    hosts = [_host(folder, name) for name in several(site)]
    if keep is None and older_than is None and not hosts:
        raise UsageError("Say what to drop: --keep 1, --older-than 90d or --site HOST.")
    keep = None if keep is None else checked("keep", options.whole(1), keep)
    before = first_moment(older_than, "older-than")
    folder.close()
    with Writer(folder.path) as store:
        return Pruned(*drop(store, keep, before, hosts, dry_run))


def _host(folder: Folder, site: str) -> str:
    known = host_names(folder)
    host = host_of(parse_seed(site if "://" in site else f"http://{site}"))
    if host not in known:
        raise unknown("site", host, known[:1000], "site")
    return host


def _estimate(folder: Folder, last: float, wanted: float, grace: float) -> Freshness | None:
    import numpy as np

    from lagotto.refresh.policies import estimates
    from lagotto.refresh.policies.arrays import DAY
    from lagotto.refresh.schedule import Schedule

    schedule, now = Schedule.of(folder), datetime.now(UTC).timestamp() / DAY
    history, here = schedule.history, ~schedule.gone
    if not here.any():
        return None
    hazards, rates = schedule.learn.outlook(history, now)
    hazards, waited = hazards[here], history.waited(now)[here]
    percentiles = (10, 25, 50, 75, 90)
    lifetimes = np.percentile(1 / rates[here], percentiles).tolist()
    return Freshness(
        pages=int(here.sum()),
        gone=int(schedule.gone.sum()),
        rounds=folder.meta.round,
        last_round=utc_moment(last),
        freshness=estimates.currency(hazards, waited, 0),
        age_days=estimates.mean_age(hazards, waited),
        currency=estimates.currency(hazards, waited, grace / DAY),
        grace_days=grace / DAY,
        downloads=int(history.visits.sum()),
        changes_caught=int(history.changes.sum()),
        missed_updates=round(estimates.missed_updates(history, rates)),
        lifetime_days={f"p{n}": days for n, days in zip(percentiles, lifetimes, strict=True)},
        wanted_freshness=wanted,
        budget_needed=estimates.visits_needed(rates[here], wanted),
    )
