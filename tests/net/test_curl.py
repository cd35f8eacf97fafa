import selectors

import pytest

from lagotto.core.records import Request
from lagotto.core.settings import Settings
from lagotto.net.bodies import BodyRules
from lagotto.net.curl import Multi
from lagotto.net.transfer import Terms, Transfer


@pytest.mark.parametrize("name", ["there", "missing"])
def test_the_loop_does_not_wait_once_a_transfer_has_ended(tmp_path, monkeypatch, name):
    """libcurl ends a file's transfer in its first call, as it may a fast server's."""
    (tmp_path / "there").write_text("content")
    ended, waits = [], []
    monkeypatch.setattr(
        selectors.DefaultSelector, "select", lambda _, timeout: waits.append(timeout) or []
    )
    multi = Multi({}, 1, lambda transfer, code, message: ended.append(transfer))
    terms = Terms(BodyRules(Settings()), tmp_path, timeout=60, proxied=False)
    transfer = Transfer(Request((tmp_path / name).as_uri()), "", terms)
    multi.add(transfer, "")
    multi.run(60)
    multi.close()
    assert (ended, waits) == ([transfer], [0])
