"""The array types of this package, and models that are stored as their arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Arrays

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

DAY = 86400.0
"""Seconds in a day. This package measures time in days, and rates in changes a day."""


def grown(array: NDArray[Any], length: int, fill: Any = 0) -> NDArray[Any]:
    """`array` with rows of `fill` added, until it has `length` rows."""
    if len(array) >= length:
        return array
    more = np.full((length - len(array), *array.shape[1:]), fill, array.dtype)
    return np.concatenate([array, more])


class Stored:
    """Saves and restores every public attribute: arrays, numbers and other `Stored` parts."""

    def state(self) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {}
        for name, value in vars(self).items():
            if isinstance(value, Stored):
                arrays |= {f"{name}.{key}": array for key, array in value.state().items()}
            elif not name.startswith("_"):
                arrays[name] = np.asarray(value)
        return arrays

    def load(self, state: Arrays, prefix: str = "") -> None:
        for name, value in vars(self).items():
            if isinstance(value, Stored):
                value.load(state, f"{prefix}{name}.")
            elif not name.startswith("_"):
                array = state[prefix + name]
                setattr(self, name, array if array.ndim else array.item())
