"""Questions to the full-text index."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from tantivy import FieldType, Occur, Query, Searcher

from lagotto.search.text_index import NAME, schema
from lagotto.store.derived import reading
from lagotto.text.terms import Phrase

# A word near the start of a page says what the page is about; later it may be an aside.
_BOOSTS = {"text": 1.0, "lead": 0.7, "title": 0.3, "anchors": 0.15}


class Conditions(NamedTuple):
    """What a result must be, apart from how well it matches."""

    required: Sequence[Phrase] = ()
    excluded: Sequence[Phrase] = ()
    tags: Sequence[Sequence[str]] = ()
    """One tag of each group is needed."""
    without: Sequence[str] = ()
    since: float | None = None
    until: float | None = None
    """The first moment that is too late."""


class Entry(NamedTuple):
    url: str
    text: str
    anchors: list[str]


class Matches:
    """The entries that meet some conditions and, if any phrases are given, have one of them."""

    def __init__(
        self, searcher: Searcher, conditions: Conditions, optional: Sequence[Phrase] = ()
    ) -> None:
        self._searcher = searcher
        clauses = [(Occur.Must, _holding(phrase)) for phrase in conditions.required]
        clauses += [(Occur.MustNot, _holding(p, "title", "text")) for p in conditions.excluded]
        clauses += [(Occur.Must, _unscored(query)) for query in _filters(conditions)]
        if conditions.without:
            clauses.append((Occur.MustNot, _tagged(conditions.without)))
        if optional:
            either = _any([_holding(phrase) for phrase in optional])
            clauses.append((Occur.Should if conditions.required else Occur.Must, either))
        if not any(occur == Occur.Must for occur, _ in clauses):
            clauses.append((Occur.Must, _unscored(Query.all_query())))
        self._query = Query.boolean_query(clauses)

    @reading(NAME)
    def count(self) -> int:
        return cast(int, self._searcher.search(self._query, 1).count)  # type: ignore[attr-defined]

    def best(self, limit: int) -> dict[int, float]:
        """The BM25 scores of the best matches, by id."""
        return self._scores(self._query, limit)

    def among(self, ids: Sequence[int]) -> dict[int, float]:
        """The scores of those ids that are selected."""
        listed = _unscored(Query.term_set_query(schema(), "id", ids))
        return self._scores(self._query.and_must_match(listed), len(ids))

    @reading(NAME)
    def _scores(self, query: Query, limit: int) -> dict[int, float]:
        limit = min(limit, self._searcher.num_docs)
        hits = self._searcher.search(query, limit, count=False).hits if limit else []
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return dict(zip(cast(list[int], ids), (score for score, _ in hits), strict=True))


@reading(NAME)
def read_entry(searcher: Searcher, url_id: int) -> Entry:
    ((_, address),) = searcher.search(Query.term_query(schema(), "id", url_id), 1).hits
    stored = searcher.doc(address)
    return Entry(bytes(stored["url"][0]).decode(), "".join(stored["text"]), stored["anchors"])


def _holding(phrase: Phrase, *fields: str) -> Query:
    def within(field: str) -> Query:
        if len(phrase) == 1:
            return Query.term_query(schema(), field, phrase[0], "freq")
        return Query.phrase_query(schema(), field, list(phrase))

    return _any([Query.boost_query(within(field), _BOOSTS[field]) for field in fields or _BOOSTS])


def _filters(conditions: Conditions) -> list[Query]:
    filters = [_tagged(group) for group in conditions.tags]
    since, until = conditions.since, conditions.until
    if since is not None or until is not None:
        bounds = (-1e18 if since is None else float(since), 1e18 if until is None else float(until))
        filters.append(Query.range_query(schema(), "date", FieldType.Float, *bounds, True, False))
    return filters


def _tagged(tags: Sequence[str]) -> Query:
    return _any([Query.term_query(schema(), "tags", tag, "basic") for tag in tags])


def _any(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)
