"""Optional work: rendering, logins, forms, refreshing, clusters."""

from lagotto.engine.hooks import Hooks
from lagotto.engine.loop import Engine


class Extension(Hooks):
    """It calls on the engine's parts and replaces none. The engine knows only its hooks."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
