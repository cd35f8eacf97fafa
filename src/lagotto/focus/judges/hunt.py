"""Judges hunts for files and exact matches, where a page is a find or is not."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from lagotto.core.patterns import compile_regex
from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.core.urls import path_of
from lagotto.focus.judges.wrapping import Wrapper
from lagotto.policy.targets import Targets

_MATCH = b"\x02"


class HuntJudge(Judge):
    def __init__(self, brief: Brief) -> None:
        settings = brief.settings
        self._targets = Targets(settings)
        self._text = compile_regex(settings.target_text) if settings.target_text else None
        self._all = settings.match == "all"
        self._needs_target = self._all and bool(settings.target_type or settings.target_url)

    def judge(self, url: str, document: Document) -> Verdict:
        if self._targets.is_target(url, document.content_type, document.filename):
            if not (self._all and self._text):
                return Verdict(1.0, True, f"a target ({document.content_type or 'by its URL'})")
        elif self._needs_target:
            return Verdict(evidence="not a target by its type or URL")
        if self._text and (
            match := self._text.search(document.title) or self._text.search(document.text)
        ):
            return Verdict(1.0, True, f"its text holds {match[0][:80]!r}")
        return Verdict(evidence="its text does not match --target-text" if self._all else "")


class EitherJudge(Wrapper):
    """A page or file is wanted if the hunt matches it, and otherwise if `inner` wants it."""

    def __init__(self, brief: Brief, inner: Judge) -> None:
        super().__init__(inner)
        self._hunt = HuntJudge(brief)

    def judge(self, url: str, document: Document) -> Verdict:
        match = self._hunt.judge(url, document)
        if match.relevant:
            return match._replace(summary=_MATCH + match.evidence.encode(errors="replace"))
        return self._inner.judge(url, document)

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


class BothJudge(Wrapper):
    """A page or file is wanted if the hunt matches it and `inner` wants it too.

    One that the hunt rejects has no relevance and no summary, so that neither a lower threshold
    nor a revision makes it a find. `inner` still reads it, and so gets to know the site.
    """

    def __init__(self, brief: Brief, inner: Judge) -> None:
        super().__init__(inner)
        self._hunt = HuntJudge(brief)

    def judge(self, url: str, document: Document) -> Verdict:
        match = self._hunt.judge(url, document)
        if match.relevant and not (document.title or document.text):
            # A recording, or a file that was only listed, has nothing to be judged by but its name.
            name = document.filename or unquote(path_of(url).rpartition("/")[2])
            words = re.sub(r"[\W_]+", " ", name.rpartition(".")[0] or name)
            document = replace(document, title=words, text=words)
        verdict = self._inner.judge(url, document)
        return verdict if match.relevant else match
