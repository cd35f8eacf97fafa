"""Finds the words of a category tree in a page, in any of their forms."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lagotto.core.records import Document
from lagotto.text.taxonomy.tree import Category, Tree
from lagotto.text.terms import Phrase, is_stop_word, terms
from lagotto.text.vectors import paragraphs_and_rest

_TITLE_WEIGHT = 3.0
_REST_WEIGHT = 0.2
"""A list or a table names many things that the page is not about."""
_READ = 20_000
_WORDS_A_MENTION = 300
"""A keyword half convinces when it comes about once in this many words."""
_SUBJECTS = re.compile(r"\band\b|\bor\b|[,;&]", re.IGNORECASE)


class Wording(NamedTuple):
    """The terms of a page's main content, by where they stand."""

    title: list[str]
    paragraphs: list[str]
    rest: list[str]

    @classmethod
    def of(cls, document: Document) -> "Wording":
        paragraphs, rest = paragraphs_and_rest(document, _READ)
        if not paragraphs:
            paragraphs, rest = rest, ""
        return cls(terms(document.title[:1000]), terms(paragraphs), terms(rest))


class Match(NamedTuple):
    """How far a page uses one category's words, each from 0 to 1."""

    keywords: float
    name: float
    """The words of its name and description, which are looser than chosen keywords."""
    found: tuple[str, ...]
    """The words as the file has them, the most used first."""


class _Vocabulary(NamedTuple):
    keywords: list[set[Phrase]]
    """Each keyword with its synonyms: any of them will do."""
    subjects: list[set[Phrase]]
    """The words of each subject, such as `Air` and `Sea transport`: all are looked for."""
    written: dict[Phrase, str]


class KeywordMatcher:
    def __init__(self, tree: Tree) -> None:
        self._vocabularies = [_vocabulary(category) for category in tree]
        self._users: dict[Phrase, list[int]] = defaultdict(list)
        self._starting_with: dict[str, set[Phrase]] = defaultdict(set)
        for number, vocabulary in enumerate(self._vocabularies):
            for phrase in vocabulary.written:
                self._users[phrase].append(number)
                self._starting_with[phrase[0]].add(phrase)

    def match(self, wording: Wording) -> dict[int, Match]:
        """The match with each category that has a word in the page, by the category's number."""
        density = self._density(wording)
        numbers = {number for phrase in density for number in self._users[phrase]}
        return {number: _match(self._vocabularies[number], density) for number in numbers}

    def _density(self, wording: Wording) -> dict[Phrase, float]:
        """The mentions of each phrase, as a multiple of what would half convince."""
        length = len(wording.paragraphs) + _REST_WEIGHT * len(wording.rest)
        expected = 0.5 + length / _WORDS_A_MENTION
        # A title names the subject however long the page is.
        weights = (max(_TITLE_WEIGHT / expected, 1), 1 / expected, _REST_WEIGHT / expected)
        density: dict[Phrase, float] = defaultdict(float)
        for part, weight in zip(wording, weights, strict=True):
            counts, joined = Counter(part), f" {'  '.join(part)} "
            for first in counts.keys() & self._starting_with.keys():
                for phrase in self._starting_with[first]:
                    single = len(phrase) == 1
                    if count := counts[first] if single else joined.count(f" {'  '.join(phrase)} "):
                        density[phrase] += weight * count
        return dict(density)


def _vocabulary(category: Category) -> _Vocabulary:
    written: dict[Phrase, str] = {}

    def phrases(texts: Iterable[str]) -> set[Phrase]:
        found = {phrase: text for text in texts if (phrase := tuple(terms(text)))}
        written.update(found | written)
        return set(found)

    # Keyed by stem, so that `bird` and `birds` are one keyword and not two.
    keywords: dict[Phrase, set[Phrase]] = defaultdict(set)
    for word in (*category.keywords, *category.synonyms):
        keywords[tuple(terms(word))] |= phrases([word, *category.synonyms.get(word, ())])
    subjects = [
        phrases(word.strip(".:!?()") for word in subject.split() if not is_stop_word(word))
        for subject in (*_SUBJECTS.split(category.name), category.description)
    ]
    return _Vocabulary(list(keywords.values()), list(filter(None, subjects)), written)


def _match(vocabulary: _Vocabulary, density: dict[Phrase, float]) -> Match:
    def saturated(*phrases: Phrase) -> float:
        mentions = sum(density.get(phrase, 0) for phrase in phrases)
        return mentions / (mentions + 1)

    found = sorted(vocabulary.written.keys() & density.keys(), key=lambda p: (-density[p], p))
    return Match(
        _any_of(saturated(*keyword) for keyword in vocabulary.keywords),
        _any_of(sum(map(saturated, words)) / len(words) for words in vocabulary.subjects),
        tuple(vocabulary.written[phrase] for phrase in found[:6]),
    )


def _any_of(chances: Iterable[float]) -> float:
    return 1 - math.prod(1 - chance for chance in chances)
