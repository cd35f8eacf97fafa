"""Questions to the full-text index."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from tantivy import DocAddress, FieldType, Occur, Query, Schema, Searcher

from lagotto.search.query import ParsedQuery
from lagotto.search.text_index import NAME, passage_schema, schema
from lagotto.store.derived import reading
from lagotto.text.terms import Phrase

# A word near the start of a page says what the page is about; later it may be an aside.
_BOOSTS = {"text": 1.0, "lead": 1.0, "title": 0.3, "anchors": 0.15}
_PASSAGE_BOOSTS = {"text": 1.0, "opening": 0.3, "heading": 0.3, "above": 0.2}
_NEARNESS = 0.3
"""The weight of words that follow one another as they do in the query."""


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
    anchors: list[str]


class Hit(NamedTuple):
    """A passage that matches."""

    url_id: int
    number: int
    score: float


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
        scores, addresses = _top(self._searcher, query, limit)
        return dict(zip(_values(self._searcher, "id", addresses), scores, strict=True))


@reading(NAME)
def read_entry(searcher: Searcher, url_id: int) -> Entry:
    ((_, address),) = searcher.search(Query.term_query(schema(), "id", url_id), 1).hits
    stored = searcher.doc(address)
    return Entry(bytes(stored["url"][0]).decode(), stored["anchors"])


@reading(NAME)
def best_passages(
    searcher: Searcher, query: ParsedQuery, limit: int, among: Sequence[int] | None = None
) -> list[Hit]:
    """The passages with the best BM25 scores, of all pages or of some, best first."""
    weights = dict.fromkeys(query.neighbours, _NEARNESS) | dict.fromkeys(query.wanted, 1.0)
    wanted = _any(
        [
            Query.boost_query(_within(passage_schema(), field, phrase), weight * boost)
            for phrase, weight in weights.items()
            for field, boost in _PASSAGE_BOOSTS.items()
        ]
    )
    if among is not None:
        wanted = wanted.and_must_match(
            _unscored(Query.term_set_query(passage_schema(), "id", among))
        )
    scores, addresses = _top(searcher, wanted, limit)
    ids, numbers = (_values(searcher, name, addresses) for name in ("id", "number"))
    return sorted(map(Hit, ids, numbers, scores), key=lambda hit: (-hit.score, hit))


def _top(searcher: Searcher, query: Query, limit: int) -> tuple[list[float], list[DocAddress]]:
    limit = min(limit, searcher.num_docs)
    hits = searcher.search(query, limit, count=False).hits if limit else []
    return [score for score, _ in hits], [address for _, address in hits]


def _values(searcher: Searcher, field: str, addresses: list[DocAddress]) -> list[int]:
    return cast(list[int], searcher.fast_field_values(field, addresses))


def _holding(phrase: Phrase, *fields: str) -> Query:
    return _any(
        [
            Query.boost_query(_within(schema(), field, phrase), _BOOSTS[field])
            for field in fields or _BOOSTS
        ]
    )


def _within(fields: Schema, field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(fields, field, phrase[0], "freq")
    return Query.phrase_query(fields, field, list(phrase))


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
