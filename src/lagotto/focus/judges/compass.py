"""What a judge may tell the link model beyond its verdicts."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Judge

Direction = NDArray[np.float32] | None


@runtime_checkable
class Compass(Protocol):
    def direction(self) -> Direction:
        """From the meaning of unwanted pages toward that of wanted ones, once there are some."""


def direction_of(judge: Judge | None) -> Direction:
    return judge.direction() if isinstance(judge, Compass) else None
