"""Judges pages by their likeness to a description and to examples.

The log-odds that a page is wanted are a sum of three things: how well it matches what the user
asked for, how much it resembles the crawl's clear matches, and a correction from nearby labels.
Only the first can start the second, so a crawl with no good page yet has no model of one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.core.urls import url_id
from lagotto.focus.arrays import gather, restore
from lagotto.focus.judges.compass import Direction
from lagotto.focus.judges.contrast import MeaningContrast, WordContrast
from lagotto.focus.judges.description import Description
from lagotto.focus.judges.examples import Example, Examples
from lagotto.focus.judges.screen import Screen
from lagotto.focus.judges.sketch import Opening, Sketch, opening_of
from lagotto.focus.judges.terms import Spellings

_TOKENS = 96
# Each measure adds its slope times its excess over par to the log-odds.
_SLOPE, _TOPIC_PAR, _EXAMPLE_PAR = 12.0, 0.40, 0.33
_MENTION_SLOPE, _LONE_MENTION_SLOPE, _LONE_MENTION_PAR = 3.0, 7.0, 0.4
_OVERLAP_SLOPE, _OVERLAP_PAR = 20.0, 0.08
_CLEAR_MENTION = 0.3
_MEANING_FEEDBACK = 0.3
_OWN_SAY = 0.5
"""How far resemblance may choose the pages that it learns from. More would let it drift."""
_CLEARLY_UNWANTED = -1.0
_EXAMPLE_PAGES = 2.0
_CERTAIN = 3.0
_SPELLED_PAGES = 200


class Odds(NamedTuple):
    """The three parts of a page's log-odds."""

    match: float
    resemblance: float
    correction: float


class TopicJudge(Judge):
    def __init__(self, brief: Brief) -> None:
        self._least = brief.settings.min_relevance
        self._topic = brief.settings.topic or ""
        self._model = brief.embedder()
        self._width = self._model.embed(["a"]).shape[1] if self._model else 0
        self._description = Description(self._topic, self._model)
        self._examples = Examples()
        self._words, self._meaning = WordContrast(), MeaningContrast(self._width)
        self._screen, self._spellings = Screen(), Spellings()
        self._usual = np.array([3.0, 0.3, 0.09])
        """Unwanted pages, and the sums of their likeness to the examples and overlap with them."""

    def judge(self, url: str, document: Document) -> Verdict:
        if not (document.title or document.text):
            return Verdict(evidence="it has no text")
        opening = opening_of(document)
        sketch = self._sketch(url, opening)
        if example := self._examples.by_id.get(sketch.id):
            return self._verdict(example.sketch, self._odds(example.sketch))
        odds = self._odds(sketch)
        bar = math.log((self._least + 1e-3) / (1 - self._least + 1e-3))
        margin = (sum(odds) - bar) / _SLOPE
        disputed = margin < 0 and sketch.mention > _CLEAR_MENTION
        if self._model and (disputed or not self._screen.settles(sketch.terms, margin)):
            self._embed(sketch, opening)
            self._screen.learn(sketch.terms, sketch.likeness)
            odds = self._odds(sketch)
        self._learn(sketch, odds, opening)
        return self._verdict(sketch, odds)

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        opening = opening_of(document)
        sketch = self._sketch(url, opening)
        self._embed(sketch, opening)
        if earlier := self._examples.by_id.get(sketch.id):
            self._add(earlier.sketch, earlier.wanted, -_EXAMPLE_PAGES)
        self._add(sketch, wanted, _EXAMPLE_PAGES)
        self._spellings.note(opening.lead)
        self._screen.doubt()
        self._take([Example(sketch, wanted)])

    def revise(self, summaries: Sequence[bytes]) -> list[Verdict]:
        sketches = [Sketch.unpack(summary, self._width) for summary in summaries]
        return [self._verdict(s, self._odds(s)) if s else Verdict() for s in sketches]

    def direction(self) -> Direction:
        return self._meaning.direction() if self._width and self._meaning.pages[1] > 0.5 else None

    def evidence(self) -> list[str]:
        words = self._words.telling(self._spellings, 10)
        return [f"Relevant pages tend to say: {', '.join(words)}"] if words else []

    def state(self) -> Arrays:
        examples = self._examples.by_id.values()
        packed = [example.sketch.pack() for example in examples]
        return gather(self._parts(True)) | {
            "topic": np.array(self._topic),
            "model": np.array(self._model.name if self._model else ""),
            "usual": self._usual.copy(),
            "spellings": self._spellings.state(),
            "examples": np.frombuffer(b"".join(packed), np.uint8),
            "example_ends": np.cumsum([len(each) for each in packed], dtype=np.int64),
            "example_wanted": np.array([example.wanted for example in examples], bool),
        }

    def load(self, state: Arrays, warm: bool = False) -> None:
        """What was learned of one topic says nothing of another, nor do one model's vectors."""
        if "topic" not in state or str(state["topic"]) != self._topic:
            return
        same_model = str(state["model"]) == (self._model.name if self._model else "")
        restore(self._parts(same_model), state)
        self._usual[:] = state["usual"]
        self._spellings.load(state["spellings"])
        packed = np.split(state["examples"], state["example_ends"])
        sketches = [Sketch.unpack(each.tobytes(), self._width * same_model) for each in packed]
        wanted = state["example_wanted"].tolist()
        self._take([Example(s, w) for s, w in zip(sketches, wanted, strict=False) if s])

    def _parts(self, with_model: bool) -> dict[str, object]:
        of_model = {"meaning": self._meaning, "screen": self._screen} if with_model else {}
        return {"words": self._words, **of_model}

    def _sketch(self, url: str, opening: Opening) -> Sketch:
        mention = self._description.mention(opening, self._words)
        return Sketch(url_id(url), opening.terms, mention, self._screen.guess(opening.terms))

    def _embed(self, sketch: Sketch, opening: Opening) -> None:
        if self._model:
            sketch.vector = self._model.embed([opening.gist], _TOKENS)[0]
            sketch.likeness = self._likeness(sketch)

    def _likeness(self, sketch: Sketch) -> float:
        ideals = self._description.facets if self._topic else self._examples.centre
        if sketch.vector is None or ideals is None:
            return sketch.likeness
        return self._description.rescale(float(np.max(ideals @ sketch.vector)))

    def _odds(self, sketch: Sketch) -> Odds:
        match = self._match_topic(sketch) if self._topic else self._match_examples(sketch)
        by_words = by_meaning = self._words.opinion(self._words.leaning(sketch.terms))
        if sketch.vector is not None:
            by_meaning = self._meaning.opinion(self._meaning.leaning(sketch.vector))
        resemblance = by_words + _MEANING_FEEDBACK * by_meaning
        return Odds(match, resemblance, self._examples.correction(sketch, self._description))

    def _match_topic(self, sketch: Sketch) -> float:
        if self._model:
            return _SLOPE * (self._likeness(sketch) - _TOPIC_PAR) + _MENTION_SLOPE * sketch.mention
        return _LONE_MENTION_SLOPE * (sketch.mention - _LONE_MENTION_PAR)

    def _match_examples(self, sketch: Sketch) -> float:
        """All pages of a site are somewhat alike, so a match must stand out from the usual."""
        if not self._examples.liked:
            return -_CERTAIN
        likeness, overlap = (self._usual[1:] / self._usual[0]).tolist()
        more_overlap = self._examples.overlap(sketch.terms, self._words) - overlap
        by_words: float = _OVERLAP_SLOPE * (more_overlap - _OVERLAP_PAR)
        if self._examples.centre is None:
            return 2 * by_words
        more_likeness: float = (self._likeness(sketch) - likeness) / max(1 - likeness, 0.01)
        return float(_SLOPE * (more_likeness - _EXAMPLE_PAR) + by_words)

    def _take(self, examples: list[Example]) -> None:
        self._examples.add(examples)
        for example in self._examples.recent:
            example.error = 0.0
        odds = [self._odds(example.sketch) for example in self._examples.recent]
        for example, own in zip(self._examples.recent, odds, strict=True):
            sign = 1 if example.wanted else -1
            example.error = sign * max(0.0, _CERTAIN - sign * sum(own))

    def _learn(self, sketch: Sketch, odds: Odds, opening: Opening) -> None:
        log_odds = odds.match + odds.correction + _OWN_SAY * odds.resemblance
        wanted = log_odds > 0
        weight = math.tanh((log_odds if wanted else _CLEARLY_UNWANTED - log_odds) / 2)
        if weight <= 0:
            return
        if wanted and self._words.pages[1] < _SPELLED_PAGES:
            self._spellings.note(opening.lead)
        if not wanted and not self._topic:
            overlap = self._examples.overlap(sketch.terms, self._words)
            self._usual += weight * np.array([1, sketch.likeness, overlap])
        self._words.calibrate(self._words.leaning(sketch.terms), wanted, weight)
        if sketch.vector is not None:
            self._meaning.calibrate(self._meaning.leaning(sketch.vector), wanted, weight)
        self._add(sketch, wanted, weight)

    def _add(self, sketch: Sketch, wanted: bool, weight: float) -> None:
        self._words.add(sketch.terms, wanted, weight)
        if sketch.vector is not None:
            self._meaning.add(sketch.vector, wanted, weight)

    def _verdict(self, sketch: Sketch, odds: Odds) -> Verdict:
        if example := self._examples.by_id.get(sketch.id):
            said = f"you marked it as {'wanted' if example.wanted else 'unwanted'}"
            return Verdict(float(example.wanted), example.wanted, said, summary=sketch.pack())
        relevance = 0.5 + 0.5 * math.tanh(sum(odds) / 2)
        reasons = "; ".join(self._reasons(sketch, odds))
        return Verdict(relevance, relevance >= self._least, reasons, summary=sketch.pack())

    def _reasons(self, sketch: Sketch, odds: Odds) -> list[str]:
        nearness = "close to" if odds.match > 0 else "near" if odds.match > -2 else "far from"
        reasons = [f"{nearness} the {'topic' if self._topic else 'examples'}"]
        if sketch.vector is not None:
            reasons[0] += f" in meaning ({self._likeness(sketch):.2f})"
        else:
            reasons[0] += " by its words"
        if sketch.mention > 0.2:
            reasons.append("uses the topic's words")
        if abs(odds.resemblance) > 0.4:
            reasons.append(f"{'like' if odds.resemblance > 0 else 'unlike'} the best pages so far")
        if abs(odds.correction) > 0.4:
            reasons.append(f"like a page marked {'wanted' if odds.correction > 0 else 'unwanted'}")
        return reasons
