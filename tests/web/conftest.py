import shutil

import pytest

import lagotto
from tests.support.articles import KEYWORD_TREE, article_routes
from tests.support.server import Site
from tests.web.serving import QUICK, serving


@pytest.fixture(scope="session")
def articles(tmp_path_factory):
    """A site with one dead link, and a finished crawl of it that is sorted into categories."""
    routes = article_routes()
    routes["/"] += '<a href="/dead">a dead end</a>'
    site, folder = Site(routes), tmp_path_factory.mktemp("articles") / "birds"
    with lagotto.crawl(site.url, folder, topic="birds and their plumage", **QUICK) as crawl:
        crawl.categorize(text=KEYWORD_TREE)
    yield site, folder
    site.close()


@pytest.fixture
def site(articles):
    return articles[0]


@pytest.fixture
def folder(articles, tmp_path):
    """A folder to serve, which holds that crawl as `birds`."""
    shutil.copytree(articles[1], tmp_path / "served" / "birds")
    return tmp_path / "served"


@pytest.fixture
def app(folder):
    with serving(folder) as running:
        yield running
