"""The links that are dead."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

from lagotto.core.keywords import Overrides
from lagotto.core.refusals import Refusal, kind_of
from lagotto.core.units import count_of
from lagotto.engine.plan import make_plan
from lagotto.links.graph import PageLink
from lagotto.store import graph
from lagotto.store.folder import Folder

log = logging.getLogger("lagotto")


@dataclass(frozen=True)
class BrokenLink:
    url: str
    status: int
    """0 if there was no response."""
    error: str
    links: list[PageLink]
    """The links that lead to it."""


def broken_links(
    folder: Folder, /, *, check_external: bool = False, **settings: Unpack[Overrides]
) -> list[BrokenLink]:
    """Each dead URL that a page links to.

    `check_external` also asks, politely, for the URLs that lay outside the scope and for
    images and other files that were only noted. `settings` replace the crawl's for that.
    """
    dead = graph.dead_urls(folder)
    if check_external:
        dead |= _check_untried(folder, settings)
    else:
        folder.settings().updated(settings)  # A misspelt argument is not passed over.
    ends = {id: end for id, end in graph.landings(folder).items() if end in dead}
    holders: defaultdict[int, list[PageLink]] = defaultdict(list)
    for source, id, link in graph.links_to(folder, dead.keys() | ends.keys()):
        holders[ends.get(id, id)].append(PageLink(source, link.url, link.anchor, link.kind))
    broken = [BrokenLink(*dead[id], links) for id, links in holders.items()]
    return sorted(broken, key=lambda link: link.url)


def _check_untried(
    folder: Folder, changes: Mapping[str, object]
) -> dict[int, tuple[str, int, str]]:
    from lagotto.engine.recorder import error_of
    from lagotto.links.probing import probe

    settings = make_plan((), changes, folder.settings()).settings
    untried = graph.untried_urls(folder)
    dead, unchecked = {}, Counter[str]()
    for url, response in probe(untried, settings, folder.meta.seeds).items():
        redirect = Refusal.REDIRECT.details(response.error)
        if response.refused and kind_of(response.refused) is not Refusal.UNREACHABLE:
            unchecked[response.refused.partition(":")[0]] += 1
        elif response.status in (401, 429, 999):
            unchecked[f"HTTP {response.status}"] += 1
        elif redirect and kind_of(redirect[1]) is not Refusal.UNREACHABLE:
            unchecked["redirect not followed"] += 1
        elif not 200 <= response.status < 300:
            dead[untried[url]] = (url, response.status, error_of(response))
    for reason, number in unchecked.items():
        log.warning("%s could not be checked (%s).", count_of(number, "link"), reason)
    return dead
