"""URLs: the WHATWG normal form, and the parts and ids taken from it."""

import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

import ada_url
from xxhash import xxh3_64_intdigest

MAX_URL_LENGTH = 8192
HOST_BITS = 16
_URL_BITS = 64 - HOST_BITS
_URL_MASK = (1 << _URL_BITS) - 1
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")


def normalise(url: str, base: str | None = None) -> str | None:
    """The absolute form of `url` without its fragment and credentials, or None if it has none."""
    try:
        full = ada_url.join_url(base, url) if base else ada_url.normalize_url(url)
    except ValueError:
        return None
    full = full.partition("#")[0]
    if "@" in full and "@" in (authority := host_of(full)):
        full = full.replace(authority, authority.rpartition("@")[2], 1)
    return full


def header_reference(value: str) -> str:
    """A reference from a header that was decoded as Latin-1, with its raw bytes percent-encoded."""
    return re.sub(r"[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", value)


def host_of(url: str) -> str:
    """The host of a normalised URL, with the port unless it is the scheme's default."""
    parts = url.split("/", 3)
    return parts[2] if len(parts) > 2 and not parts[1] else ""


def hostname_of(host: str) -> str:
    """A host without its port. An IPv6 address keeps its brackets."""
    return host if host.endswith("]") else host.rpartition(":")[0] or host


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def path_of(url: str) -> str:
    """The path of a normalised URL, without the query."""
    return "/" + "".join(url.partition("?")[0].split("/", 3)[3:])


def extension_of(url: str) -> str:
    """The file name's last extension in lower case, without the dot."""
    _, dot, extension = path_of(url).rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@lru_cache(maxsize=16384)
def domain_of(host: str) -> str:
    """The registrable domain of a host. An IP address or a bare name is its own."""
    name = hostname_of(host).rstrip(".")
    if "." not in name or _IP_ADDRESS.fullmatch(name):
        return name
    return _public_suffixes().privatesuffix(name) or name


def has_public_suffix(name: str) -> bool:
    """Whether a host name ends in a top-level domain that exists."""
    return _public_suffixes().publicsuffix(name, accept_unknown=False) is not None


def host_id(host: str) -> int:
    return xxh3_64_intdigest(host.encode()) - (1 << 63)


@lru_cache(maxsize=4096)
def first_id(host: str) -> int:
    """The lowest id that a URL on this host can have."""
    return host_id(host) & ~_URL_MASK


def last_id(host: str) -> int:
    return first_id(host) | _URL_MASK


def url_id(url: str, attempt: int = 0) -> int:
    """A signed 64-bit hash of a normalised URL, which is its id unless another URL had it first.

    `Folder.ids_of` has the last word. The top bits come from the host, so that a host's rows lie
    together on disk.
    """
    return first_id(host_of(url)) | xxh3_64_intdigest(url.encode(), attempt) & _URL_MASK


def with_fragment(url: str, anchor: str) -> str:
    """The link to a place in a page. A route of a single-page app has taken the fragment."""
    if not anchor or "#" in url:
        return url
    return f"{url}#" + quote(anchor, safe="!$&'()*+,;=:@/?%", errors="replace")
