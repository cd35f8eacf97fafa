"""Each stored fact has one owner. Import-linter checks the layers; this checks what it cannot."""

import ast
import dataclasses
import re
from pathlib import Path

import pytest

import lagotto
from lagotto.store.schema import TABLES
from lagotto.store.totals import Totals

PACKAGE = Path(lagotto.__file__).parent
MAY_HOLD_SQL = ("store/", "cluster/changes.py", "cluster/replay.py")


@pytest.fixture(scope="module")
def assigned():
    """Each attribute that the source assigns to, with its file."""
    return [
        (name_of(path), ast.unparse(node))
        for path in PACKAGE.rglob("*.py")
        if re.search("totals|engine", source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    ]


def name_of(path):
    return path.relative_to(PACKAGE).as_posix()


def test_only_the_store_and_the_replay_query_a_crawl():
    tables = "|".join(re.findall(r"CREATE (?:TABLE|VIEW) (\w+)", TABLES))
    query = re.compile(rf"\b(?:FROM|INTO|JOIN|UPDATE) (?:{tables})\b")
    holders = [name_of(p) for p in PACKAGE.rglob("*.py") if query.search(p.read_text("utf-8"))]
    assert "store/queue.py" in holders
    assert [file for file in holders if not file.startswith(MAY_HOLD_SQL)] == []


def test_totals_change_in_one_file(assigned):
    totals = tuple(f"totals.{field.name}" for field in dataclasses.fields(Totals))
    assert {file for file, target in assigned if target.endswith(totals)} == {"store/totals.py"}


def test_nothing_replaces_a_part_of_the_engine(assigned):
    part = re.compile(r"engine\.(?!store\.meta\.|extensions$)")
    assert [(file, target) for file, target in assigned if part.search(target)] == []


def test_a_crawl_is_one_flat_class():
    assert lagotto.Crawl.__mro__ == (lagotto.Crawl, object)
