from hypothesis import given
from hypothesis import strategies as st

from lagotto.core import urls
from lagotto.extract.links import Resolver

PIECES = [
    *"/.?#:@\\%; \t\n\0aZé☃&=~,(|",
    "..",
    "../",
    "../../",
    "//",
    "%2e",
    "%2F",
    "http:",
    "https://",
    "b.org",
    "http://b.org/",
    "http://xn--",
    "1",
]
references = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
BASES = [
    "http://a.org/b/c?d",
    "http://a.org/b/e",
    "http://a.org/b//c/d/",
    "https://a.org:8/",
    "ftp://a.org/b/",
    "file:///b/c",
]


@given(references, st.sampled_from(BASES))
def test_a_normal_url_is_its_own_normal_form(reference, base):
    if (url := urls.normalise(reference, base)) and url.startswith(("http", "ftp:")):
        assert urls.normalise(url) == url
        assert url.isascii() and not set(url) & set("# \t\n\0")
        assert "@" not in urls.host_of(url)


@given(references)
def test_shortcuts_in_resolving_agree_with_the_parser(reference):
    for base in BASES:
        url = urls.normalise(reference, base) or ""
        wanted = url.startswith(("http:", "https:", "ftp:", "file:"))
        assert Resolver(base).resolve(reference) == (url if wanted else "")


@given(st.text(st.characters()), st.none() | st.text())
def test_any_text_is_a_url_or_none(text, base):
    assert "#" not in (urls.normalise(text + "\ud800"[: len(text) % 2], base) or "")


def test_credentials_and_fragments_are_dropped():
    assert urls.normalise("HTTP://me:pw@A.org:80/x@y#top") == "http://a.org/x@y"


def test_raw_header_bytes_are_escaped_without_a_guess():
    assert urls.header_reference("/caf\xc3\xa9/\xe9?%26") == "/caf%C3%A9/%E9?%26"


def test_the_parts_of_a_url():
    url = "https://www.bbc.co.uk:8443/a/b.tar.GZ?c=/d.e"
    assert urls.origin_of(url) == "https://www.bbc.co.uk:8443"
    assert (urls.path_of(url), urls.extension_of(url)) == ("/a/b.tar.GZ", "gz")
    hosts = [urls.host_of(url), "127.0.0.1:80", "[::1]:80", "localhost", "a.github.io"]
    expected = ["bbc.co.uk", "127.0.0.1", "[::1]", "localhost", "a.github.io"]
    assert [urls.domain_of(host) for host in hosts] == expected


def test_the_ids_of_a_host_lie_together():
    ids = {urls.url_id(f"http://a.org/{number}") for number in range(100)}
    assert len(ids) == 100
    assert urls.first_id("a.org") <= min(ids) < max(ids) <= urls.last_id("a.org")
