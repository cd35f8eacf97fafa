"""Which queries to put to a search form, learned from the new pages that each one brings.

Words come from the topic, and then from the results, the most widespread first: a word that is
common in the results so far tends to be common in the records not yet seen.
"""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from lagotto.extract.forms import Field, Form
from lagotto.text.terms import is_stop_word

PATIENCE = 12
"""Queries in a row that bring nothing new, after which a field is left alone."""
_BLANK_TRIES = 3
_KEPT_WORDS = 300
_WORD = re.compile(r"[^\W\d_]{3,30}|[\u3040-\u9fff]{2}")


def words_of(text: str) -> list[str]:
    found = dict.fromkeys(_WORD.findall(text[:20_000].lower()))
    return [word for word in found if not is_stop_word(word)]


class Query(NamedTuple):
    url: str
    name: str
    """The field that it varies."""
    value: str


@dataclass
class Record:
    """How the values of one field have done."""

    tried: list[str] = field(default_factory=list)
    hits: int = 0
    misses_in_a_row: int = 0
    needs_words: bool = False
    """Whether its options seem to bring nothing while the text box is empty."""

    @property
    def promise(self) -> float:
        return (self.hits + 1) / (len(self.tried) + 1)


@dataclass
class Searcher:
    """The state of the search through one form."""

    form: Form
    topic_words: list[str]
    page_words: list[str]
    """The words around the form. Results repeat them whatever they hold, so they come last."""
    result_words: Counter[str] = field(default_factory=Counter)
    records: dict[str, Record] = field(default_factory=dict)
    best_word: str = ""
    best_gain: int = 0

    @classmethod
    def begin(cls, form: Form, topic: str, page_text: str) -> "Searcher":
        return cls(form, words_of(topic), words_of(page_text)[:_KEPT_WORDS])

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Searcher":
        action, method, fields, *rest = state["form"]
        fields = tuple(Field(name, kind, value, tuple(more)) for name, kind, value, more in fields)
        typed: dict[str, Any] = {
            "form": Form(action, method, fields, *rest),
            "result_words": Counter(state["result_words"]),
            "records": {name: Record(**record) for name, record in state["records"].items()},
        }
        return cls(**state | typed)

    def state(self) -> dict[str, Any]:
        """The same, fit for JSON."""
        return vars(self) | {"records": {name: asdict(r) for name, r in self.records.items()}}

    def next_query(self) -> Query | None:
        """An untried value for the field that has done best, with the others left as they are."""
        box, choices = self.form.text_box, []
        for control in self.form.fields:
            if control == box or control.options:
                record = self.records.setdefault(control.name, Record())
                values = self._words() if control == box else control.options
                untried = next((value for value in values if value not in record.tried), None)
                if untried is not None and record.misses_in_a_row < PATIENCE:
                    choices.append((record, control.name, untried))
        if not choices:
            return None
        record, name, value = max(choices, key=lambda choice: choice[0].promise)
        record.tried.append(value)
        filled = {name: value}
        if box and name != box.name and record.needs_words:
            filled[box.name] = self.best_word
        return Query(self.form.query_url(filled), name, value)

    def learn(self, query: Query, new_pages: int) -> None:
        record = self.records[query.name]
        if new_pages:
            record.hits += 1
            record.misses_in_a_row = 0
        else:
            record.misses_in_a_row += 1
        record.needs_words |= not record.hits and record.misses_in_a_row >= _BLANK_TRIES
        box = self.form.text_box
        if box and query.name == box.name and new_pages > self.best_gain:
            self.best_word, self.best_gain = query.value, new_pages

    def read_result(self, text: str) -> None:
        """Take words from a page of results, or from a page that one led to."""
        around = set(self.page_words)
        self.result_words.update(word for word in words_of(text) if word not in around)
        if len(self.result_words) > 4 * _KEPT_WORDS:
            self.result_words = Counter(dict(self.result_words.most_common(_KEPT_WORDS)))

    def _words(self) -> list[str]:
        from_results = [word for word, _ in self.result_words.most_common()]
        # Many sites list everything for an empty query.
        return [*self.topic_words, "", *from_results, *self.page_words]
