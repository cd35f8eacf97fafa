"""`categorize` and `categories`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import click

import lagotto
from lagotto.cli.output import folder_argument, json_option, quoted, say, say_json, say_table, warn
from lagotto.cli.progress import ProgressLine


def _show_counts(counts: list[lagotto.CategoryCount], as_json: bool) -> None:
    if as_json:
        say_json(*counts)
    else:
        indented = ("  " * c.path.count("/") + c.path.rpartition("/")[2] for c in counts)
        say_table(zip((count.pages for count in counts), indented, strict=True))


def _show_pages(pages: Iterable[lagotto.CategorizedPage], as_json: bool) -> None:
    for page in pages:
        if as_json:
            say_json(page)
            continue
        say(f"{page.url}  {page.title}".rstrip())
        places = [(f"{place.score:.2f}", place.path, place.evidence) for place in page.categories]
        say_table(places or [("fits no category",)], "    ")


@click.command()
@folder_argument
@click.option("--categories", "file", metavar="FILE", help="The tree. Default: the last one.")
@click.option(
    "--try",
    "sample",
    type=click.IntRange(1),
    metavar="N",
    help="Show what N sample pages would get, and change nothing.",
)
@click.option("--model", metavar="NAME|FOLDER", help="The embedding model, or 'none' for words.")
@json_option
def categorize(
    folder: Path, file: str | None, sample: int | None, model: str | None, as_json: bool
) -> None:
    """Sort the stored pages into a category tree, with no fetching."""
    crawl = lagotto.open(folder)
    if sample:
        _show_pages(crawl.try_categories(file, limit=sample, model=model), as_json)
        return
    with ProgressLine() as progress:
        counts = crawl.categorize(file, model=model, progress=progress)
    _show_counts(counts, as_json)
    if not as_json:
        warn(
            f"For the pages, with scores and evidence: lagotto categories {quoted(folder)} --pages"
        )


@click.command()
@folder_argument
@click.argument("category", required=False)
@click.option("--pages", is_flag=True, help="List the pages of all categories.")
@click.option("--url", metavar="URL", help="Show one page's categories.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="The most pages to list.")
@json_option
def categories(
    folder: Path,
    category: str | None,
    pages: bool,
    url: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """Count the pages in each category, or list one's pages with the evidence."""
    crawl = lagotto.open(folder)
    if category or pages or url:
        _show_pages(crawl.categorized(category, url=url, limit=limit), as_json)
    elif counts := crawl.categories():
        _show_counts(counts, as_json)
    else:
        warn(f"No categories yet. Run: lagotto categorize {quoted(folder)} --categories FILE")
