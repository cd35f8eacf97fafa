"""Judges that narrow down what another one wants."""

from collections.abc import Sequence

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.extract.fields import language_of
from lagotto.focus.judges.compass import Direction, direction_of


class Wrapper(Judge):
    """Leaves all learning to `inner`."""

    def __init__(self, inner: Judge) -> None:
        self._inner = inner

    def judge(self, url: str, document: Document) -> Verdict:
        return self._inner.judge(url, document)

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        self._inner.teach(url, document, wanted, category)

    def revise(self, summaries: Sequence[bytes]) -> Sequence[Verdict] | None:
        return self._inner.revise(summaries)

    def direction(self) -> Direction:
        return direction_of(self._inner)

    def state(self) -> Arrays:
        return self._inner.state()

    def load(self, state: Arrays, warm: bool = False) -> None:
        self._inner.load(state, warm)

    def evidence(self) -> list[str]:
        return self._inner.evidence()


class LanguageJudge(Wrapper):
    """A page in another language is no find. Its verdict has no summary, and is never revised."""

    def __init__(self, brief: Brief, inner: Judge) -> None:
        super().__init__(inner)
        self._wanted = brief.settings.language

    def judge(self, url: str, document: Document) -> Verdict:
        language = language_of(document)
        if language is None or language in self._wanted:
            return self._inner.judge(url, document)
        how = "is" if document.language else "seems to be"
        return Verdict(evidence=f"its language {how} {language}, not {' or '.join(self._wanted)}")
