"""Judges hunts for files and exact matches, where a page is a find or is not."""

from lagotto.core.patterns import compile_regex
from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.policy.targets import Targets


class HuntJudge(Judge):
    def __init__(self, brief: Brief) -> None:
        settings = brief.settings
        self._targets = Targets(settings)
        self._text = compile_regex(settings.target_text) if settings.target_text else None

    def judge(self, url: str, document: Document) -> Verdict:
        if self._targets.is_target(url, document.content_type):
            return Verdict(1.0, True, f"a target ({document.content_type or 'by its URL'})")
        if self._text and (
            match := self._text.search(document.title) or self._text.search(document.text)
        ):
            return Verdict(1.0, True, f"its text holds {match[0][:80]!r}")
        return Verdict()

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        """A match is exact, so there is nothing to learn."""
