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
_WORDINGS = {"{}": -0.6, "List of {}": 0.7, "It is one of the {}.": 0.35}
_PART = 0.55
_LEAD_HALF, _WHOLE_HALF = 1.2, 4.0
"""The uses of a word that count for half of the most: in a page's lead, and with what follows."""
_LEAD_SHARE = 0.7
_FULL_LEAD = 80
"""In a lead of fewer terms, each use of a word says more."""


class Description:
    def __init__(self, text: str, model: Embedder | None) -> None:
        self.terms = np.unique(terms_of(text))[:200]
        starts = {re.escape(word[:3]) for word in re.findall(r"\w+", text.lower())[:200]}
        # Finding the few words that may be the description's is cheaper than reading them all.
        self._suspects = re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(starts))})\w*")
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
        suspects = self._suspects.findall(opening.rest[:_FURTHER_DOWN].lower())
        whole = lead + self._counts(terms_of(" ".join(suspects)))
        length = min(1.0, 0.5 + len(opening.counted) / _FULL_LEAD / 2)
        shares = _LEAD_SHARE * lead / (lead + length * _LEAD_HALF)
        shares += (1 - _LEAD_SHARE) * whole / (whole + _WHOLE_HALF)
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
    vectors = model.embed([*(wording.format(text) for wording in _WORDINGS), *parts], 256)
    mix = np.array(list(_WORDINGS.values()), np.float32)
    return mix @ vectors[: len(mix)] + _PART * vectors[len(mix) :]
