"""Whether a token in `sid`, `session` or the like is a visitor's session or a page's own id.

Both look alike, so the evidence decides. A session has one value on all the links of a page, and
the page is the same without it. An id has a value for each page, and the page is another.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lagotto.core.urls import host_of
from lagotto.policy.params import Dropped
from lagotto.policy.recent import Recent

SEVERAL = 3
"""So many values for one URL on a page are ids, and one value on so many URLs is a session."""
TRIALS, TRIALS_AFTER_ERRORS = 2, 10
"""The trials that may come to nothing on one host: in all, and of URLs that fail when bare."""
_COPIES, _MOST_CREDIT = 3, 50
_NUMBER = re.compile(r"\d+")

Split = tuple[str, list[Dropped]]


def place_of(url: str, name: str) -> str:
    """What a verdict holds for: one parameter, of one script or template."""
    path = re.split(r"[?;]", url, maxsplit=1)[0]
    start = path.find("/", 8)
    return f"{path[:start]}{_NUMBER.sub('#', path[start:]).rstrip('/')}?{name}"


class Sessions:
    def __init__(self) -> None:
        self._ids: Recent[str, int] = Recent(10_000)
        """The places where tokens have named pages, with the copies less the pages they gave."""
        self._vain_trials: Recent[str, int] = Recent(10_000)

    def names_pages(self, url: str, dropped: Dropped) -> bool:
        if not (dropped.token and self._ids):
            return False
        return self._ids.get(place_of(url, dropped.name), _COPIES) < _COPIES

    def sort(self, page: Split, links: Sequence[Split]) -> tuple[set[Dropped], set[Dropped]]:
        """Among the tokens in a page's links, those that are ids and those that are sessions."""
        ids = {dropped for dropped in page[1] if self.names_pages(page[0], dropped)}
        values: defaultdict[tuple[str, str], set[Dropped]] = defaultdict(set)
        urls: defaultdict[Dropped, set[str]] = defaultdict(set)
        for url, tokens in links:
            for dropped in filter(lambda one: one.token, tokens):
                values[url, dropped.name].add(dropped)
                urls[dropped].add(url)
        for (url, name), several in values.items():
            if len(several) >= SEVERAL and place_of(url, name) not in self._ids:
                self._ids.put(place_of(url, name), 0)
        shared = {dropped for dropped in urls if len(urls[dropped]) >= SEVERAL}
        return ids, shared - ids

    def may_try(self, url: str, bare_fails: bool) -> bool:
        most = TRIALS_AFTER_ERRORS if bare_fails else TRIALS
        return self._vain_trials.get(host_of(url), 0) < most

    def count_trial(self, url: str, change: int) -> None:
        """A trial counts as vain from its start until it has brought a page."""
        self._vain_trials.put(host_of(url), self._vain_trials.get(host_of(url), 0) + change)

    def saw_page(self, url: str, name: str) -> None:
        place = place_of(url, name)
        self._ids.put(place, max(min(self._ids.get(place, 0) - 1, 0), -_MOST_CREDIT))

    def saw_copy(self, url: str, name: str) -> None:
        if (place := place_of(url, name)) in self._ids:
            self._ids[place] += 1

    def state(self) -> dict[str, Any]:
        return {"ids": self._ids, "trials": self._vain_trials}

    def load(self, state: dict[str, Any]) -> None:
        self._ids.update(state["ids"])
        self._vain_trials.update(state["trials"])
