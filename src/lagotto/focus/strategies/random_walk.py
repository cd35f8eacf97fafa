"""A random link of the current page, and now and then a jump to any queued link."""

from collections.abc import Sequence
from random import Random

from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Candidate, Sighting, Visit
from lagotto.focus.strategies.parts import notes
from lagotto.focus.strategies.parts.base import Blind

JUMP = 0.15
NEXT_STEP = 1.0


class RandomWalk(Blind):
    """Each link gets an alarm after an exponential wait, and a jump takes the earliest.

    That wait has no memory, so old and new links are equally likely to be jumped to.
    """

    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        super().__init__(brief, judge)
        self._seed = brief.settings.random_seed
        self._now = 0.0

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        # Seeded for each page, so that a resumed walk makes the same choices.
        random = Random(f"{self._seed} {visit.candidate.order}")
        self._now = max(self._now, -notes.numbers(visit.candidate, 1)[0])
        for sighting in sightings:
            if sighting.new:
                notes.write(sighting.candidate, -self._now - random.expovariate(1))
        if sightings and random.random() >= JUMP:
            notes.write(random.choice(sightings).candidate, NEXT_STEP)

    def explain(self, candidate: Candidate) -> list[str]:
        stepped = notes.numbers(candidate, 1)[0] == NEXT_STEP
        return ["the walk chose it at random" if stepped else "only a random jump leads to it"]
