"""The guard only judges text: nothing here opens a connection."""

import pytest

from lagotto.core.settings import Settings
from lagotto.core.urls import host_of, normalise
from lagotto.policy.addresses import AddressGuard


def guard(**settings):
    return AddressGuard(Settings().updated(settings))


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        *[(host, "loopback") for host in ("127.0.0.1:8080", "127.1", "2130706433", "0x7f.1")],
        *[(host, "loopback") for host in ("localhost", "LOCALHOST.", "app.localhost:3000")],
        *[(host, "loopback") for host in ("[::1]:81", "[::ffff:127.0.0.1]", "[::127.0.0.1]")],
        *[(host, "private") for host in ("10.1.2.3", "172.31.0.1", "192.168.0.1", "100.64.0.1")],
        *[(host, "private") for host in ("0.0.0.0", "[::]", "[fd00::1]", "[fec0::1]", "240.0.0.1")],
        *[(host, "private") for host in ("[64:ff9b::10.0.0.1]", "[2002:a00:1::]", "[2001::1]")],
        *[(host, "link-local") for host in ("169.254.1.1", "[fe80::1]", "[::ffff:169.254.1.1]")],
        *[(host, "multicast") for host in ("224.0.0.1", "[ff02::1]")],
    ],
)
def test_addresses_that_are_not_public_are_refused_however_they_are_spelled(written, kind):
    host = host_of(normalise(f"http://{written}/"))
    assert f"{kind} address" in guard().refusal(host)
    assert guard(allow_private=True).refusal(host) == ""


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org", "93.184.216.34", "[64:ff9b::5db8:d822]"]
)
def test_names_and_public_addresses_pass(host):
    assert guard().refusal(host) == ""


def test_seeding_a_hostname_opens_it_on_any_port_and_opens_nothing_else():
    seeded = guard()
    seeded.trust("http://wiki.corp:8080/start")
    assert seeded.refusal("wiki.corp", "10.0.0.5") == ""
    assert seeded.refusal("admin.wiki.corp", "10.0.0.5")
    assert seeded.refusal("10.0.0.5")


def test_an_allowed_network_is_the_only_one_and_may_be_private():
    narrow = guard(allow_network="10.1.0.0/16")
    assert narrow.refusal("10.1.2.3") == ""
    assert "outside --allow-network" in narrow.refusal("example.org", "93.184.216.34")


def test_a_denied_network_beats_everything():
    strict = guard(deny_network="10.1.0.0/16", allow_network="10.0.0.0/8", allow_private=True)
    strict.trust("http://10.1.0.1/")
    assert "--deny-network 10.1.0.0/16" in strict.refusal("10.1.0.1")
    assert "--deny-network" in strict.refusal("[::ffff:a01:1]")
