"""Configuration files: TOML whose keys are the command line's options."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lagotto.core.errors import UsageError
from lagotto.core.settings import Settings
from lagotto.core.textfiles import parse_toml, read_text

_PATHS = ("out", "categories", "warm_start", "ca_file", "cookies")
_URLS_OR_PATHS = ("seeds", "like", "unlike", "model")


def parse_config(text: str, name: str) -> dict[str, Any]:
    """The file's settings, with `seeds` and `out` if it has them. Tables only group keys."""
    values: dict[str, Any] = {}
    for key, value in parse_toml(text, name).items():
        grouped = isinstance(value, dict) and key not in ("field", "map", "header", "login_field")
        values |= value if grouped else {key: value}
    values = {key.strip().lower().replace("-", "_"): value for key, value in values.items()}
    for key, value in values.items():
        if isinstance(value, dict):
            values[key] = [f"{left}={right}" for left, right in value.items()]
    seeds = values.get("seeds", [])
    if isinstance(seeds, str):
        values["seeds"] = [seeds]
    elif not isinstance(seeds, list) or not all(isinstance(seed, str) for seed in seeds):
        raise UsageError(f"{name}: seeds must be a list of URLs in quotes.", "seeds")
    if not isinstance(values.get("out", ""), str):
        raise UsageError(f"{name}: out must be a folder's name in quotes.", "out")
    try:
        Settings().updated({k: v for k, v in values.items() if k not in ("seeds", "out")})
    except UsageError as error:
        where = f"{name}{_line_of(error.setting, text)}"
        raise UsageError(f"{where}: {error}", error.setting) from error
    return values


def _line_of(setting: str | None, text: str) -> str:
    for number, line in enumerate(text.split("\n"), 1):
        if line.partition("=")[0].strip().lower().replace("-", "_") == setting:
            return f", line {number}"
    return ""


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Like `parse_config`. Relative paths in the file start from its own folder."""
    folder = Path(path).expanduser().parent
    values = parse_config(read_text(Path(path), "configuration"), os.fspath(path))

    def located(value: str, always: bool) -> str:
        beside = folder / Path(value).expanduser()
        return str(beside.absolute()) if always or os.path.exists(beside) else value

    for key in values.keys() & {*_PATHS, *_URLS_OR_PATHS}:
        value, always = values[key], key in _PATHS
        many = isinstance(value, list)
        values[key] = [located(v, always) for v in value] if many else located(value, always)
    return values


def format_config(values: Mapping[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps({key.replace("_", "-"): value for key, value in values.items()})
