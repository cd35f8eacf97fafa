"""A program that was written against the release keeps working. Additions are free."""

import inspect
from pathlib import Path

import pytest

import lagotto
from tests.surface import library, programs

RELEASED = (Path(__file__).parent / "surface/released.txt").read_text("utf-8").splitlines()
NAMES = [fact.removeprefix("python ") for fact in RELEASED if fact.startswith("python ")]
FACTS = {
    "python": lambda: library.facts(NAMES),
    "command": programs.command_facts,
    "http": programs.http_facts,
    "mcp": programs.mcp_facts,
}


def breaks(part):
    """The facts that no longer hold, and the arguments that a released call would now lack."""
    released = {fact for fact in RELEASED if fact.startswith(f"{part} ")}
    assert released
    current = set(FACTS[part]())
    lost = {fact for fact in released - current if not fact.endswith(": required")}
    required = {fact for fact in current - released if fact.endswith(": required")}
    return sorted(lost | {fact for fact in required if fact.split(" argument ")[0] in released})


@pytest.mark.parametrize("part", FACTS)
def test_the_released_surface_is_whole(part):
    assert breaks(part) == []


def test_a_removed_name_is_a_break(monkeypatch):
    monkeypatch.setattr(lagotto, "__all__", [name for name in lagotto.__all__ if name != "Seed"])
    assert "python Seed" in breaks("python")


def test_a_removed_property_is_a_break(monkeypatch):
    monkeypatch.delattr(lagotto.Page, "markdown")
    assert breaks("python") == ["python Page.markdown"]


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (lambda path, mode="r": None, []),
        (lambda path=".": None, []),
        (lambda path, mode: None, ["python open argument mode: required"]),
        (lambda *, path: None, ["python open argument path: at position 0"]),
        (lambda path, /: None, ["python open argument path: by name"]),
    ],
)
def test_a_changed_signature_is_a_break_only_if_a_call_could_fail(monkeypatch, changed, expected):
    signature = inspect.signature(changed).replace(return_annotation=lagotto.Crawl)
    monkeypatch.setattr(lagotto.open, "__signature__", signature, raising=False)
    assert breaks("python") == expected
