"""What a type checker and `help()` see of the package."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import lagotto
from lagotto.core.keywords import Adjustments, Overrides
from lagotto.core.settings import ADJUSTABLE, OPTIONS

SCRIPT = """\
import lagotto
import lagotto.compare.trials
from lagotto import Arrays, Embedder, Reader, Settings, compare

trials: list[lagotto.Trial] = lagotto.compare("site", topic="birds") + compare("site")
names: list[str] = lagotto.__all__
crawl = lagotto.open("site")
total: int = crawl.search("bird", limit=3).total
crawl.adjust(max_pages="none", max_bytes=2e9, delay=None, deny=["*.pdf"], scope="WEB")
crawl.broken_links(check_external=True, timeout="5s", retries="2", user_agent=None)
lagotto.craw("site")  # wrong
lagotto.crawl("site", max_pages="many")  # wrong
crawl.serch("bird")  # wrong
crawl.search("bird", limit="3")  # wrong
crawl.adjust(max_page=3)  # wrong
crawl.adjust(model="none")  # wrong
crawl.adjust(delay=[1])  # wrong
crawl.broken_links(time_out=3)  # wrong
"""


def test_a_type_checker_finds_the_mistakes_and_nothing_else(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    # The libraries below make no difference here, and reading them would take most of the time.
    command = ["mypy", "--strict", "--no-site-packages", "--follow-imports=silent", "script.py"]
    report = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(lagotto.__file__).parents[1])},
        capture_output=True,
        text=True,
    ).stdout
    found = {int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line}
    wrong = {n for n, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")}
    assert found == wrong, report


@pytest.mark.parametrize("first", ["lagotto", "lagotto.compare.replay", "lagotto.api"])
def test_compare_is_the_function_whatever_is_imported_first(first):
    code = f"import {first}, lagotto.compare.trials; print(type(lagotto.compare).__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "function\n"


def test_the_typed_keywords_are_the_settings():
    assert Adjustments.__origin__.__annotations__.keys() == ADJUSTABLE
    assert Overrides.__origin__.__annotations__.keys() == {"config", *OPTIONS}


def test_crawl_is_one_class_whose_methods_show_their_own_signatures():
    assert lagotto.Crawl.__bases__ == (object,)
    assert list(inspect.signature(lagotto.Crawl.label).parameters) == ["self", "url", "relevant"]
    assert lagotto.Crawl.label.__doc__.startswith("Correct the verdict")
