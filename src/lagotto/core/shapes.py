"""Whether a value that was read from JSON has the type that the code expects of it."""

from collections.abc import Sequence
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict


def fits(value: Any, hint: Any) -> bool:
    """JSON has no tuples and one kind of number, so a list and an int may stand for those."""
    if hint is Any or type(value) is hint:
        return True
    kind, parts = get_origin(hint), get_args(hint)
    if kind in (Union, UnionType):
        return any(fits(value, part) for part in parts)
    if kind is Literal:
        return value in parts
    if is_typeddict(hint):
        hints = get_type_hints(hint)
        whole = isinstance(value, dict) and hint.__required_keys__ <= value.keys()
        return whole and all(fits(item, hints.get(key, Any)) for key, item in value.items())
    if kind is dict:
        return isinstance(value, dict) and all(fits(item, parts[1]) for item in value.values())
    if kind is tuple and ... not in parts:
        return isinstance(value, list) and len(value) == len(parts) and all(map(fits, value, parts))
    if kind in (list, tuple, Sequence):
        return isinstance(value, list) and all(fits(item, parts[0]) for item in value)
    return hint is float and type(value) is int
