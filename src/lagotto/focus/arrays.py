"""Stores the parts of a learner. What a part has learned is in its public array attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Arrays


def _arrays(name: str, part: object) -> dict[str, NDArray[Any]]:
    """The live arrays, not copies, by the names under which they are stored."""
    return {
        f"{name}.{key}": value
        for key, value in vars(part).items()
        if isinstance(value, np.ndarray) and not key.startswith("_")
    }


def gather(parts: Mapping[str, object]) -> dict[str, NDArray[Any]]:
    return {key: live.copy() for name in parts for key, live in _arrays(name, parts[name]).items()}


def restore(parts: Mapping[str, object], state: Arrays) -> None:
    """Fill each part whose arrays are all in `state` with the right shapes. Leave the others."""
    for name, part in parts.items():
        arrays = _arrays(name, part)
        if all(key in state and state[key].shape == live.shape for key, live in arrays.items()):
            for key, live in arrays.items():
                live[...] = state[key]
