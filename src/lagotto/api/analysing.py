"""What search, ranking and categories have in common."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from lagotto.core.errors import UsageError
from lagotto.store.folder import Folder
from lagotto.store.meta import TreeSource
from lagotto.text.taxonomy.tree import Tree, parse_tree

if TYPE_CHECKING:
    from lagotto.core.protocols import Embedder

log = logging.getLogger("lagotto")

OneOrMore: TypeAlias = str | Iterable[str] | None


def listed(values: OneOrMore) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def window(limit: int | None, offset: int) -> slice:
    """The part of a list that was asked for. No limit means all of it."""
    for name, value in (("limit", limit), ("offset", offset)):
        if value is not None and not (isinstance(value, int) and 0 <= value < 2**62):
            raise UsageError(f"The {name} must be a whole number from 0 up, not {value!r}.", name)
    return slice(offset, None if limit is None else offset + limit)


def embedder_for(folder: Folder, model: str | None) -> Embedder | None:
    """The model that was named, or else the crawl's own."""
    return _load(model or folder.settings().model)


@lru_cache(maxsize=2)
def _load(model: str | None) -> Embedder | None:
    from lagotto.text.embedder import load_embedder

    return load_embedder(model, log.warning, bool(sys.stderr and sys.stderr.isatty()))


def trees_of(folder: Folder) -> list[TreeSource]:
    """The `text` and `file` of the trees behind a crawl's categories, the latest first."""
    own = TreeSource(text=folder.meta.tree, file=folder.settings().categories or "")
    return [tree for tree in (folder.meta.sorted_by, own) if tree and tree["text"]]


def category_paths(folder: Folder) -> list[str]:
    """Every category that a page of this crawl can be in."""
    trees = (stored_tree(tree["text"]) for tree in trees_of(folder))
    return list(dict.fromkeys(path for tree in trees for path in tree.paths))


@lru_cache(maxsize=8)
def stored_tree(text: str) -> Tree:
    return parse_tree(text, "The stored category file")
