"""The public Python interface, which wires the parts together. `lagotto` hands these names on."""

from lagotto.api.categories import Assignment, CategorizedPage, CategoryCount
from lagotto.api.facade import Crawl, open
from lagotto.api.importing import import_warc
from lagotto.api.links import BrokenLink, LinkGraph, PageLink
from lagotto.api.page import Page
from lagotto.api.ranking import RankedHost, RankedPage
from lagotto.api.running import crawl, crawl_async, resume, resume_async
from lagotto.api.search import SearchResult, SearchResults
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
    "Assignment",
    "Brief",
    "BrokenLink",
    "Candidate",
    "CategorizedPage",
    "CategoryCount",
    "Crawl",
    "Document",
    "Explanation",
    "Fetcher",
    "FolderBusyError",
    "FolderError",
    "Judge",
    "LagottoError",
    "Link",
    "LinkGraph",
    "Page",
    "PageLink",
    "RankedHost",
    "RankedPage",
    "Request",
    "Response",
    "SearchResult",
    "SearchResults",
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
    "import_warc",
    "open",
    "resume",
    "resume_async",
]
