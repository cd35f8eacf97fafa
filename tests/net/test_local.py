import os
import re

import pytest

from lagotto.core.errors import UsageError
from tests.net.harness import fetch


@pytest.fixture
def root(tmp_path):
    (tmp_path / "site/guide").mkdir(parents=True)
    (tmp_path / "site/guide/index.html").write_text("guide")
    (tmp_path / "site/<b> 100%.html").write_text("odd")
    (tmp_path / "site/about.html").write_text("about")
    (tmp_path / "site/.env").write_text("hidden")
    (tmp_path / "site-private.txt").write_text("outside")
    return tmp_path / "site"


@pytest.fixture
def seed(root):
    return root.as_uri() + "/"


def test_a_folder_is_its_index_or_a_listing(connect, seed):
    network = connect(seed)
    listing = fetch(network, seed).body.decode()
    links = re.findall(r'href="\./(.*?)"', listing)
    assert [fetch(network, seed + link).body for link in links] == [b"odd", b"about", b"guide"]
    assert "<b>" not in listing


@pytest.mark.parametrize(
    ("path", "status"),
    [("guide", 301), ("missing", 404), ("about.html/", 404), ("about.html?x=1", 200), ("%00", 0)],
)
def test_paths_answer_as_on_a_static_server(connect, seed, path, status):
    assert fetch(connect(seed), seed + path).status == status


def test_nothing_outside_the_folder_is_read(connect, root, seed):
    outside = root.with_name("site-private.txt")
    (root / "leak.txt").symlink_to(outside)
    (root / "up").symlink_to(root.parent)
    paths = ["leak.txt", "up/site-private.txt", "up/", "..%2Fsite-private.txt", str(outside)]
    for url in [outside.as_uri(), *(seed + path for path in paths)]:
        response = fetch(connect(seed), url)
        assert response.refused
        assert not response.body
    assert fetch(connect(), seed + "about.html").refused


def test_an_index_that_leads_out_is_not_served(connect, root, seed):
    (root / "index.html").symlink_to(root.with_name("site-private.txt"))
    assert b"Index of" in fetch(connect(seed), seed).body


def test_a_link_to_a_parent_makes_no_endless_paths(connect, root, seed):
    (root / "guide/again").symlink_to(root)
    assert fetch(connect(seed), seed + "guide/again/").header("location") == seed


def test_a_pipe_is_not_opened(connect, root, seed):
    os.mkfifo(root / "pipe.html")
    assert fetch(connect(seed), seed + "pipe.html").status == 404


def test_a_file_is_sent_again_only_if_it_changed(connect, root, seed):
    network, url = connect(seed), seed + "about.html"
    asked = [("If-Modified-Since", fetch(network, url).header("last-modified"))]
    assert fetch(network, url, headers=asked).status == 304
    os.utime(root / "about.html", (0, 0))
    assert fetch(network, url, headers=asked).body == b"about"


def test_the_size_limits_hold(connect, seed):
    response = fetch(connect(seed, max_page_size=2), seed + "about.html")
    assert (response.body, response.truncated) == (b"ab", "length")


def test_a_mapped_url_is_read_from_its_folder(connect, serve, root):
    live = serve({"*": "live"})
    network = connect(live.url, map=f"{live.url}docs={root}")
    paths = ["docs/guide/", "docs/about", "docs-2"]
    assert [fetch(network, live.url + p).body for p in paths] == [b"guide", b"about", b"live"]
    assert fetch(network, live.url + "docs").header("location") == live.url + "docs/"
    with pytest.raises(UsageError, match="is not a folder"):
        connect(map=f"https://example.org={root}/missing")
