"""The user's description of a topic, as terms and as vectors."""

import re
from functools import lru_cache

import numpy as np

from lagotto.core.protocols import Embedder
from lagotto.focus.judges.sketch import Vector, unit
from lagotto.focus.judges.terms import term_list, terms_of

# Models differ in how alike they find unrelated texts. These give each model its zero.
_UNRELATED = (
    "Please read the terms before you continue. We may change them at any time.",
    "The meeting was moved to Thursday afternoon because the room was taken.",
    "It was first described in the last century, and has had several names since.",
    "Turn the handle to the left, wait a moment, and then lift the lid.",
    "She said that nobody had expected so many people to come.",
    "The total rose by four percent, slightly less than in the year before.",
)
_LIST = re.compile(r"[,;:，、]| and | or ")
_MOST_PARTS, _MOST_TERMS, _TAGS_REMEMBERED = 12, 60, 20_000
_MEMBER = "It is one of the {}."


class Description:
    def __init__(self, text: str, model: Embedder | None) -> None:
        self.text, self._model = text, model
        self.terms = np.unique(terms_of(text)[:_MOST_TERMS])
        parts = [part for part in map(str.strip, _LIST.split(text)) if part][:_MOST_PARTS] or [text]
        self.parts = np.array([np.isin(self.terms, terms_of(part)) for part in parts], float)
        """For each item that the description lists, which of the terms it has."""
        self.facets: Vector | None = None
        """The vector of the whole, and one that leans toward each item."""
        self.member: Vector | None = None
        """From the subject toward its members: who asks for painters wants Picasso, not paint."""
        self.nearness_of_tag = lru_cache(_TAGS_REMEMBERED)(self._nearness_of_tag)
        self._zero = 0.0
        if model:
            unrelated = model.embed(_UNRELATED)
            alike = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
            self._zero = max(0.0, float(alike.mean()) - 0.05)
        if model and text:
            member, whole, *items = model.embed([_MEMBER.format(text), text, *parts], 256)
            self.facets = unit(np.array([whole, *(whole + item for item in items)]))
            self.member = member - whole

    def rescale(self, cosines: Vector) -> Vector:
        """0 for unrelated texts and 1 for equal ones, whatever the model."""
        return (cosines - self._zero) / (1 - self._zero)

    def shared_words(self, tag: str) -> float:
        terms = set(term_list(tag))
        return len(terms.intersection(self.terms.tolist())) / max(len(terms), 1)

    def _nearness_of_tag(self, tag: str) -> tuple[float, float]:
        """A tag's nearness to the topic in meaning, and the share of its words that are asked."""
        shared = self.shared_words(tag)
        if self._model is None or self.facets is None:
            return shared, shared
        return float(self.rescale(self.facets @ self._model.embed([tag], 24)[0]).max()), shared
