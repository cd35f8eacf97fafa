"""A web crawler that learns where the pages you want are.

Only the names in `__all__` are public. They are imported when first used, so that the command
line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from lagotto.core.settings import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    # A type checker must not see `__getattr__`, or it would accept any name.
    from lagotto.api import *  # noqa: F403
    from lagotto.api import __all__ as __all__
    from lagotto.api import compare as compare
else:
    # Importing a package binds its name here, once, and this one would hide the function.
    importlib.import_module("lagotto.compare")
    del compare

    def __getattr__(name: str) -> Any:
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("lagotto.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'lagotto' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return ["__version__", *__getattr__("__all__")]
