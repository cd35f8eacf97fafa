"""Judges pages by their likeness to a description and to examples."""

import numpy as np

from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Document, Verdict


class TopicJudge(Judge):
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._wanted = {"": brief.settings.topic} if brief.settings.topic else {}

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        if wanted:
            self._wanted[url] = f"{document.title}. {document.text[:600]}"

    def judge(self, url: str, document: Document) -> Verdict:
        text = f"{document.title}. {document.text[:600]}"
        if model := self._brief.embedder():
            page, *wanted = model.embed([text, *self._wanted.values()])
            likeness = max((float(page @ vector) for vector in wanted), default=0.0)
        else:
            words = set(" ".join(self._wanted.values()).lower().split())
            likeness = len(words & set(document.text.lower().split())) / (len(words) + 1)
        relevance = float(1 / (1 + np.exp(-15 * (likeness - 0.3))))
        relevant = relevance >= self._brief.settings.min_relevance
        return Verdict(relevance, relevant, f"likeness to the topic {likeness:.2f}")
