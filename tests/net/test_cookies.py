import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.errors import UsageError
from lagotto.core.urls import host_of
from lagotto.net import cookies
from lagotto.net.cookiefile import parse_cookie_file, read_cookie_file
from lagotto.net.cookies import Cookie, CookieJar, parse_cookie
from tests.net.harness import fetch
from tests.support.server import Reply

FILE = (
    "# Netscape HTTP Cookie File\n\n"
    "#HttpOnly_.example.org\tTRUE\t/\tTRUE\t0\tsid\ta b=\n"
    "127.0.0.1:8000\tFALSE\t/app\tFALSE\t4102444800\tempty\t\n"
)
COOKIES = [
    Cookie("sid", "a b=", "example.org", subdomains=True, secure=True),
    Cookie("empty", "", "127.0.0.1", "/app", expires=4102444800),
]


def sent(jar, url):
    return [cookie.value for cookie in jar.cookies_for(url, host_of(url))]


def test_a_cookie_goes_back_unchanged_and_is_never_recorded(serve, connect):
    site = serve({"*": Reply(headers={"Set-Cookie": "k=a/b=; Path=/"})})
    network = connect(site.url)
    responses = [fetch(network, site.url), fetch(network, site.url + "next")]
    assert [hit.headers["Cookie"] for hit in site.hits] == [None, "k=a/b="]
    assert responses[0].header("set-cookie") == "k=***; Path=/"
    assert "a/b=" not in repr(responses)


@pytest.mark.parametrize(
    ("attributes", "url", "goes"),
    [
        ("", "http://www.shop.co.uk/a/other", True),
        ("", "http://www.shop.co.uk/ab", False),
        ("Path=/", "http://sub.www.shop.co.uk/", False),
        ("Path=/; Domain=.SHOP.co.uk", "http://img.shop.co.uk/", True),
        ("Path=/; Domain=co.uk", "http://www.shop.co.uk/", False),
        ("Path=/; Domain=other.org", "http://other.org/", False),
        ("Secure", "http://www.shop.co.uk/a", False),
        ("Secure", "https://www.shop.co.uk/a", True),
        ("Max-Age=0", "http://www.shop.co.uk/a", False),
        ("Expires=Thu, 01-Jan-1970 00:00:01 GMT", "http://www.shop.co.uk/a", False),
        ("Expires=Mon, 01 Jan 1900 00:00:00 GMT", "http://www.shop.co.uk/a", False),
        ("Expires=Thu, 01 Jan 1970 00:00:01 GMT; Max-Age=99", "http://www.shop.co.uk/a", True),
        ("Expires=soon", "http://www.shop.co.uk/a", True),
    ],
)
def test_a_cookie_goes_only_where_it_belongs(attributes, url, goes):
    jar = CookieJar()
    if cookie := parse_cookie(f"k=v; {attributes}", "https://www.shop.co.uk/a/page"):
        jar.add(cookie)
    assert sent(jar, url) == ["v"] * goes


def test_a_full_jar_drops_the_sites_used_longest_ago_but_not_a_login(monkeypatch):
    monkeypatch.setattr(cookies, "MAX_JAR_BYTES", 4000)
    jar = CookieJar()
    jar.spare("site0.org")
    for number in range(100):
        jar.add(Cookie("k", "v", f"site{number}.org"))
    assert [sent(jar, f"http://site{n}.org/") for n in (0, 1, 99)] == [["v"], [], ["v"]]


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.encode("utf-8-sig"),
        FILE.replace("\n", "\r\n").encode("utf-16"),
        FILE.replace("\t", "    ").replace("TRUE", "true").encode(),
        b"domain\tflag\tpath\tsecure\texpiration\tname\tvalue\n" + FILE.encode(),
        FILE.replace("\t0\t", "\t\t").encode(),
        re.sub(r"(?m)^.+", lambda m: '"' + m[0].replace("\t", '"\t"') + '"', FILE).encode(),
    ],
    ids=range(7),
)
def test_a_cookie_file_reads_alike_however_it_was_saved(tmp_path, saved):
    (tmp_path / "cookies.txt").write_bytes(saved)
    assert read_cookie_file(str(tmp_path / "cookies.txt")) == COOKIES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE + "sid=hunter22", "line 5"),
        ('[{"value": "hunter22"}]', "JSON"),
        ("#", "no cookies"),
        ("a.org\tTRUE\t/\tTRUE\t1\tk\thunter22", "expired"),
    ],
)
def test_a_bad_cookie_file_names_the_cause_and_not_the_secret(text, message):
    with pytest.raises(UsageError, match=message) as raised:
        parse_cookie_file(text, "cookies.txt")
    assert "hunter22" not in str(raised.value)


@given(st.lists(st.sampled_from([";", "=", "\r", "expires=", "max-age=", "9"]) | st.text()))
def test_no_set_cookie_header_can_break_a_request(parts):
    cookie = parse_cookie("k=" + "".join(parts), "http://example.org/")
    assert cookie is None or not set(cookie.name + cookie.value) & set(";\r\n\0")
