"""What workers need from the driver's machine. It travels through Ray, and is never published."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from lagotto.core.secrets import reveal
from lagotto.core.settings import Settings
from lagotto.core.textfiles import read_bytes

_SERVICE_VARIABLES = (
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL"),
    *("AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_EC2_METADATA_DISABLED"),
    "PGPASSWORD",
)
_FILES = {"cookies": "cookie file", "ca_file": "file of certificate authorities"}


@dataclass(frozen=True, repr=False)
class Credentials:
    environment: dict[str, str]
    """The variables to set in each of Ray's processes."""
    references: dict[str, Any]
    """The settings that name secrets, as they read with that environment."""
    files: dict[str, bytes]
    """The content of the file that a setting names."""

    @classmethod
    def gather(cls, settings: Settings) -> Self:
        environment = {name: os.environ[name] for name in _SERVICE_VARIABLES if name in os.environ}

        def carried(secret: str) -> str:
            environment[variable := f"LAGOTTO_SECRET_{len(environment)}"] = reveal(secret)
            return f"env:{variable}"

        references: dict[str, Any] = {}
        for name in ("proxy", "auth"):
            if secret := getattr(settings, name):
                references[name] = carried(secret)
        for name in ("header", "login_field"):
            pairs = [pair.split("=", 1) for pair in getattr(settings, name)]
            references[name] = tuple(f"{key}={carried(secret)}" for key, secret in pairs)
        named = {name: path for name in _FILES if (path := getattr(settings, name))}
        files = {name: read_bytes(path, _FILES[name]) for name, path in named.items()}
        return cls(environment, references, files)

    def localise(self, settings: Settings, folder: Path) -> Settings:
        """The settings as they hold on a worker, whose files go into `folder`."""
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        paths: dict[str, Any] = {name: str(folder / name) for name in self.files}
        return dataclasses.replace(settings, **(self.references | paths))
