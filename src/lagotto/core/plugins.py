"""Plug-ins by name: the built-in ones, and those that other packages declare as entry points."""

import importlib
from collections.abc import Mapping
from functools import cache
from typing import Any

from lagotto.core.errors import LagottoError, unknown


@cache
def declared(group: str) -> dict[str, str]:
    """The entry points of `lagotto.<group>`, as name and `module:attribute`."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=f"lagotto.{group}")}


def load(group: str, name: str, built_in: Mapping[str, str], what: str) -> Any:
    """Import the plug-in called `name`. `what` is its kind, for errors."""
    target = built_in.get(name) or declared(group).get(name)
    if not target:
        raise unknown(what, name, {*built_in, *declared(group)}, what)
    module, _, attribute = target.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise LagottoError(f"The {what} {name!r} ({target}) cannot be loaded: {error}") from error
