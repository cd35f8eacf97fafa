"""What some tests need from the machine. Outside CI they skip without it; in CI they fail."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return present


def shared(name):
    """The path of a file or folder in the shared test data."""
    need((SHARED / name).exists(), f"the shared test data ../shared/{name}")
    return SHARED / name


def program(name):
    return need(shutil.which(name), f"the program {name} on PATH")
