"""The histories and the models that choose revisits, kept as arrays under index/.

They follow the tables `fetches`, `claims` and `revisits`, and are rebuilt from them if lost.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.core.dates import read_date
from lagotto.core.drafts import replacing
from lagotto.refresh.policies.arrays import DAY, Floats, Ints, Stored, grown
from lagotto.refresh.policies.history import HEADER, History, Visits
from lagotto.refresh.policies.learn import Learn
from lagotto.refresh.policies.policy import Policy, make_policy
from lagotto.store import histories
from lagotto.store.derived import building, place
from lagotto.store.folder import Folder
from lagotto.store.versions import Outcome

GONE_CHECKS = 4
"""How often a page that is gone is asked for in all, unless a sitemap or a feed names it again."""
_NAME = "schedule-1"


class Schedule(Stored):
    """Each array has an entry for each row of `history`."""

    def __init__(self, folder: Folder, policy: str) -> None:
        self._folder, self._policy_name = folder, policy
        self.history = History()
        self.learn = Learn()
        """It learns under every policy, since the estimates of freshness come from it."""
        self._policy = self.learn if policy == "learn" else make_policy(policy)
        self.ids = np.zeros(0, np.int64)
        self.elapsed = np.zeros(0, np.float32)
        self.relevance = np.zeros(0, np.float32)
        self.gone = np.zeros(0, bool)
        self.misses = np.zeros(0, np.int16)
        """Revisits in a row that brought no page."""
        self.source = f"{folder.meta.id} {folder.meta.sites_pruned}"
        self.read = np.zeros(3, np.int64)
        """How far the fetches, the claims and the revisits have been read."""
        self._by_id = np.zeros(0, np.intp)

    @classmethod
    def of(cls, folder: Folder, policy: str = "learn") -> "Schedule":
        """The stored schedule, brought up to date."""
        schedule = cls(folder, policy)
        if not schedule._restore():
            schedule = cls(folder, policy)
        schedule.catch_up()
        return schedule

    @property
    def folder(self) -> Folder:
        return self._folder

    @property
    def policy(self) -> Policy:
        return self._policy

    def save(self) -> None:
        """Call this only when all that has been read is committed."""
        arrays: dict[str, Any] = dict(self.state())
        if self._policy is not self.learn:
            arrays |= {f"{self._policy_name}/{k}": v for k, v in self._policy.state().items()}
        path = place(self._folder, _NAME)
        with building(path), replacing(path / "arrays.npz") as file:
            np.savez(file, **arrays)

    def rows(self, ids: Ints) -> Ints:
        """The row of each id, or -1."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        if len(self._by_id) != len(self.ids):
            self._by_id = np.argsort(self.ids)
        found = np.searchsorted(self.ids[self._by_id], ids).clip(max=len(self.ids) - 1)
        rows = self._by_id[found]
        return np.where(self.ids[rows] == ids, rows, -1)

    def urls(self) -> Iterator[str]:
        """The URL of each row. The database is read only if this is iterated."""
        known = histories.fetched_urls(self._folder)
        urls, rows = np.full(len(self.ids), "", object), self.rows(known["id"])
        urls[rows[rows >= 0]] = known["url"][rows >= 0]
        yield from urls

    def catch_up(self) -> None:
        folder = self._folder
        now = histories.positions(folder)
        fetches, claims, revisits = zip(self.read.tolist(), now.tolist(), strict=True)
        log = histories.revisits(folder, revisits)
        added = self._read_fetches(histories.fetches(folder, fetches), log["id"][log["new"]])
        heard = histories.claims(folder, claims)
        if claims[0] and len(added):
            self._hear(histories.claims_about(folder, added.tolist()))
        # Only the latest claims are kept, and a rebuild must not take them for the earlier ones.
        rebuilding = not fetches[0]
        if not rebuilding:
            self._hear(heard)
        log = log[~log["new"]]
        for batch in np.split(log, np.flatnonzero(np.diff(log["round"])) + 1):
            self._replay(batch)
        if rebuilding:
            self._hear(heard)
        self.read = now

    def _restore(self) -> bool:
        source, file = self.source, place(self._folder, _NAME) / "arrays.npz"
        try:
            with file.open("rb") as stream, np.load(stream, allow_pickle=False) as state:
                self.load(state)
                if self._policy is not self.learn:
                    with suppress(KeyError):  # Another policy chose the last round.
                        self._policy.load(state, f"{self._policy_name}/")
        except Exception:  # NumPy and zipfile have many errors for a damaged file.
            return False
        return self.source == source and all(self.read <= histories.positions(self._folder))

    def _read_fetches(self, fetches: NDArray[Any], young: Ints) -> Ints:
        """Take in new pages and new versions. Returns the ids of the new pages."""
        history, known = self.history, len(self.ids)
        first = np.sort(np.unique(fetches["id"], return_index=True)[1])
        first = first[self.rows(fetches["id"][first]) < 0]
        ids = fetches["id"][first]
        if len(ids):
            times, sizes = fetches["at"][first] / DAY, fetches["size"][first]
            history.add(fetches["url"][first].tolist(), times, sizes, np.isin(ids, young))
            self.ids = np.concatenate([self.ids, ids])
            for name in ("elapsed", "relevance", "gone", "misses"):
                setattr(self, name, grown(getattr(self, name), len(history)))
        rows = self.rows(fetches["id"])
        stated = _stated_days(fetches["last_modified"])
        history.claimed_before[known:, HEADER] = stated[first]
        history.claimed[rows, HEADER], history.size[rows] = stated, fetches["size"]
        self.elapsed[rows], self.relevance[rows] = fetches["elapsed"], fetches["relevance"]
        return ids

    def _hear(self, claims: NDArray[Any]) -> None:
        history, rows = self.history, self.rows(claims["id"])
        claims, rows = claims[rows >= 0], rows[rows >= 0]
        places = rows, claims["source"]
        first, before = claims["first"] / DAY, history.claimed_before[places]
        was_so = np.isnan(before) & (first <= history.visited[rows])
        latest: Floats = claims["modified"] / DAY
        # After a rebuild, a revisit may already have answered the latest claim.
        answered = (history.visits[rows] > 0) & (latest <= history.visited[rows])
        history.claimed_before[places] = np.where(was_so, np.where(answered, latest, first), before)
        history.claimed[places] = latest
        history.live[rows] = True

    def _replay(self, revisits: NDArray[Any]) -> None:
        """Learn from the revisits of one round."""
        history, rows = self.history, self.rows(revisits["id"])
        revisits, rows = revisits[rows >= 0], rows[rows >= 0]
        outcomes, times = revisits["outcome"], revisits["at"] / DAY
        answered = outcomes < Outcome.FAILED
        if answered.any():
            visits = Visits(rows[answered], times[answered], outcomes[answered] <= Outcome.GONE)
            self.learn.observe(history, visits)
            if self._policy is not self.learn:
                self._policy.observe(history, visits)
            history.record(visits)
        history.tried(rows[~answered])
        gone = np.isin(outcomes, (Outcome.GONE, Outcome.STILL_GONE))
        self.gone[rows[answered]] = gone[answered]
        self.misses[rows] = np.where(gone | ~answered, np.minimum(self.misses[rows] + 1, 100), 0)
        history.live[rows] = ~self.gone[rows] | (self.misses[rows] < GONE_CHECKS)


def _stated_days(headers: NDArray[Any]) -> Floats:
    """The time in each Last-Modified header, or NaN.

    The library parses each distinct day once, and the time of day is added here. Giving it every
    header was measured to take 12 times as long, 8 s for a million pages.
    """
    # As in: Sun, 06 Nov 1994 08:49:37 GMT
    usual = np.array([header.endswith(" GMT") and len(header) == 29 for header in headers], bool)
    dates = headers.copy()
    dates[usual] = [f"{header[:17]}00:00:00 GMT" for header in headers[usual]]
    seconds = {text: date.timestamp() for text in set(dates) if (date := read_date(text))}
    stated: Floats = np.array([seconds.get(text, math.nan) for text in dates])
    letters = np.frombuffer("".join(headers[usual]).encode("ascii", "replace"), np.uint8)
    digits = letters.reshape(-1, 29)[:, [17, 18, 20, 21, 23, 24]] - ord("0")
    stated[usual] += digits @ np.array([36000, 3600, 600, 60, 10, 1])
    return stated / DAY
