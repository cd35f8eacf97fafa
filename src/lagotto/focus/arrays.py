"""Stores the parts of a learner, each of which keeps what it has learned in a few arrays."""

from collections.abc import Mapping
from typing import Any, Protocol

from numpy.typing import NDArray

from lagotto.core.protocols import Arrays


class Part(Protocol):
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """The live arrays, not copies."""


def gather(parts: Mapping[str, Part]) -> dict[str, NDArray[Any]]:
    return {
        f"{name}.{key}": array.copy()
        for name, part in parts.items()
        for key, array in part.arrays().items()
    }


def restore(parts: Mapping[str, Part], state: Arrays) -> None:
    """Fill each part whose arrays are all in `state` with the right shapes. Leave the others."""
    for name, part in parts.items():
        pairs = [(live, state.get(f"{name}.{key}")) for key, live in part.arrays().items()]
        if all(stored is not None and stored.shape == live.shape for live, stored in pairs):
            for live, stored in pairs:
                live[...] = stored
