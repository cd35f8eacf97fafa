"""Commands for the process that writes to a folder: one JSON file each, oldest first."""

import json
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

from lagotto.core.errors import FolderError
from lagotto.store.schema import INBOX


class Command(NamedTuple):
    name: str
    arguments: dict[str, Any]
    file: Path
    """Deleted once the command's effect is committed."""


def post(folder: Path, name: str, **arguments: object) -> Path:
    """Leave a command. The file that is returned disappears when it has been carried out."""
    file = folder / INBOX / f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
    draft = file.with_suffix(".part")
    try:
        file.parent.mkdir(exist_ok=True)
        draft.write_text(json.dumps({"name": name, "arguments": arguments}), encoding="utf-8")
        return draft.replace(file)
    except OSError as error:
        raise FolderError(f"Cannot write to {file.parent}: {error.strerror}.") from error


def waiting(folder: Path) -> list[Command]:
    commands = []
    for file in sorted((folder / INBOX).glob("*.json")):
        try:
            content = json.loads(file.read_bytes())
            commands.append(Command(content["name"], dict(content["arguments"]), file))
        except (ValueError, KeyError, TypeError):
            commands.append(Command("unreadable", {}, file))
    return commands
