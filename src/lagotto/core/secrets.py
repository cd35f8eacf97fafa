"""Secrets are named, as `env:VARIABLE` or `file:PATH`, so that only the name is ever stored."""

import os
import re

from lagotto.core.errors import UsageError
from lagotto.core.textfiles import read_text

MASK = "***"
_PASSWORD = re.compile(r"(://[^/:@\s]*:)\S*(?=@)|(\bpassword=)[^&\s]*")


def is_reference(value: str) -> bool:
    return value.startswith(("env:", "file:"))


def reveal(value: str) -> str:
    """The secret that `value` names. Any other value stands for itself."""
    if value.startswith("file:"):
        return read_text(value[5:], "secret file").strip()
    if not value.startswith("env:"):
        return value
    if not (secret := os.environ.get(value[4:])):
        raise UsageError(f"The environment variable {value[4:]} is not set. Put the secret in it.")
    return secret


def mask_password(text: str) -> str:
    """`text` with the password of any URL or connection string in it masked."""
    return _PASSWORD.sub(lambda match: (match[1] or match[2]) + MASK, text)
