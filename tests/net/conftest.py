import pytest

from lagotto.core.settings import Settings
from lagotto.net.network import LiveNetwork
from tests.net.harness import Authority, loopback


@pytest.fixture
def connect(tmp_path):
    """Makes networks that trust `seeds`, and whose resolver knows only loopback."""
    networks = []

    def make(*seeds, resolver=loopback, **settings):
        networks.append(LiveNetwork(Settings().updated(settings), tmp_path / "spool", resolver))
        for seed in seeds:
            networks[-1].trust(seed)
        return networks[-1]

    yield make
    for network in networks:
        network.close()


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)
