"""Steering a crawl with --language away from other languages, without losing wanted pages.

Links are grouped by their language tag, or else by their first folder. A group that seems foreign
is postponed, which loses nothing. A link is refused only when fetched pages have shown its group
to be foreign, and the crawl has the same page in a wanted language.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from lagotto.core.languages import usual_code
from lagotto.core.records import Visit
from lagotto.core.refusals import Refusal
from lagotto.core.urls import host_of, path_of
from lagotto.extract.fields import language_of
from lagotto.policy.languages import Mark, marks_of, preference
from lagotto.policy.recent import Recent
from lagotto.store.folder import Folder

MODEL = "languages"
_PROOF = 2
"""How many foreign pages show that a group is foreign."""
_PER_WANTED_PAGE = 4
"""Each new page in a wanted language outweighs this many of them."""
_MOST_GROUPS, _MOST_HINTS, _MOST_TAGS = 20_000, 50_000, 12


@dataclass(slots=True)
class _Group:
    wanted: int = 0
    foreign: int = 0

    def is_foreign(self, suspected: bool = False) -> bool:
        return self.foreign + _PROOF * suspected >= _PROOF + _PER_WANTED_PAGE * self.wanted


class _Hint(NamedTuple):
    language: str
    translates: bool
    """True if the crawl has the page that it is a translation of."""


class Translations:
    def __init__(self, wanted: tuple[str, ...], folder: Folder) -> None:
        self._wanted, self._folder = wanted, folder
        self._groups: Recent[str, _Group] = Recent(_MOST_GROUPS)
        self._hints: Recent[str, _Hint] = Recent(_MOST_HINTS)
        """What hreflang has said of URLs in other languages."""
        self._tags: Recent[str, list[str]] = Recent(_MOST_GROUPS)
        """The tags of wanted languages, by the start of the URLs that have had them."""
        if state := folder.blob(MODEL):
            with folder.relearning(MODEL):
                groups, hints, tags = orjson.loads(state)
                self._groups.update({key: _Group(*counts) for key, counts in groups.items()})
                self._hints.update({url: _Hint(*hint) for url, hint in hints.items()})
                self._tags.update(tags)

    def state(self) -> bytes:
        groups = {key: dataclasses.astuple(group) for key, group in self._groups.items()}
        return orjson.dumps([groups, dict(self._hints), dict(self._tags)], default=list)

    def observe(self, visit: Visit, clean: Callable[[str], str]) -> bool:
        """Learn from a page. Returns whether its host's queued links may stand otherwise now."""
        document, news = visit.document, False
        if not 200 <= visit.status < 300:
            return False
        for url in (visit.url, *(link.url for link in document.links)):
            news |= self._note_tags(url)
        if document.listing or (language := language_of(document)) is None:
            return news
        is_wanted, key = language in self._wanted, self._key(visit.url)
        group = self._groups.get(key) or self._groups.put(key, _Group())
        before = group.is_foreign(), group.is_foreign(suspected=True)
        if is_wanted and not visit.duplicate:
            group.wanted += 1
        elif not is_wanted or preference(visit.url, self._wanted) < 0:
            # A site may fill the gaps in a translation with copies of its own language.
            group.foreign += 1
        stated = [(clean(url), usual_code(tag), other) for url, tag, other in document.hreflangs]
        # One URL may serve several languages.
        kept = {url for url, code, _ in stated if code is None or code in self._wanted}
        for url, code, alternate in stated:
            if code and url not in kept:
                earlier = self._hints.get(url)
                translates = (alternate and is_wanted) or bool(earlier and earlier.translates)
                self._hints.put(url, _Hint(code, translates))
        return news or before != (group.is_foreign(), group.is_foreign(suspected=True))

    def postpones(self, url: str) -> bool:
        if preference(url, self._wanted) > 0:
            return False
        suspected = url in self._hints or any(mark.before in self._tags for mark in marks_of(url))
        return self._group(url).is_foreign(suspected)

    def refusal(self, url: str) -> str:
        if preference(url, self._wanted) > 0 or not self._group(url).is_foreign():
            return ""
        if (hint := self._hints.get(url)) and hint.translates:
            return Refusal.TRANSLATION.message(hint.language)
        for mark in marks_of(url):
            if any(map(self._is_stored, self._counterparts(mark))):
                return Refusal.TRANSLATION.message(mark.language)
        return ""

    def _note_tags(self, url: str) -> bool:
        """Returns whether the URL is the first to show that its site has a wanted language."""
        first = False
        for mark in marks_of(url):
            if mark.language in self._wanted:
                tags = self._tags.get(mark.before) or self._tags.put(mark.before, [])
                first |= not tags
                if mark.tag not in tags and len(tags) < _MOST_TAGS:
                    tags.append(mark.tag)
        return first

    def _counterparts(self, mark: Mark) -> list[str]:
        """Where the same page would be in a wanted language."""
        urls = [mark.before + tag + mark.after for tag in self._tags.get(mark.before, ())]
        plain = self._group(mark.unmarked)
        return [*urls, mark.unmarked] if plain.wanted > plain.foreign else urls

    def _is_stored(self, url: str) -> bool:
        page = self._folder.page(self._folder.id_of(url))
        return bool(page and page.url == url and not (page.fetch.error or page.fetch.dud))

    def _group(self, url: str) -> _Group:
        return self._groups.get(self._key(url)) or _Group()

    def _key(self, url: str) -> str:
        host = host_of(url)
        if marks := marks_of(url):
            return " ".join([host, *(mark.tag for mark in marks)])
        if hint := self._hints.get(url):
            return f"{host} {hint.language}"
        folder, slash, _ = path_of(url)[1:].partition("/")
        return f"{host}/{folder}" if slash else host
