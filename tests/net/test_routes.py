"""Where requests go: DNS, the address guard, proxies and plug-ins."""

import base64
import socket
import threading

import pytest

from lagotto.core import plugins
from lagotto.core.errors import UsageError
from lagotto.core.records import Request, Response
from lagotto.net import dns
from tests.net.harness import fetch, fetch_all, named
from tests.net.servers import Proxy
from tests.support.ports import free_port
from tests.support.server import Raw


class Resolver:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    def __call__(self, hostname):
        self.asked.append(hostname)
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return answer


@pytest.mark.parametrize("hostname", ["127.0.0.1", "localhost", "public.test", "[::ffff:7f00:1]"])
def test_a_private_address_is_never_contacted(serve, connect, hostname):
    site = serve({"/": "private"})
    assert "loopback" in fetch(connect(), named(site, hostname)).refused
    assert not site.hits


def test_only_the_checked_address_is_used_and_each_new_answer_is_checked(
    serve, connect, monkeypatch
):
    monkeypatch.setattr(dns, "KEEP_SECONDS", -1)
    site = serve({"/": "public"})
    resolver = Resolver(["127.0.0.2", "127.0.0.1"], ["127.0.0.2"])
    network = connect(resolver=resolver, allow_network="127.0.0.1/32")
    assert fetch(network, named(site, "turncoat.test")).address == "127.0.0.1"
    assert fetch(network, named(site, "turncoat.test")).refused
    assert len(site.hits) == 1


def test_a_name_is_looked_up_once(serve, connect):
    url, resolver = named(serve({"/": "ok"}), "a.test"), Resolver(["127.0.0.1"])
    network = connect(url, resolver=resolver)
    responses = [*fetch_all(network, [Request(url) for _ in range(3)]), fetch(network, url)]
    assert [response.status for response in responses] == [200] * 4
    assert resolver.asked == ["a.test"]


def test_the_next_address_is_tried_when_one_is_down(serve, connect):
    url = named(serve({"/": "ok"}), "a.test")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.2", int(url.strip("/").rpartition(":")[2])))
        response = fetch(connect(url, resolver=Resolver(["127.0.0.2", "127.0.0.1"])), url)
    assert (response.status, response.address) == (200, "127.0.0.1")


@pytest.mark.parametrize(
    ("code", "transient"), [(socket.EAI_NONAME, False), (socket.EAI_AGAIN, True)]
)
def test_a_failed_lookup_names_the_host(connect, code, transient):
    response = fetch(connect(resolver=Resolver(socket.gaierror(code, ""))), "http://typo.test/")
    assert "typo.test" in response.error
    assert response.transient is transient


def test_a_hanging_lookup_holds_up_no_other(serve, connect):
    release, url = threading.Event(), named(serve({"/": "ok"}), "quick.test")

    def resolver(hostname):
        return ["127.0.0.1"] if hostname == "quick.test" else release.wait() and []

    network = connect(url, resolver=resolver)
    network.start(Request("http://slow.test/"))
    assert fetch(network, url).status == 200
    release.set()


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
def test_with_a_proxy_nothing_is_resolved_or_reached_directly(
    serve, connect, authority, monkeypatch, scheme
):
    monkeypatch.setenv("no_proxy", "*")
    plain, secure = serve({"/": "plain"}), serve({"/": "secure"}, tls=authority.context("b.test"))
    resolver = Resolver()
    with Proxy(plain.server_port, secure.server_port) as proxy:
        settings = {"proxy": f"{scheme}://{proxy.address}", "ca_file": authority.file}
        network = connect(plain.url, resolver=resolver, **settings)
        urls = [named(plain, "a.test"), named(secure, "b.test"), plain.url]
        responses = [fetch(network, url) for url in urls]
        assert fetch(network, named(plain, "localhost")).refused
    assert [response.body for response in responses] == [b"plain", b"secure", b"plain"]
    assert (responses[1].reason, responses[1].header("via")) == ("OK", "")
    assert (proxy.asked, resolver.asked) == (["a.test", "b.test", "127.0.0.1"], [])


def test_a_tunnel_is_not_taken_for_an_answer(serve, connect, authority):
    site = serve({"/": "secure"}, tls=authority.context("b.test"))
    with Proxy(site.server_port) as proxy:
        network = connect(proxy=proxy.address)
        untrusted = fetch(network, named(site, "b.test"))
        forbidden = fetch(network, "https://b.test/")
    assert (untrusted.status, forbidden.status) == (0, 0)
    assert "certificate" in untrusted.error
    assert "403" in forbidden.error


def test_a_faulty_server_is_read_through_the_proxy_too(serve, connect):
    site = serve({"/": Raw(b"HTTP/1.1 200 OK\r\nno colon\r\n\r\npage")})
    with Proxy(site.server_port) as proxy:
        network = connect(proxy=f"http://me:p%40ss@{proxy.address}")
        responses = [fetch(network, named(site, "a.test")) for _ in range(2)]
    assert (responses[1].body, proxy.asked) == (b"page", ["a.test"] * 2)
    assert proxy.credentials[0] == proxy.credentials[1]
    assert site.hits[1].headers.get_all("Connection") == ["close", "close"], "relayed, no tunnel"


def test_a_dead_proxy_is_named_and_not_bypassed(serve, connect):
    site = serve({"/": "direct"})
    response = fetch(connect(site.url, proxy=f"127.0.0.1:{free_port()}"), site.url)
    assert "--proxy" in response.error
    assert not site.hits


def test_proxy_variables_are_ignored(serve, connect, monkeypatch):
    site = serve({"/": "direct"})
    with Proxy() as proxy:
        monkeypatch.setenv("http_proxy", proxy.address)
        monkeypatch.setenv("no_proxy", "")
        assert fetch(connect(site.url), site.url).body == b"direct"


def test_a_proxy_password_comes_from_the_environment(serve, connect, monkeypatch):
    site = serve({"/": "ok"})
    with Proxy(site.server_port) as proxy:
        monkeypatch.setenv("PROXY", f"http://me:hunter22@{proxy.address}")
        response = fetch(connect(proxy="env:PROXY"), named(site, "a.test"))
    assert base64.b64encode(b"me:hunter22") in proxy.credentials[0]
    assert "Proxy-Authorization" not in repr(response)
    with pytest.raises(UsageError, match="--proxy again"):
        connect(proxy="http://me:***@127.0.0.1:1")


class Echo:
    def __init__(self, settings):
        self.agent = settings.agent

    def fetch(self, request):
        return Response(request, int(request.url[-3:]), body=self.agent.encode())


def test_a_plug_in_takes_its_scheme_and_may_fail(connect, monkeypatch):
    monkeypatch.setattr(plugins, "declared", lambda group: {"echo": f"{__name__}:Echo"})
    network = connect(user_agent="bot")
    response = fetch(network, "echo://a/200")
    assert (response.status, response.body, response.size) == (200, b"bot", 3)
    assert "Echo failed" in fetch(network, "echo://a/bad").error
    assert "gopher" in fetch(network, "gopher://a.test/").refused
