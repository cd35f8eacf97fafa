import subprocess
import sys

from lagotto.core.drafts import replacing

KILLED = """
import os, pathlib, sys
from lagotto.core.drafts import replacing
with replacing(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""


def test_a_dead_draft_is_removed_and_a_live_one_is_not(tmp_path):
    (tmp_path / "download.part").touch()
    with replacing(tmp_path / "slow") as slow:
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"])
        assert len(list(tmp_path.glob(".lagotto-*"))) == 2
        with replacing(tmp_path / "quick"):
            slow.write(b"whole")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["download.part", "quick", "slow"]
    assert (tmp_path / "slow").read_bytes() == b"whole"
