"""How a setting is declared, and how each kind of value is checked."""

import ipaddress
import math
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from lagotto.core import secrets
from lagotto.core.errors import UsageError, unknown
from lagotto.core.languages import checked_code
from lagotto.core.patterns import compile_pattern, compile_regex

Parser = Callable[[Any], Any]


@dataclass(frozen=True)
class Option:
    """What the command line, configuration files and the web form know about a setting."""

    group: str
    metavar: str
    parse: Parser
    help: str
    choices: tuple[str, ...] = ()


def option(
    default: Any, group: str, metavar: str, parse: Parser | tuple[str, ...], help: str
) -> Any:
    """Declare a setting. A default of `()` makes it repeatable, and a tuple lists its choices."""
    if isinstance(parse, tuple):
        declared = Option(group, "|".join(parse), choice(parse), help, parse)
    else:
        declared = Option(group, metavar, parse, help)
    return field(default=default, metadata={"option": declared})


def text(value: object) -> str:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(value, str) or not value.strip():
        raise UsageError(f"expected some text, not {value!r}.")
    if re.search("[\0\ud800-\udfff]", value):
        raise UsageError(f"{value!r} has characters that are not text.")
    return value.strip()


def header_text(value: object) -> str:
    line = text(value)
    if not line.isprintable() or not line.isascii():
        raise UsageError(f"{value!r} goes into a header, so it must be one line of ASCII.")
    return line


def path(value: object) -> str:
    return os.path.abspath(os.path.expanduser(text(value)))


def url_or_path(value: object) -> str:
    return path(value) if os.path.exists(os.path.expanduser(text(value))) else text(value)


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"expected true or false, not {value!r}.")
    return value


def whole(least: int) -> Parser:
    def parse(value: object) -> int:
        if isinstance(value, str) and re.fullmatch(r"\s*\d{1,18}([,_]\d{3}){0,5}\s*", value):
            value = int(value.replace(",", ""))
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, int) or not least <= value < 2**62:
            raise UsageError(f"expected a whole number of at least {least}, not {value!r}.")
        return value

    return parse


def share(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= 1:
        raise UsageError(f"expected a number from 0 to 1, not {value!r}.")
    return number


def choice(choices: tuple[str, ...]) -> Parser:
    def parse(value: object) -> str:
        if (name := text(value).lower()) not in choices:
            raise unknown("value", name, choices)
        return name

    return parse


def words(value: object) -> list[str]:
    """Several values, which one text may hold with commas between them."""
    return [word.strip() for word in text(value).split(",") if word.strip()]


def languages(value: object) -> list[str]:
    return list(dict.fromkeys(map(checked_code, words(value))))


def regex(value: object) -> str:
    return compile_regex(text(value)).pattern


def pattern(value: object) -> str:
    found = text(value)
    compile_pattern(found)
    if not found.startswith(("re:", "*")) and "://" not in found and "*" not in found[:6]:
        raise UsageError(
            f"{found!r} can never match, since a pattern covers the whole URL. "
            f"Write '*{found.rstrip('*')}*', or a regular expression after 're:'."
        )
    return found


def networks(value: object) -> list[str]:
    try:
        return [str(ipaddress.ip_network(word, strict=False)) for word in words(value)]
    except ValueError as error:
        raise UsageError(f"{value!r} is not a network, such as 192.0.2.0/24.") from error


def secret(value: object) -> str:
    name = text(value)
    if not secrets.is_reference(name):
        raise UsageError("a secret is never typed in. Name its place: env:VARIABLE or file:PATH.")
    return f"file:{path(name[5:])}" if name.startswith("file:") else name


def pair(form: str, parse_value: Parser = text) -> Parser:
    """A value such as `NAME=VALUE`. `form` shows the user how to write it."""

    def parse(value: object) -> str:
        name, equals, rest = text(value).partition("=")
        if not (equals and name.strip() and rest.strip()):
            raise UsageError(f"expected {form}.")
        return f"{name.strip()}={parse_value(rest)}"

    return parse


def text_or_secret(value: object) -> str:
    return secret(value) if secrets.is_reference(text(value)) else text(value)


def proxy(value: object) -> str:
    url = text(value)
    if secrets.is_reference(url):
        return secret(url)
    url = url if "://" in url else f"http://{url}"
    if not re.fullmatch(r"(https?|socks4a?|socks5h?)://\S*[^\s/]/?", url):
        raise UsageError("expected a proxy's URL, such as http://127.0.0.1:3128.")
    return url


def several(value: Any) -> list[Any]:
    """An option that may be one value or many, as a list."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def checked(name: str, parse: Parser, value: object) -> Any:
    """Parse the value of an option, and name the option in any error."""
    try:
        return parse(value)
    except UsageError as error:
        raise UsageError(f"--{name.replace('_', '-')}: {error}", name) from error
