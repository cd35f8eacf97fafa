"""The `Crawl` object, put together from one part for each job."""

import os

from lagotto.api.pages import Pages
from lagotto.api.status import Monitoring
from lagotto.api.steering import Steering
from lagotto.api.why import Explaining


class Crawl(Pages, Monitoring, Explaining, Steering):
    """A crawl folder. Every method works while the crawl runs, in this process or another."""


def open(path: str | os.PathLike[str]) -> Crawl:
    """Open a crawl folder."""
    return Crawl(path)
