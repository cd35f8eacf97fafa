"""Commands for the process that writes to a folder: one JSON file each, oldest first."""

import inspect
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

from lagotto.core.drafts import replacing
from lagotto.core.errors import FolderError
from lagotto.core.shapes import fits
from lagotto.store.aside import set_aside
from lagotto.store.schema import INBOX


class Command(NamedTuple):
    name: str
    arguments: dict[str, Any]
    file: Path
    """Deleted once the command's effect is committed."""


def post(folder: Path, name: str, **arguments: object) -> Path:
    """Leave a command. The file that is returned disappears when it has been carried out."""
    file = folder / INBOX / f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
    try:
        if file.parent.is_file():
            set_aside(folder, file.parent, "in place of a folder")
        file.parent.mkdir(exist_ok=True)
        with replacing(file) as draft:
            draft.write(json.dumps({"name": name, "arguments": arguments}).encode())
        return file
    except OSError as error:
        raise FolderError(f"Cannot write to {file.parent}: {error.strerror}.") from error


def suits(arguments: dict[str, Any], handler: Callable[..., None]) -> bool:
    """Whether a command's arguments are those of the function that carries it out."""
    try:
        inspect.signature(handler).bind(**arguments)
    except TypeError:
        return False
    hints = get_type_hints(handler)
    return all(fits(value, hints.get(name, Any)) for name, value in arguments.items())


def waiting(folder: Path) -> list[Command]:
    commands = []
    for file in sorted(filter(Path.is_file, (folder / INBOX).glob("*.json"))):
        try:
            content = json.loads(file.read_bytes())
            commands.append(Command(str(content["name"]), dict(content["arguments"]), file))
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            commands.append(Command("unreadable", {}, file))
    return commands
