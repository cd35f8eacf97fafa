"""The histories and the models that choose revisits, kept as arrays under index/.

They follow the tables `fetches`, `claims` and `revisits`, and are rebuilt from them if lost.
"""

import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.refresh.policies.arrays import DAY, Floats, Ints, Stored, grown
from lagotto.refresh.policies.history import HEADER, History, Visits
from lagotto.refresh.policies.learn import Learn
from lagotto.refresh.policies.policy import Policy, make_policy
from lagotto.store.derived import building, changed_at, place
from lagotto.store.folder import Folder
from lagotto.store.versions import Outcome

GONE_CHECKS = 4
"""How often a page that is gone is asked for in all, unless a sitemap or a feed names it again."""
_NAME = "schedule-1"
_LAST_SEQS = """SELECT (SELECT coalesce(max(seq), 0) FROM fetches),
    (SELECT coalesce(max(stamp), 0) FROM claims), (SELECT coalesce(max(seq), 0) FROM revisits)"""
_FETCHES = """
    SELECT url_id, fetched_at, size, elapsed, coalesce(relevance, 0), last_modified, url
    FROM fetches CROSS JOIN urls ON urls.id = url_id WHERE seq > ? AND seq <= ?
    AND status BETWEEN 200 AND 299 AND dud = '' AND skipped = '' ORDER BY seq"""
_FETCH = np.dtype(
    [("id", "i8"), ("at", "f8"), ("size", "f4"), ("elapsed", "f4"), ("relevance", "f4"),
     ("last_modified", "O"), ("url", "O")]
)  # fmt: skip
_CLAIMS = "SELECT url_id, source, first, modified FROM claims"
_CLAIM = np.dtype([("id", "i8"), ("source", "i1"), ("first", "f8"), ("modified", "f8")])
_REVISITS = """
    SELECT round, url_id, at, outcome, before IS NULL FROM revisits
    WHERE seq > ? AND seq <= ? ORDER BY seq"""
_REVISIT = np.dtype([("round", "i8"), ("id", "i8"), ("at", "f8"), ("outcome", "i1"), ("new", "?")])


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
        with building(path := place(self._folder, _NAME)):
            np.savez(path / "draft.npz", **arrays)
            (path / "draft.npz").replace(path / "arrays.npz")

    def rows(self, ids: Ints) -> Ints:
        """The row of each id, or -1."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        if len(self._by_id) != len(self.ids):
            self._by_id = np.argsort(self.ids)
        found = np.searchsorted(self.ids[self._by_id], ids).clip(max=len(self.ids) - 1)
        return np.where(self.ids[rows := self._by_id[found]] == ids, rows, -1)

    def urls(self) -> Iterator[str]:
        """The URL of each row. The database is read only if this is iterated."""
        known = self._select(
            "SELECT id, url FROM urls WHERE fetch", (), [("id", "i8"), ("url", "O")]
        )
        urls, rows = np.full(len(self.ids), "", object), self.rows(known["id"])
        urls[rows[rows >= 0]] = known["url"][rows >= 0]
        yield from urls

    def catch_up(self) -> None:
        now = np.array(self._folder.db.execute(_LAST_SEQS).fetchone())
        fetches, claims, revisits = zip(self.read.tolist(), now.tolist(), strict=True)
        log = self._select(_REVISITS, revisits, _REVISIT)
        added = self._read_fetches(self._select(_FETCHES, fetches, _FETCH), log["id"][log["new"]])
        heard = self._select(f"{_CLAIMS} WHERE stamp > ? AND stamp <= ?", claims, _CLAIM)
        if claims[0] and len(added):
            listed = f"{_CLAIMS} WHERE url_id IN (SELECT value FROM json_each(?))"
            self._hear(self._select(listed, [str(added.tolist())], _CLAIM))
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
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return False
        return self.source == source and all(
            self.read <= self._folder.db.execute(_LAST_SEQS).fetchone()
        )

    def _select(self, query: str, parameters: Sequence[object], columns: Any) -> NDArray[Any]:
        return np.fromiter(self._folder.db.execute(query, parameters), columns)

    def _read_fetches(self, fetches: NDArray[Any], young: Ints) -> Ints:
        """Take in new pages and new versions. Returns the ids of the new pages."""
        history, known = self.history, len(self.ids)
        first = np.sort(np.unique(fetches["id"], return_index=True)[1])
        first = first[self.rows(fetches["id"][first]) < 0]
        if len(ids := fetches["id"][first]):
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
        self.misses[rows] = (gone | ~answered) * np.minimum(self.misses[rows] + 1, 100)
        history.live[rows] = ~self.gone[rows] | (self.misses[rows] < GONE_CHECKS)


def _stated_days(headers: NDArray[Any]) -> Floats:
    """The time in each Last-Modified header, or NaN. Each distinct date is parsed once."""
    usual = np.array([header.endswith(" GMT") and len(header) == 29 for header in headers], bool)
    # As in: Sun, 06 Nov 1994 08:49:37 GMT
    dates = [h[:17] if is_usual else h for h, is_usual in zip(headers, usual.tolist(), strict=True)]
    seconds = {
        d: changed_at(f"{d}00:00:00 GMT" if len(d) == 17 else d, math.inf) for d in set(dates)
    }
    stated = np.fromiter(map(seconds.__getitem__, dates), float, len(dates))
    letters = np.frombuffer("".join(headers[usual]).encode("ascii", "replace"), np.uint8)
    digits = letters.reshape(-1, 29)[:, [17, 18, 20, 21, 23, 24]] - ord("0")
    stated[usual] += digits @ np.array([36000, 3600, 600, 60, 10, 1])
    return np.where(np.isinf(stated), np.nan, stated / DAY)
