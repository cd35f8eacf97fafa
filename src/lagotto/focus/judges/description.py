"""The user's description of a topic, and how near a text comes to it."""

import re

import numpy as np

from lagotto.core.protocols import Embedder
from lagotto.focus.judges.contrast import WordContrast
from lagotto.focus.judges.sketch import Opening, Vector
from lagotto.focus.judges.terms import Terms, terms_of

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
_MOST_PARTS = 12
_FURTHER_DOWN = 4000
MIX = (-0.6, 0.7, 0.35, 0.55)
SAT, WSAT, WHOLE = 1.2, 4.0, 0.3


class Description:
    def __init__(self, text: str, model: Embedder | None) -> None:
        self.terms = np.unique(terms_of(text))[:200]
        self.facets = _facets(text, model) if model and text else None
        self._zero = 0.0
        if model:
            unrelated = model.embed(_UNRELATED)
            alike = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
            self._zero = max(0.0, float(alike.mean()) - 0.05)

    def rescale(self, cosine: float) -> float:
        """0 for unrelated texts and 1 for equal ones, whatever the model."""
        return (cosine - self._zero) / (1 - self._zero)

    def mention(self, opening: Opening, words: WordContrast) -> float:
        """The saturating term frequency of BM25. One word of a list of them goes a long way."""
        if not len(self.terms):
            return 0.0
        lead = self._counts(opening.counted)
        whole = lead + self._counts(terms_of(opening.rest[:_FURTHER_DOWN]))
        shares = (1 - WHOLE) * lead / (lead + SAT) + WHOLE * whole / (whole + WSAT)
        rarity = words.rarity(self.terms) + 0.01
        matched = float(shares @ rarity / rarity.mean())
        return min(1.0, matched / float(np.sqrt(min(len(self.terms), 9))))

    def _counts(self, terms: Terms) -> Vector:
        counts: Vector = (terms[:, None] == self.terms).sum(0, dtype=np.float32)
        return counts


def _facets(text: str, model: Embedder) -> Vector:
    """A vector for each item that the description lists. A text's likeness is to the nearest.

    Whoever asks for painters wants Picasso more than the history of paint, so each vector leans
    from the bare description toward wordings that speak of its members.
    """
    parts = [part for part in map(str.strip, _LIST.split(text)) if part][:_MOST_PARTS] or [text]
    vectors = model.embed([text, f"List of {text}", f"It is one of the {text}.", *parts], 256)
    facets: Vector = np.array(MIX[:3], np.float32) @ vectors[:3] + MIX[3] * vectors[3:]
    return facets
