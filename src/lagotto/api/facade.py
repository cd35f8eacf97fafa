"""The `Crawl` object, put together from one part for each job."""

import os

from lagotto.api.categories import Categorizing
from lagotto.api.cluster import Clustering
from lagotto.api.exports import Exporting
from lagotto.api.freshness import Freshening
from lagotto.api.hubs import Seeding
from lagotto.api.links import Linking
from lagotto.api.ranking import Ranking
from lagotto.api.search import Searching
from lagotto.api.status import Monitoring
from lagotto.api.steering import Steering
from lagotto.api.why import Explaining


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
