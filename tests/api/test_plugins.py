"""The example in docs/plugins.md, run as it is written."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import lagotto
from tests.support.server import page

PAGE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text("utf-8")
MODULE, SCRIPT, DECLARATION, COMMANDS = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def site(serve):
    soup = page("/more-soups-and-stews", text="Ingredients: one leek")
    routes = {
        "/": page("/contact-us", "/soup"),
        "/soup": soup,
        "*": lambda hit: page(text=hit.path),
    }
    return serve(routes)


def run(folder, *arguments):
    (folder / "recipes.py").write_text(MODULE)
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def check(site, folder):
    assert site.paths == ["/", "/soup", "/more-soups-and-stews", "/contact-us"]
    assert [p.url for p in lagotto.open(folder / "food").pages(relevant=True)] == [
        site.url + "soup"
    ]


def test_classes_plug_in_from_python(site, tmp_path):
    run(tmp_path, "-c", SCRIPT.replace('"https://example.org/"', f"{site.url!r}, delay=0"))
    check(site, tmp_path)


def test_entry_points_plug_into_the_command_line(site, tmp_path):
    (installed := tmp_path / "recipes-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: recipes\nVersion: 1.0\n")
    groups = tomllib.loads(DECLARATION)["project"]["entry-points"]
    points = [
        f"[{g}]\n{name} = {to}\n" for g, named in groups.items() for name, to in named.items()
    ]
    (installed / "entry_points.txt").write_text("".join(points))
    crawl, compare = COMMANDS.replace("https://example.org/", f"{site.url} --delay 0").splitlines()
    main = ("-c", "from lagotto.cli import main; main()")
    run(tmp_path, *main, *crawl.split()[1:])
    check(site, tmp_path)
    table = run(tmp_path, *main, *compare.split()[1:], "--model", "none")
    assert re.search(r"near-finds +2 +1 ", table) and re.search(r"bfs +2 +0 ", table)
