"""The trees that a crawl is sorted by, and the categories that they gave its pages."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from lagotto.core.errors import FolderError
from lagotto.store.folder import Folder
from lagotto.store.meta import TreeSource
from lagotto.store.schema import INDEX
from lagotto.store.writer import Writer
from lagotto.text.taxonomy.tree import Tree, parse_tree, within


@contextmanager
def staged(
    folder: Folder,
    tree: TreeSource,
    pages: Iterable[tuple[int | None, Sequence[tuple[str, float, str]]]],
) -> Iterator[str]:
    """Put each version's (path, score, evidence) in a file, and yield its name for `apply_file`.

    So the slow work needs no lock, and all categories then change in one transaction.
    """
    file = folder.path / INDEX / f"categories-{os.urandom(8).hex()}.jsonl"
    try:
        file.parent.mkdir(exist_ok=True)
        with file.open("w", encoding="utf-8") as stream:
            print(json.dumps(tree), file=stream)
            stream.writelines(json.dumps(page) + "\n" for page in pages)
        yield file.name
    except OSError as error:
        raise FolderError(f"Cannot write to {file.parent}: {error.strerror}.") from error
    finally:
        if os.path.exists(file):
            file.unlink()


def apply_file(writer: Writer, name: str) -> None:
    """Carry out the inbox command `categories`, within the writer's open transaction."""
    try:
        stream = (writer.path / INDEX / Path(name).name).open(encoding="utf-8")
    except FileNotFoundError:  # Whoever sent the command has given up.
        return
    with stream:
        writer.meta.sorted_by = json.loads(stream.readline())
        for seq, assignments in map(json.loads, stream):
            paths = json.dumps([path for path, _, _ in assignments])
            writer.db.execute("UPDATE fetches SET categories = ? WHERE seq = ?", (paths, seq))
            writer.db.execute(
                "REPLACE INTO assignments VALUES (?, ?)", (seq, json.dumps(assignments))
            )


def hand_on_categories(writer: Writer, url_id: int, seq: int | None) -> None:
    """Give a page's new version the categories that `categorize` last gave the page.

    If that was the crawl's own tree, the judge has just sorted the new text into it.
    """
    if not (tree := writer.meta.sorted_by) or tree["text"] == writer.meta.tree:
        return
    query = """SELECT categories, detail FROM fetches JOIN assignments ON fetch = seq
        WHERE url_id = ? ORDER BY seq DESC LIMIT 1"""
    if last := writer.db.execute(query, (url_id,)).fetchone():
        writer.db.execute("UPDATE fetches SET categories = ? WHERE seq = ?", (last[0], seq))
        writer.db.execute("REPLACE INTO assignments VALUES (?, ?)", (seq, last[1]))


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


def category_sets(folder: Folder) -> Iterator[tuple[list[str], int]]:
    """Each combination of categories that pages have, and how many have it."""
    query = "SELECT categories, count(*) FROM pages WHERE categories != '[]' GROUP BY 1"
    return ((json.loads(paths), pages) for paths, pages in folder.db.execute(query))


def members(folder: Folder, path: str) -> list[int]:
    """The ids of the pages in a category or below it."""
    query = "SELECT url_id, categories FROM pages WHERE categories != '[]' AND status < 300"
    rows = folder.db.execute(query)
    return [id for id, paths in rows if any(within(own, path) for own in json.loads(paths))]


def assignments_of(folder: Folder, seq: int | None) -> list[tuple[str, float, str]]:
    """Each (path, score, evidence) that `categorize` gave a version."""
    detail = folder.value("SELECT detail FROM assignments WHERE fetch = ?", seq)
    return list(json.loads(detail or "[]"))
