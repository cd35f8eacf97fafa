"""Sorting a stored crawl into a category tree, with no fetching."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from lagotto.api.analysing import (
    OneOrMore,
    category_paths,
    embedder_for,
    listed,
    stored_tree,
    trees_of,
    window,
)
from lagotto.api.base import CrawlBase
from lagotto.core.errors import UsageError
from lagotto.core.textfiles import decode_text, read_text
from lagotto.core.urls import url_id
from lagotto.store.categories import staged
from lagotto.store.derived import Position, Progress, no_progress
from lagotto.store.filters import select
from lagotto.store.folder import StoredPage
from lagotto.store.meta import TreeSource
from lagotto.text.taxonomy.tree import Tree, lineage, parse_tree

if TYPE_CHECKING:
    from lagotto.categories.sorter import Sorter


@dataclass(frozen=True)
class Assignment:
    """A page's place in a category."""

    path: str
    score: float
    evidence: str


@dataclass(frozen=True)
class CategorizedPage:
    url: str
    title: str
    categories: list[Assignment]
    """Best first, without the parents that they imply."""


@dataclass(frozen=True)
class CategoryCount:
    path: str
    pages: int
    """The pages in it or below it, each counted once."""


class Categorizing(CrawlBase):
    _counted: tuple[Position, Counter[str]] | None = None

    def categorize(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        text: str | None = None,
        model: str | None = None,
        progress: Progress | None = None,
    ) -> list[CategoryCount]:
        """Sort every page into the tree in `file` or `text`, in place of earlier categories.

        With neither, the last tree is applied again. Relevance is left as it is.
        """
        tree, source = self._tree(file, text)
        sorted_pages = self._sorter(tree, source, model).everything(progress or no_progress)
        rows = ((page.fetch.seq, sorting.categories) for page, sorting in sorted_pages)
        with staged(self._folder, source, rows) as name:
            self._command("categories", file=name)
        self._counted = None
        return self.categories()

    def try_categories(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        text: str | None = None,
        limit: int = 50,
        urls: OneOrMore = None,
        model: str | None = None,
    ) -> list[CategorizedPage]:
        """Sort `urls`, or a sample of `limit` pages, into a tree, and store no category."""
        tree, source = self._tree(file, text)
        pages, count = [self._stored(url) for url in listed(urls)], window(limit, 0).stop
        sorted_pages = self._sorter(tree, source, model).some(pages, count)
        return [_categorized(page, sorting.categories) for page, sorting in sorted_pages]

    def categories(self) -> list[CategoryCount]:
        """The crawl's categories with their sizes, each parent just before its children."""
        if not (trees := trees_of(self._folder)):
            return []
        counts, latest = self._counts(), set(stored_tree(trees[0]["text"]).paths)
        return [
            CategoryCount(path, counts[path])
            for path in category_paths(self._folder)
            if path in latest or counts[path]
        ]

    def categorized(
        self,
        category: str | None = None,
        *,
        url: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Iterator[CategorizedPage]:
        """The pages that have a category, or are in this one, or the one at `url`; and why."""
        part = window(limit, offset)
        pages: Iterable[StoredPage]
        if url:
            pages = [self._stored(url)][part]
        else:
            chosen = select(self._folder, {"category": category})
            chosen.require("categories != '[]'")
            if limit is None:
                pages = islice(self._folder.pages(chosen.where, chosen.parameters), offset, None)
            else:
                tail = f"ORDER BY fetches.seq LIMIT {limit} OFFSET {offset}"
                pages = self._folder.select(chosen.where, chosen.parameters, tail)
        return (_categorized(page, self._assignments(page)) for page in pages)

    def _tree(
        self, file: str | os.PathLike[str] | None, text: str | None
    ) -> tuple[Tree, TreeSource]:
        """The tree that is meant, and the text and file that it is stored as."""
        if file is not None and text is not None:
            raise UsageError("Give a category file or its text, not both.", "categories")
        source: TreeSource
        if file is not None:
            source = {
                "text": read_text(os.fspath(file), "category file"),
                "file": str(Path(file).expanduser().absolute()),
            }
        elif text is not None:
            source = {"text": decode_text(text.encode(errors="replace")), "file": ""}
        elif stored := trees_of(self._folder):
            source = stored[0]
        else:
            raise UsageError("Name a category file with --categories FILE.", "categories")
        return parse_tree(source["text"], os.fspath(file or "The category tree")), source

    def _sorter(self, tree: Tree, source: TreeSource, model: str | None) -> Sorter:
        from lagotto.categories.sorter import Sorter

        sorter = Sorter(self._folder, tree, embedder_for(self._folder, model))
        sorter.teach(source["file"], lambda url: self._folder.page(url_id(self._url(url))))
        return sorter

    def _counts(self) -> Counter[str]:
        now = Position.of(self._folder)
        if not (self._counted and self._counted[0].serves(self._folder, now)):
            counts: Counter[str] = Counter()
            query = "SELECT categories, count(*) FROM pages WHERE categories != '[]' GROUP BY 1"
            for paths, pages in self._folder.db.execute(query):
                implied = {parent for path in json.loads(paths) for parent in lineage(path)}
                counts.update(dict.fromkeys(implied, pages))
            self._counted = now, counts
        return self._counted[1]

    def _assignments(self, page: StoredPage) -> Iterable[tuple[str, float, str]]:
        """From `categorize` if that came last, and otherwise from the crawl's judge."""
        from lagotto.focus.judges.categories import sorting_in

        paths = json.loads(page.fetch.categories)
        detail = self._folder.value(
            "SELECT detail FROM assignments WHERE fetch = ?", page.fetch.seq
        )
        known = [*sorting_in(page.fetch.summary).categories, *json.loads(detail or "[]")]
        about = {path: (score, evidence) for path, score, evidence in known}
        judged = (page.fetch.relevance or 0.0, page.fetch.evidence)
        return [(path, *about.get(path, judged)) for path in paths]


def _categorized(page: StoredPage, places: Iterable[tuple[str, float, str]]) -> CategorizedPage:
    return CategorizedPage(page.url, page.fetch.title, [Assignment(*place) for place in places])
