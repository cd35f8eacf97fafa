"""One piece of work on its way through retries and redirects."""

from collections.abc import Callable
from dataclasses import dataclass, field

from lagotto.core.records import Candidate, Request, Response

MAX_REDIRECTS = 20


@dataclass(slots=True, eq=False)
class Job:
    """A candidate being fetched, or else a side request, whose response goes to `done` unrecorded.

    Jobs live in memory only. A candidate stays queued on disk until its outcome is committed.
    """

    request: Request
    """The next request: after a redirect, the next hop's."""
    candidate: Candidate | None = None
    done: Callable[[Response], None] | None = None
    follow: bool = True
    """Whether to follow redirects."""
    retries: int = 0
    """Further tries left."""
    obeys_robots: bool = True
    replaces: int | None = None
    """For a candidate that is fetched again, and so is not from the frontier: its version."""
    counted: bool = False
    """Whether it holds one page of the budget."""
    suspended: bool = False
    """Whether others may use that page while it waits."""
    failed: bool = False
    """Whether one of its tries has failed."""
    last_tries: int = 0
    """The tries that it was given after its host had been found to be up."""
    hops: list[Response] = field(default_factory=list)
    """The redirects so far."""
    claimed: list[Candidate] = field(default_factory=list)
    """The URLs that the redirects led to, which no other job may fetch."""
    tries: int = 0
    holds: str | None = None
    """The host whose connection it has not yet given back."""

    @property
    def landing(self) -> Candidate:
        """The URL that the outcome is recorded under."""
        assert self.candidate
        return self.claimed[-1] if self.claimed else self.candidate

    @property
    def landed_again(self) -> bool:
        """Whether the outcome is a later version of the page that the job was begun for."""
        return self.replaces is not None and self.landing is self.candidate

    @property
    def fresh(self) -> bool:
        """Whether it came from the frontier and nothing has been sent for it."""
        return bool(self.candidate and not self.replaces and not self.tries)
