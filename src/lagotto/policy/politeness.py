"""How long to leave a host alone between requests."""

import math
from dataclasses import dataclass

from lagotto.core.dates import http_time
from lagotto.core.records import Response
from lagotto.core.urls import host_of, hostname_of

LONGEST_BACK_OFF = 30.0
LONGEST_WAIT = 86400.0
"""The most that a server can ask for, by Retry-After or Crawl-delay."""
_SLOWER_BY = 0.25


def retry_after(response: Response) -> float:
    """The seconds that a response asks us to stay away, given as a number or as a date."""
    value = response.header("retry-after").strip()
    try:
        seconds = float(value)
    except ValueError:
        # The server's own Date is the right clock for its dates, however wrong it is.
        until, sent = http_time(value), http_time(response.header("date"))
        seconds = until - (sent or response.fetched_at) if until else 0.0
    return min(seconds, LONGEST_WAIT) if seconds > 0 else 0.0


def is_failure(response: Response) -> bool:
    """Whether another try may go better, and the host may need a rest."""
    status = response.status
    # 501 and 505 say what the server can never do. Proxies add codes of their own, up to 599.
    return (
        response.transient or status in (408, 429) or (status >= 500 and status not in (501, 505))
    )


def is_unanswered(response: Response) -> bool:
    """Whether a server was silent. With the network down, its name may seem not to exist."""
    remote = response.request.url.startswith(("http:", "https:", "ftp:"))
    return remote and not response.status and not response.refused


def cause_of(response: Response) -> str:
    """A failure in words that name its host."""
    host = host_of(response.request.url)
    if not response.error:
        return f"{host} gave HTTP {response.status}"
    return response.error if hostname_of(host) in response.error else f"{host}: {response.error}"


@dataclass(slots=True, eq=False)
class Pace:
    """One host's rhythm. The pause is the longest that anything calls for."""

    delay: float
    """Ours, or the host's Crawl-delay if that is longer."""
    last: float = -math.inf
    """When a request last began or ended."""
    paused_until: float = -math.inf
    asked_delay: float = 0.0
    back_off: float = 0.0
    latency: float = 0.0
    fastest: float = math.inf
    unanswered: int = 0
    """Requests in a row that got no response at all."""
    failures: int = 0
    """Requests in a row that failed, in any way that may pass."""

    def obey(self, crawl_delay: float) -> None:
        self.asked_delay = max(self.asked_delay, min(crawl_delay, LONGEST_WAIT))
        self.delay = max(self.delay, self.asked_delay)

    @property
    def ready_at(self) -> float:
        # A server that has become slower gets the extra time back as rest.
        extra = self.latency - self.fastest
        slowed = min(extra, LONGEST_BACK_OFF) if extra > max(_SLOWER_BY, self.fastest) else 0.0
        return max(self.last + max(self.delay + slowed, self.back_off), self.paused_until)

    def answered(self, response: Response, now: float) -> None:
        self.last = now
        self.unanswered = 0 if response.status else self.unanswered + 1
        failed = is_failure(response) or is_unanswered(response)
        self.failures = self.failures + 1 if failed else 0
        if failed:
            self.back_off = min(LONGEST_BACK_OFF, 1.5 * max(self.back_off, self.delay, 0.1))
        elif self.back_off:
            self.back_off = self.back_off / 4 if self.back_off > 0.1 else 0.0
        if response.status >= 300 and (seconds := retry_after(response)):
            self.paused_until = max(self.paused_until, now + seconds)
        if response.status:
            self.latency += 0.5 * (response.latency - self.latency)
            # The baseline creeps up, so that a host that is simply slow gets used to.
            self.fastest = min(response.latency, 1.02 * self.fastest + 0.001)
