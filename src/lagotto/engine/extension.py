"""The places where optional work joins the loop: rendering, logins, forms, refreshing, clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lagotto.core.records import Response, Visit
    from lagotto.engine.job import Job
    from lagotto.engine.loop import Engine
    from lagotto.engine.reading import Reading


class Extension:
    """Every hook is called from the engine's thread, and does nothing unless overridden.

    An extension that takes a job over must later hand it to `engine.traffic.retry`,
    `engine.read`, `engine.record` or `engine.traffic.drop`.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def start(self) -> None:
        """The run begins."""

    def tick(self) -> None:
        """Called on every turn of the loop, at least ten times a second."""

    def holds_back(self) -> bool:
        """Whether the frontier must wait. Errands and jobs under way go on."""
        return False

    def busy(self) -> bool:
        """Whether the crawl must stay alive although the engine has nothing to do."""
        return False

    def redirected(self, job: Job, response: Response, target: str) -> bool:
        """A candidate is being redirected. True takes the job over."""
        return False

    def intercept(self, job: Job, response: Response, reading: Reading) -> bool:
        """A candidate's last response has been read and not yet stored. True takes the job over."""
        return False

    def visited(self, visit: Visit, response: Response) -> None:
        """A page was recorded and its links were queued."""

    def command(self, name: str, arguments: dict[str, Any]) -> bool:
        """A command came through the inbox. True means that it has been dealt with."""
        return False

    def before_commit(self) -> None:
        """The last chance to write into the transaction."""

    def committed(self) -> None:
        """Everything so far is on disk."""

    def close(self) -> None:
        """The run is over, however it ended."""
