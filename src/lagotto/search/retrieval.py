"""One search: from a parsed query to ids in order, by words, by meaning or by PageRank."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from lagotto.core.dates import Moment, first_moment, moment_after
from lagotto.core.errors import LagottoError
from lagotto.core.protocols import Embedder
from lagotto.links.ranks import ranks_of
from lagotto.search import relevance
from lagotto.search.matches import Conditions, Entry, Matches, read_entry
from lagotto.search.query import ParsedQuery
from lagotto.search.tags import FETCHED, category_tag, site_tag, type_tag
from lagotto.search.text_index import current_searcher
from lagotto.search.vectors import Vectors, embedder_for
from lagotto.store.categories import category_paths
from lagotto.store.derived import Progress
from lagotto.store.folder import Folder
from lagotto.text.taxonomy.tree import find_path

_BLENDED = 1000
"""PageRank reorders this many of the best matches. The number is fixed so that paging is stable."""
_CANDIDATES = 5000
_BY_MEANING = 1000
_REORDERED = 100


class Found(NamedTuple):
    scores: dict[int, float]
    """By id, best first. At least as many as were asked for."""
    total: int


class Search:
    def __init__(
        self, folder: Folder, query: ParsedQuery, conditions: Conditions, progress: Progress
    ) -> None:
        self._folder, self._query, self._progress = folder, query, progress
        self._searcher, self._conditions = current_searcher(folder, progress), conditions
        self.ranks = ranks_of(folder)

    def entry(self, url_id: int) -> Entry:
        return read_entry(self._searcher, url_id)

    def find(self, mode: str, sort: str, model: str | None, needed: int) -> Found:
        """The scores of at least the `needed` best results, in order."""
        if not self._query.wanted or (mode == "words" and sort == "rank"):
            return self.by_rank(needed)
        if mode == "words":
            return self.by_words(needed)
        if not (embedder := embedder_for(self._folder, model)):
            raise LagottoError(
                f"--mode {mode} needs an embedding model, and this crawl has none. "
                "Name one with --model, or use --mode words."
            )
        found = self.by_meaning(embedder) if mode == "meaning" else self.by_both(embedder)
        return self.best_by_rank(found) if sort == "rank" else found

    def by_words(self, needed: int) -> Found:
        matches = Matches(self._searcher, self._conditions, self._query.optional)
        scores = matches.best(max(needed, _BLENDED))
        best = list(scores)[:_BLENDED]
        factors = relevance.authority(self.ranks.of(best)[0] * len(self.ranks.ids))
        blended = {
            id: scores[id] * factor for id, factor in zip(best, factors.tolist(), strict=True)
        }
        return Found(relevance.best_first(blended) | scores | blended, matches.count())

    def by_meaning(self, embedder: Embedder) -> Found:
        vectors = Vectors(self._folder, embedder)
        vectors.catch_up(self._progress)
        query = embedder.embed([self._query.text])[0]
        tags = [*self._conditions.tags, [FETCHED]]
        pages = Matches(self._searcher, self._conditions._replace(tags=tags))
        size, allowed = len(self.ranks.ids), pages.count()
        if allowed <= 2 * _CANDIDATES:
            candidates = pages.best(allowed)
        else:
            # The narrower the filters, the more candidates it takes for enough to pass them.
            wanted = round(_CANDIDATES * max(1, size / allowed))
            candidates = pages.among(vectors.near(query, wanted))
        ids, rows = vectors.get(list(candidates))
        if not ids:
            return Found({}, 0)
        closeness = relevance.closeness(query, rows, vectors.sample(1000), size)
        best = [row for row in np.argsort(-closeness)[:_BY_MEANING] if closeness[row] > 0]
        return Found({ids[row]: float(closeness[row]) for row in best}, len(best))

    def by_both(self, embedder: Embedder) -> Found:
        words = self.by_words(_BLENDED).scores
        scores = relevance.fuse([words, self.by_meaning(embedder).scores])
        return Found(scores, len(scores))

    def by_rank(self, needed: int) -> Found:
        """Since nothing puts better matches first, pages need every word, if any page has them."""
        strict = self._conditions._replace(required=self._query.wanted)
        matches = Matches(self._searcher, strict)
        if self._query.alternatives or not (total := matches.count()):
            matches = Matches(self._searcher, self._conditions, self._query.optional)
            total = matches.count()
        # When many pages match, enough of them are among the best few of the whole crawl.
        top = _BLENDED
        while top < min(total, len(self.ranks.ids)) // 4:
            found = matches.among(self.ranks.ids[self.ranks.order[:top]].tolist())
            if len(found) >= needed:
                return Found(self._in_rank_order(list(found)), total)
            top *= 8
        return Found(self._in_rank_order(list(matches.best(total))), total)

    def best_by_rank(self, found: Found) -> Found:
        """Nearly every page is a faint match by meaning, so only the best ones are reordered."""
        ids = list(found.scores)[:_REORDERED]
        return Found(self._in_rank_order(ids), len(ids))

    def _in_rank_order(self, ids: list[int]) -> dict[int, float]:
        values, places = self.ranks.of(ids)
        return {ids[row]: float(values[row]) for row in np.argsort(places, kind="stable")}


def conditions_of(
    folder: Folder,
    query: ParsedQuery,
    since: Moment | None,
    until: Moment | None,
    fetched: bool | None,
) -> Conditions:
    tag_of = {
        "site": site_tag,
        "type": type_tag,
        "category": lambda path: category_tag(find_path(path, category_paths(folder))),
    }
    groups: dict[str, list[str]] = defaultdict(list)
    dates = {"since": since, "until": until}
    for name, value, wanted in query.filters:
        if name in dates:
            dates[name] = value
        else:
            values = filter(None, value.split(",")) if name == "type" else [value]
            groups[name if wanted else "without"] += map(tag_of[name], values)
    if fetched is not None:
        groups["fetched" if fetched else "without"].append(FETCHED)
    without = groups.pop("without", [])
    return Conditions(
        *(query.required, query.excluded, list(groups.values()), without),
        since=first_moment(dates["since"], "since"),
        until=moment_after(dates["until"], "until"),
    )
