"""Runs the classifier over the stored pages of a crawl."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from lagotto.core.protocols import Embedder
from lagotto.engine.assembly import locate_example, read_example
from lagotto.search.vectors import Vectors
from lagotto.store.derived import Position, Progress, batches, no_progress
from lagotto.store.folder import Folder, StoredPage
from lagotto.store.model import model_of
from lagotto.store.pages import sample_of, with_content
from lagotto.text.taxonomy.classifier import Classifier, Sorting
from lagotto.text.taxonomy.features import Features
from lagotto.text.taxonomy.tree import Tree

log = logging.getLogger("lagotto")
_LEARNED_FROM = 10_000
_TRIED_ON = 300
_BATCH = 200


class Sorter:
    def __init__(self, folder: Folder, tree: Tree, embedder: Embedder | None) -> None:
        self._folder, self._classifier = folder, Classifier(tree, embedder)
        self._vectors = Vectors(folder, embedder) if embedder else None

    def teach(self, tree_file: str, find: Callable[[str], StoredPage | None]) -> None:
        """Show the classifier the tree's examples: files, and the URLs that the crawl holds.

        A tree that came as text, perhaps from a browser, may not name files.
        """
        classifier = self._classifier
        for category in classifier.tree:
            for example in category.examples:
                source = locate_example(example, tree_file) if tree_file else example
                if tree_file and "://" not in source:
                    document = read_example(source)
                    features = classifier.read(Path(source).as_uri(), document)
                elif "://" in source and (page := find(example)) and 200 <= page.fetch.status < 300:
                    (features,) = self._read([page])
                else:
                    log.warning("The example %s is not in the crawl, so it is left out.", example)
                    continue
                classifier.teach(features, category.path)

    def everything(self, progress: Progress) -> Iterator[tuple[StoredPage, Sorting]]:
        """Every page, those that a running crawl adds meanwhile too."""
        if self._vectors:
            self._vectors.catch_up(progress)
        known = self._learn(sample_of(self._folder, _LEARNED_FROM), progress)
        pages, done = with_content(self._folder), 0
        total = Position.of(self._folder).fetches
        while batch := list(islice(pages, _BATCH)):
            progress("Sorting", min(done, total), total)
            yield from self._sort(batch, known)
            done = batch[-1].fetch.seq or 0
            if done >= total + _LEARNED_FROM:  # The crawl is faster than we are.
                break
        progress("Sorting", total, total)

    def some(self, pages: list[StoredPage], limit: int) -> Iterator[tuple[StoredPage, Sorting]]:
        """These pages, or else `limit` from all over the crawl."""
        sample = sample_of(self._folder, max(min(limit, _LEARNED_FROM), _TRIED_ON))
        count = min(limit, len(sample))
        pages = pages or [sample[number * len(sample) // count] for number in range(count)]
        return self._sort(pages, self._learn(sample, no_progress))

    def _learn(self, sample: list[StoredPage], progress: Progress) -> dict[int | None, Features]:
        known: dict[int | None, Features] = {}
        for batch in batches(sample, _BATCH):
            progress("Reading", len(known), len(sample))
            known.update(zip((page.fetch.seq for page in batch), self._read(batch), strict=True))
        progress("Reading", len(known), len(sample))
        self._classifier.learn([page for page in known.values() if len(page.buckets)])
        return known

    def _sort(
        self, pages: list[StoredPage], known: dict[int | None, Features]
    ) -> Iterator[tuple[StoredPage, Sorting]]:
        new = iter(self._read([page for page in pages if page.fetch.seq not in known]))
        features = [known.get(page.fetch.seq) or next(new) for page in pages]
        return zip(pages, self._classifier.sort(features), strict=True)

    def _read(self, pages: Sequence[StoredPage]) -> list[Features]:
        vectors = self._vectors.of_pages(pages) if self._vectors else {}
        return [
            self._classifier.read(
                page.url,
                model_of(self._folder, page, only_model=True),
                vectors.get(page.fetch.url_id),
            )
            for page in pages
        ]
