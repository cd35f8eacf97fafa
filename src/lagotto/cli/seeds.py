"""`seeds`."""

from pathlib import Path

import click

import lagotto
from lagotto.cli.output import folder_argument, json_option, say, say_json, warn

_HEADINGS = {"hub": "The best hubs", "site": "Promising sites outside the scope"}


@click.command()
@folder_argument
@click.option("--limit", default=10, metavar="N", help="The most of each kind. Default: 10.")
@json_option
def seeds(folder: Path, limit: int, as_json: bool) -> None:
    """List good seeds for the next crawl.

    These are the best hubs, and the most promising sites outside the scope. The output can be
    given to `lagotto crawl --seeds`.
    """
    with lagotto.open(folder) as crawl:
        found = crawl.next_seeds(limit)
    if not found:
        warn("There are no seeds to suggest: no page links to a find, or out of the scope.")
    if as_json:
        say_json(*found)
        return
    width = min(max((len(seed.url) for seed in found), default=0), 60)
    for kind, heading in _HEADINGS.items():
        if lines := [f"{s.url:{width}}  # {s.reason}" for s in found if s.kind == kind]:
            say("\n".join([f"# {heading}", *lines]))
