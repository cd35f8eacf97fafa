"""The manual covers the product, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import lagotto
from lagotto.cli import COMMANDS
from lagotto.core.settings import OPTIONS

ROOT = Path(__file__).resolve().parent.parent
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_command_is_in_the_manual():
    assert [name for name in COMMANDS if not re.search(rf"(lagotto |`){name}\b", MANUAL)] == []


def test_every_setting_is_in_the_manual():
    flags = [f"--{name.replace('_', '-')}" for name in OPTIONS]
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", MANUAL)] == []


def test_every_method_of_a_crawl_is_in_the_manual():
    methods = [name for name in dir(lagotto.Crawl) if callable(getattr(lagotto.Crawl, name))]
    public = [name for name in methods if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"[`.]{name}\b", MANUAL)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in readme] == []


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", PAGES[page])
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(PAGES[target]), f"{file}#{anchor}"
