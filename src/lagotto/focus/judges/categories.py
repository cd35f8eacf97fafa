"""The judge of a crawl with a category tree: a page is wanted if it has a place in the tree."""

from collections import Counter
from collections.abc import Sequence

import orjson

from lagotto.core.protocols import Arrays, Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.core.units import count_of
from lagotto.extract.model.template import Templates
from lagotto.focus.judges.compass import Direction, direction_of
from lagotto.text.taxonomy.classifier import Assignment, Classifier, Sorting
from lagotto.text.taxonomy.features import Features
from lagotto.text.taxonomy.tree import parse_tree

_MOST_LEARNED = 3000
_GROWTH = 1.25
"""The classifier learns anew whenever the sample has grown by this factor."""
_PREFIX = "categories."


class CategoryJudge(Judge):
    """Sorts each page into `brief.categories`. --match says how `inner` has a say."""

    def __init__(self, brief: Brief, inner: Judge | None = None) -> None:
        self.tree = parse_tree(brief.categories, brief.settings.categories or "The category file")
        self._classifier = Classifier(self.tree, brief.embedder())
        self._inner = inner
        self._templates = Templates()
        self._choose = min if brief.settings.match == "all" else max
        self._sample: dict[str, Features] = {}
        self._placed: Counter[str] = Counter()

    def judge(self, url: str, document: Document) -> Verdict:
        page = self._classifier.read(url, self._templates.read(url, document))
        if len(page.buckets) and len(self._sample) < _MOST_LEARNED:
            self._sample[url] = page
            if len(self._sample) > _GROWTH * self._classifier.learned_from:
                self._classifier.learn(list(self._sample.values()))
        own = _verdict(self._classifier.sort([page])[0])
        self._placed.update(own.categories)
        return self._combined(own, self._inner.judge(url, document)) if self._inner else own

    def teach(self, url: str, document: Document, wanted: bool, category: str = "") -> None:
        if category:
            page = self._classifier.read(url, self._templates.of(url).apply(document))
            self._classifier.teach(page, category, wanted)
        elif self._inner:
            self._inner.teach(url, document, wanted)

    def revise(self, summaries: Sequence[bytes]) -> Sequence[Verdict] | None:
        """Pages keep their categories, and the inner judge may think again."""
        parts = [summary.partition(b"\n") for summary in summaries]
        revised = self._inner.revise([part[2] for part in parts]) if self._inner else None
        if revised is None:
            return None
        return [
            self._combined(_verdict(sorting_in(part[0])), other)
            for part, other in zip(parts, revised, strict=True)
        ]

    def direction(self) -> Direction:
        return direction_of(self._inner)

    def state(self) -> Arrays:
        own = {_PREFIX + name: array for name, array in self._classifier.state().items()}
        return {**(self._inner.state() if self._inner else {}), **own}

    def load(self, state: Arrays, warm: bool = False) -> None:
        own = {name: array for name, array in state.items() if name.startswith(_PREFIX)}
        if own:
            self._classifier.load({name.removeprefix(_PREFIX): own[name] for name in own})
        if self._inner and len(own) < len(state):
            self._inner.load({name: state[name] for name in state if name not in own}, warm)

    def evidence(self) -> list[str]:
        own = [f"{path}: {count_of(n, 'page')}" for path, n in self._placed.most_common(5)]
        return own + (self._inner.evidence() if self._inner else [])

    def _combined(self, own: Verdict, other: Verdict) -> Verdict:
        chosen = self._choose(own, other, key=lambda verdict: (verdict.relevant, verdict.relevance))
        return chosen._replace(categories=own.categories, summary=own.summary + other.summary)


def sorting_in(summary: bytes) -> Sorting:
    """The assignments, with scores and evidence, in the summary of this judge's verdict."""
    try:
        categories, nearness = orjson.loads(summary.partition(b"\n")[0])
        return Sorting(tuple(Assignment(*fields) for fields in categories), float(nearness))
    except (ValueError, TypeError):  # The page was judged before the crawl had a tree.
        return Sorting((), 0.0)


def _verdict(sorting: Sorting) -> Verdict:
    summary = orjson.dumps(sorting, default=list) + b"\n"
    if not sorting.categories:
        return Verdict(sorting.nearness, False, "fits no category", summary=summary)
    best = sorting.categories[0]
    paths = tuple(assignment.path for assignment in sorting.categories)
    return Verdict(best.score, True, f"{best.path} ({best.evidence})", paths, summary)
