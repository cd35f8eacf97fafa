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


class Shortest(lagotto.Strategy):
    def score(self, candidates):
        return [1 / len(candidate.url) for candidate in candidates]


class Pupil(lagotto.Judge):
    def __init__(self, brief):
        Pupil.taught = []

    def judge(self, url, document):
        return lagotto.Verdict()

    def teach(self, url, document, wanted, category=""):
        Pupil.taught.append((url, wanted))


def test_a_stopped_crawl_with_classes_takes_labels_and_seeds(site, out):
    classes = {"strategy": Shortest, "judge": Pupil}
    lagotto.crawl(site.url, out, delay=0, max_pages=2, **classes)
    crawl = lagotto.open(out)
    waiting = crawl.status().next
    crawl.label(site.url + "soup", True)
    crawl.add_seeds(site.url + "late")
    assert (crawl.page(site.url + "soup").relevant, crawl.status().finds) == (True, 1)
    assert crawl.status().next == waiting
    lagotto.resume(out, max_pages=None, **classes)
    assert Pupil.taught == [(site.url + "soup", True)]
    assert site.paths == ["/", "/soup", "/late", "/contact-us", "/more-soups-and-stews"]


class Misspelt(lagotto.Strategy):
    def scores(self, candidates):
        return [0] * len(candidates)


class Bare:
    def judge(self, url, document):
        return lagotto.Verdict()


class Orphan(Bare):
    def __init__(self, brief):
        pass


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"strategy": Misspelt}, "Misspelt needs the method score. Is 'scores' a misspelling"),
        ({"judge": Bare}, r"Bare needs __init__\(self, brief\)"),
        ({"judge": Orphan}, "Subclass lagotto.Judge"),
        ({"strategy": Pupil}, r"Pupil needs __init__\(self, brief, judge\)"),
    ],
)
def test_a_faulty_plug_in_is_explained_and_leaves_no_folder(site, out, option, message):
    with pytest.raises(lagotto.UsageError, match=message):
        lagotto.crawl(site.url, out, **option)
    assert not out.exists()


def test_a_misspelt_optional_method_gets_a_warning(site, out, caplog):
    class Deaf(Shortest):
        def obsreve(self, visit, sightings):
            pass

    lagotto.crawl(site.url, out, delay=0, strategy=Deaf)
    assert caplog.messages == [
        "The strategy Deaf does not define observe. Is 'obsreve' a misspelling of it?"
    ]
