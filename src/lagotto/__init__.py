"""A web crawler that learns where the pages you want are.

Only the names in `__all__` are public. They are imported when first used, so that the command
line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from lagotto.core.settings import VERSION

if TYPE_CHECKING:
    from lagotto.api import *  # noqa: F403

__version__ = VERSION

# Importing a package binds its name here, once, and this one would hide the function `compare`.
importlib.import_module("lagotto.compare")
del globals()["compare"]


def __getattr__(name: str) -> Any:
    if name == "__all__" or not name.startswith("_"):
        api = importlib.import_module("lagotto.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'lagotto' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["__version__", *__getattr__("__all__")]
