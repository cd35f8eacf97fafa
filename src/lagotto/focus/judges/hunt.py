"""Judges hunts for files and exact matches, where a page is a find or is not."""

from collections.abc import Sequence

from lagotto.core.patterns import compile_regex
from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.focus.judges.compass import Direction, direction_of
from lagotto.policy.targets import Targets

_MATCH = b"\x02"


class HuntJudge(Judge):
    def __init__(self, brief: Brief) -> None:
        settings = brief.settings
        self._targets = Targets(settings)
        self._text = compile_regex(settings.target_text) if settings.target_text else None

    def judge(self, url: str, document: Document) -> Verdict:
        if self._targets.is_target(url, document.content_type, document.filename):
            return Verdict(1.0, True, f"a target ({document.content_type or 'by its URL'})")
        if self._text and (
            match := self._text.search(document.title) or self._text.search(document.text)
        ):
            return Verdict(1.0, True, f"its text holds {match[0][:80]!r}")
        return Verdict()


class EitherJudge(Judge):
    """A page or file is wanted if the hunt matches it, and otherwise if `inner` wants it."""

    def __init__(self, brief: Brief, inner: Judge) -> None:
        self._hunt, self._inner = HuntJudge(brief), inner

    def judge(self, url: str, document: Document) -> Verdict:
        match = self._hunt.judge(url, document)
        if match.relevant:
            return match._replace(summary=_MATCH + match.evidence.encode(errors="replace"))
        return self._inner.judge(url, document)

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        self._inner.teach(url, document, wanted, category)

    def revise(self, summaries: Sequence[bytes]) -> Sequence[Verdict] | None:
        revised = self._inner.revise([s for s in summaries if not s.startswith(_MATCH)])
        if revised is None:
            return None
        others = iter(revised)
        return [
            Verdict(1.0, True, summary[1:].decode(errors="replace"), summary=summary)
            if summary.startswith(_MATCH)
            else next(others)
            for summary in summaries
        ]

    def direction(self) -> Direction:
        return direction_of(self._inner)

    def state(self) -> Arrays:
        return self._inner.state()

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._inner.load(state, warm)

    def evidence(self) -> list[str]:
        return self._inner.evidence()
