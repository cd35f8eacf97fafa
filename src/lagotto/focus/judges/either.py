"""Judges a crawl that has a topic and a hunt as well."""

from collections.abc import Sequence

from lagotto.core.protocols import Arrays, Judge
from lagotto.core.records import Document, Verdict
from lagotto.focus.judges.compass import Direction, direction_of

_MATCH = b"\x02"


class EitherJudge(Judge):
    """A page or file is wanted if the hunt matches it, and otherwise if `inner` wants it."""

    def __init__(self, hunt: Judge, inner: Judge) -> None:
        self._hunt, self._inner = hunt, inner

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
