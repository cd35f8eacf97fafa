"""`rank`."""

from pathlib import Path
from typing import Any

import click

import lagotto
from lagotto.cli.output import folder_argument, json_option, say_json, say_table, warn
from lagotto.core.seeds import parse_seed_list
from lagotto.core.textfiles import read_text
from lagotto.core.units import count_of

_SHOWN = 20


@click.command()
@folder_argument
@click.option("--hosts", is_flag=True, help="Rank hosts, by the sum over their pages.")
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help=f"Default: {_SHOWN}, or all with --json."
)
@click.option("--damping", type=float, default=0.85, metavar="0..1", help="Default: 0.85.")
@click.option(
    "--tolerance", type=float, default=1e-9, metavar="X", help="The most L1 error. Default: 1e-9."
)
@click.option("--url", "urls", multiple=True, metavar="URL", help="Jump only to these pages.")
@click.option("--urls", "url_list", metavar="FILE", help="The same, from a list like --seeds.")
@click.option("--category", metavar="PATH", help="Jump only to the pages in this category.")
@click.option("--relevance", is_flag=True, help="Jump to pages in proportion to their relevance.")
@json_option
def rank(
    folder: Path,
    hosts: bool,
    limit: int | None,
    url_list: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """List pages or hosts by PageRank."""
    crawl = lagotto.open(folder)
    if url_list:
        options["urls"] += tuple(parse_seed_list(read_text(url_list, "URL list"), url_list))
    options["limit"] = _SHOWN if limit is None and not as_json else limit
    if as_json:
        say_json(*(crawl.rank_hosts(**options) if hosts else crawl.rank(**options)))
        return
    if hosts:
        table = [
            (f"{row.pagerank:.6f}", row.host, count_of(row.pages, "page"))
            for row in crawl.rank_hosts(**options)
        ]
    else:
        table = [(f"{row.pagerank:.6f}", row.url, row.title[:60]) for row in crawl.rank(**options)]
    say_table(table)
    if not table and limit != 0:
        warn("The crawl has no pages yet.")
