import os
import re
import shlex
import subprocess
import sys

from tests.support.server import text


def lagotto(folder, *arguments, **environment):
    done = subprocess.run(
        [sys.executable, "-c", "from lagotto.cli import main; main()", *arguments],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


def found(report, name):
    return int(re.search(rf"{name} +\[.*\] +(\d+)", report)[1])


def test_without_the_model_the_demo_goes_by_words_and_beats_breadth_first(serve, tmp_path):
    hub = serve({"*": text("not found", 404)})
    done = lagotto(
        tmp_path,
        "demo",
        HF_HOME=str(tmp_path / "cache"),
        HF_HUB_CACHE=str(tmp_path / "cache"),
        HF_ENDPOINT=hub.origin,
    )
    assert "by words" in done.stderr
    assert found(done.stdout, "Lagotto") >= 20 and found(done.stdout, "breadth-first") == 0


def test_the_demo_leaves_an_earlier_one_alone_and_its_suggestions_work(tmp_path):
    (earlier := tmp_path / "lagotto-demo").mkdir()
    (earlier / "mine.txt").touch()
    report = lagotto(tmp_path, "demo", "--model", "none").stdout
    assert [path.name for path in earlier.iterdir()] == ["mine.txt"]
    commands = re.findall(r"^  lagotto (.*lagotto-demo-2.*?) +#", report, re.MULTILINE)
    assert len(commands) == 3
    for command in commands:
        assert "truffle" in lagotto(tmp_path, *shlex.split(command)).stdout
