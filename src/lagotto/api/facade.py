"""The `Crawl` object, put together from one part for each job."""

import os

from lagotto.api.cluster import Clustering
from lagotto.categories.assignments import Categorizing
from lagotto.engine.explain import Explaining
from lagotto.engine.steering import Steering
from lagotto.export.writing import Exporting
from lagotto.links.hubs import Seeding
from lagotto.links.listing import Linking
from lagotto.links.ranking import Ranking
from lagotto.refresh.freshness import Freshening
from lagotto.search.results import Searching
from lagotto.store.status import Monitoring


class Crawl(
    Exporting,
    Linking,
    Monitoring,
    Explaining,
    Steering,
    Searching,
    Ranking,
    Categorizing,
    Seeding,
    Freshening,
    Clustering,
):
    """A crawl folder. Every method works while the crawl runs, in this process or another."""


def open(path: str | os.PathLike[str]) -> Crawl:
    """Open a crawl folder."""
    return Crawl(path)
