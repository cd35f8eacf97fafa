"""`search`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import click

import lagotto
from lagotto.cli.output import folder_argument, inert, json_option, say, say_json, warn
from lagotto.cli.progress import ProgressLine

_OPTION = re.compile("--[a-z]")


def _highlighted(result: lagotto.SearchResult) -> str:
    snippet, pieces, done = inert(result.snippet), [], 0
    for start, end in result.highlights:
        pieces += [snippet[done:start], click.style(snippet[start:end], bold=True, fg="yellow")]
        done = end
    return "".join([*pieces, snippet[done:]])


def _show(number: int, result: lagotto.SearchResult) -> None:
    mark = "" if result.fetched else "  (not fetched: found by the links to it)"
    say(f"{number:2}. {result.title or result.url}{mark}")
    if result.section and result.section not in result.title:
        say(f"    § {result.section}")
    say(f"    {result.section_url}")
    if result.snippet:
        click.echo(f"    {_highlighted(result)}")
    say()


# Unknown options are let through, since a word to exclude looks like one.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@folder_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(0), default=10, metavar="N", help="Default: 10.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Results to skip.")
@click.option(
    "--mode",
    type=click.Choice(["words", "meaning", "both"]),
    default="words",
    help="Match the words (the default), the meaning, or both.",
)
@click.option(
    "--sort",
    type=click.Choice(["relevance", "rank"]),
    default="relevance",
    help="rank orders by PageRank alone.",
)
@click.option("--site", multiple=True, metavar="SITE", help="Only this domain, host or folder.")
@click.option("--category", multiple=True, metavar="PATH", help="Only this category.")
@click.option("--type", multiple=True, metavar="TYPES", help="Only these types: html,pdf,audio/*.")
@click.option("--since", metavar="DATE", help="Published since then: 2024-03-31, 2024 or 7d.")
@click.option("--until", metavar="DATE", help="Published by then.")
@click.option(
    "--fetched/--unfetched", default=None, help="Only pages, or only URLs known from links."
)
@click.option("--model", metavar="NAME|FOLDER", help="The embedding model. Default: the crawl's.")
@json_option
def search(folder: Path, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Search a crawl by words or by meaning.

    QUERY holds words, "phrases", +required and -excluded words, and filters such as
    site:example.org, category:Birds, type:pdf, since:2024 and until:2024-06.
    """
    if len(words) > 1 and (misspelt := next(filter(_OPTION.match, words), None)):
        raise click.NoSuchOption(misspelt)
    with ProgressLine() as progress:
        results = lagotto.open(folder).search(" ".join(words), progress=progress, **options)
    for number, result in enumerate(results, options["offset"] + 1):
        if as_json:
            say_json(result)
        else:
            _show(number, result)
    if not results.total:
        warn("Nothing matches.")
    elif not as_json:
        warn(f"{len(results):,} of {results.total:,} shown.")
