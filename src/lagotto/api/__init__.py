"""The public Python interface, which wires the parts together. `lagotto` hands these names on."""

from lagotto.api.facade import Crawl, open
from lagotto.api.pages import Page
from lagotto.api.running import crawl, crawl_async, resume, resume_async
from lagotto.api.status import Status
from lagotto.api.why import Explanation
from lagotto.core.errors import FolderBusyError, FolderError, LagottoError, SeedError, UsageError
from lagotto.core.protocols import Brief, Fetcher, Judge, Stale, Strategy
from lagotto.core.records import (
    Candidate,
    Document,
    Link,
    Request,
    Response,
    Sighting,
    Verdict,
    Visit,
)

__all__ = [
    "Brief",
    "Candidate",
    "Crawl",
    "Document",
    "Explanation",
    "Fetcher",
    "FolderBusyError",
    "FolderError",
    "Judge",
    "LagottoError",
    "Link",
    "Page",
    "Request",
    "Response",
    "SeedError",
    "Sighting",
    "Stale",
    "Status",
    "Strategy",
    "UsageError",
    "Verdict",
    "Visit",
    "crawl",
    "crawl_async",
    "open",
    "resume",
    "resume_async",
]
