import base64
import gzip
import html
from urllib.parse import quote_plus

import pytest

from lagotto.core.errors import UsageError
from lagotto.net import bodies
from tests.net.harness import content, fetch
from tests.support.server import Reply, redirect

PASSWORD, KEY, SESSION = "p&ss w0rd<", "key-93f1a7c2", "5e55i0n-77aa01"
BASIC = base64.b64encode(f"ann:{PASSWORD}".encode()).decode()


@pytest.fixture
def signed_in(connect, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTH", f"ann:{PASSWORD}")
    (tmp_path / "key").write_text(f"Bearer {KEY}\r\n", encoding="utf-16")
    (tmp_path / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{SESSION}\n")
    secrets = {"header": f"X-Key=file:{tmp_path}/key", "cookies": tmp_path / "cookies.txt"}
    return lambda site: connect(site.url, auth="env:AUTH", auth_origin=site.url, **secrets)


def test_secrets_go_to_their_own_origin_only(serve, signed_in):
    own, other = serve({"/": "own"}), serve({"/": "another port"})
    network = signed_in(own)
    response = fetch(network, own.url)
    fetch(network, other.url)
    names = ("Authorization", "X-Key", "Cookie")
    assert [own.hits[0].headers[n] for n in names] == [
        f"Basic {BASIC}",
        f"Bearer {KEY}",
        f"sid={SESSION}",
    ]
    assert [other.hits[0].headers[name] for name in names[:2]] == [None, None]
    assert [dict(response.sent)[name] for name in names] == ["***"] * 3


@pytest.mark.parametrize("form", ["plain", "compressed", "spooled"])
def test_a_page_that_echoes_secrets_is_masked(serve, signed_in, monkeypatch, form):
    monkeypatch.setattr(bodies, "SPOOL_FROM", 10)
    echoed = [PASSWORD, html.escape(PASSWORD), quote_plus(PASSWORD), BASIC, KEY, SESSION]
    body, headers = f"Hello ann: {' '.join(echoed)}.".encode(), {"X-Debug": KEY}
    if form == "compressed":
        body, headers = gzip.compress(body), headers | {"Content-Encoding": "gzip"}
    site = serve({"/": Reply(body, headers=headers, type="text/plain")})
    response = fetch(signed_in(site), site.url, want="target" if form == "spooled" else "page")
    recorded = repr(response) + content(response).decode()
    assert [secret for secret in echoed if secret in recorded] == []
    assert content(response).startswith(b"Hello ann: *")
    assert response.header("content-length") == str(len(content(response)))


def test_a_masked_link_works_at_its_origin_and_leaks_nowhere_else(serve, signed_in):
    own, other = serve({"/": redirect(f"/next?key={KEY}")}), serve({})
    network = signed_in(own)
    masked = fetch(network, own.url).header("location")
    response = fetch(network, own.origin + masked)
    fetch(network, other.origin + masked)
    assert KEY not in repr(response)
    assert (own.paths[-1], other.paths) == (f"/next?key={KEY}", [masked])


def test_a_new_session_id_is_masked_and_a_preference_is_not(serve, signed_in):
    replies = iter(["sid=fresh-5e5510n", "theme=midnight"])
    site = serve(
        {"/": lambda _: Reply("fresh-5e5510n midnight", 200, {"Set-Cookie": next(replies)})}
    )
    network = signed_in(site)
    for _ in range(2):
        assert fetch(network, site.url).body.endswith(b"** midnight")


@pytest.mark.parametrize(
    ("settings", "value", "message"),
    [
        ({"auth": "env:SECRET"}, "hunter22", "USER:PASSWORD"),
        ({"auth": "env:UNSET_SECRET"}, "hunter22", "UNSET_SECRET is not set"),
        ({"header": "X-Key=env:SECRET"}, "hunter22\nEvil: 1", "one line"),
        ({"header": "X Key=env:SECRET"}, "hunter22", "not a header"),
    ],
)
def test_a_bad_secret_is_explained_and_not_shown(connect, monkeypatch, settings, value, message):
    monkeypatch.setenv("SECRET", value)
    with pytest.raises(UsageError, match=message) as raised:
        connect(**settings)
    assert "hunter22" not in str(raised.value)
