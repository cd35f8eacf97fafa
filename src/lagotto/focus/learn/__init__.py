"""The `learn` strategy."""

import struct
from collections.abc import Sequence

from lagotto.core.protocols import Brief, Judge, Strategy
from lagotto.core.records import Candidate, Sighting, Visit


class Learn(Strategy):
    def __init__(self, brief: Brief, judge: Judge | None) -> None:
        self._brief = brief

    def observe(self, visit: Visit, sightings: Sequence[Sighting]) -> None:
        for sighting in sightings:
            sighting.candidate.features = struct.pack("<e", visit.verdict.relevance)

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        return [struct.unpack("<e", c.features)[0] if c.features else 0.5 for c in candidates]
