"""The labels by which a search is filtered: what a page gets, and what a user's filter means."""

from collections.abc import Iterable, Iterator

from lagotto.core.errors import UsageError
from lagotto.core.urls import extension_of, host_of, hostname_of, normalise, path_of
from lagotto.extract.filenames import usual_extension
from lagotto.text.taxonomy.tree import lineage

FETCHED = "fetched"
_DEEPEST_FOLDER = 12


def tags_of(url: str, content_type: str = "", categories: Iterable[str] = ()) -> set[str]:
    return {
        *(f"site:{site}" for site in _sites(url)),
        *(f"type:{kind}" for kind in _types(url, content_type) if kind),
        *(category_tag(path) for category in categories for path in lineage(category)),
    }


def _sites(url: str) -> Iterator[str]:
    host = host_of(url)
    labels = hostname_of(host).split(".")
    yield host
    yield from (".".join(labels[start:]) for start in range(len(labels)))
    folders = lineage(path_of(url).strip("/"))[:_DEEPEST_FOLDER]
    yield from (f"{name}/{folder}" for name in {host, hostname_of(host)} for folder in folders)


def _types(url: str, content_type: str) -> tuple[str, ...]:
    if not content_type:
        return (extension_of(url),)
    major, _, minor = content_type.partition("/")
    usual = usual_extension(content_type)[1:]
    if minor in ("html", "xhtml+xml"):  # A page about a.pdf is no PDF.
        return (content_type, f"{major}/*", "html")
    return (content_type, f"{major}/*", major, minor, usual, extension_of(url))


def site_tag(site: str) -> str:
    """For a domain with all below it, a host and port, or a folder such as example.org/docs."""
    typed = site.strip().removeprefix("*.")
    url = normalise(typed if "://" in typed else f"http://{typed}")
    if not url:
        raise UsageError(
            f"{site!r} is not a site, such as example.org or example.org/docs.", "site"
        )
    return f"site:{host_of(url)}{path_of(url).rstrip('/')}"


def type_tag(kind: str) -> str:
    """For an extension, a media type, or a family such as audio/*."""
    return f"type:{kind.strip().lower().lstrip('.')}"


def category_tag(path: str) -> str:
    return f"category:{path}"
