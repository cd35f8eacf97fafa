"""The two families of strategy: those that ignore what is wanted, and those that steer by it."""

from collections.abc import Sequence

from lagotto.core.errors import UsageError
from lagotto.core.protocols import Brief, Judge, Strategy
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts.notes import numbers


class Noted(Strategy):
    """An order in which a link's score is, by default, the first number in its note."""

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [numbers(candidate, 1)[0] for candidate in candidates]


class Blind(Noted):
    """An order that takes no notice of relevance."""

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        settings = brief.settings
        if settings.hard_focus or settings.min_score is not None:
            raise UsageError(
                f"Hard focus needs a strategy that scores links by promise, which "
                f"{settings.strategy_name} does not. Give a --topic and use --strategy learn.",
                "hard_focus",
            )


class Focused(Noted):
    """An order that steers by finds."""

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        if judge is None:
            raise UsageError(
                f"The strategy {brief.settings.strategy_name} needs something to find. Give "
                "--topic, --like, --categories or a --target option, or use --strategy bfs.",
                "strategy",
            )

    def worth_waiting(self, busy: float, ready: float, in_flight: int) -> bool:
        return busy - ready > max(0.2 * busy, 0.01)


def is_find(visit: Visit, sightings: Sequence[Sighting]) -> bool:
    """Whether a page is wanted itself, or links to a wanted file."""
    wanted = visit.verdict.relevant and not visit.duplicate
    return wanted or any(sighting.target for sighting in sightings)


def relevance(visit: Visit, sightings: Sequence[Sighting]) -> float:
    """The judge's figure, or 1 for a page that links to a wanted file."""
    if any(sighting.target for sighting in sightings):
        return 1.0
    return 0.0 if visit.duplicate else max(visit.verdict.relevance, visit.verdict.promise)
