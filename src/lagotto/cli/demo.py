"""`demo`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lagotto.cli.live import showing_progress
from lagotto.cli.output import quoted, say, say_table

if TYPE_CHECKING:
    from lagotto.demo.running import Outcome

_BAR = 25


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The crawl's folder. Default: lagotto-demo, with a number if that is taken.",
)
@click.option("--model", metavar="NAME|FOLDER", help="As for crawl. 'none' downloads nothing.")
def demo(out: Path | None, model: str | None) -> None:
    """Watch a focused crawl of a small built-in site. Needs no internet."""
    from lagotto.demo.running import BUDGET, TOPIC, free_folder, run_demo, serving

    with serving() as url:
        say(f"Serving a village's website at {url}. Its front page never mentions fungi.")
        say(f'Looking for "{TOPIC}" in {BUDGET} fetches.\n')
        with showing_progress(quiet=False) as progress:
            outcome = run_demo(url, out or free_folder(), model, progress)
    _report(outcome, BUDGET)
    folder = quoted(outcome.folder)
    say("\nNext:")
    steps = [
        (f"search {folder} truffles", "search what it fetched"),
        (f"status {folder}", "what it learned"),
        (f"export {folder} --format jsonl --relevant", "the finds, with their text"),
        ('crawl URL --topic "..." --max-pages 300 --out DIR', "your own crawl"),
    ]
    say_table([(f"lagotto {command}", f"# {purpose}") for command, purpose in steps], "  ")


def _report(outcome: Outcome, budget: int) -> None:
    say(
        f"\nOf the site's {outcome.site_pages} pages, {outcome.wanted} are about fungi. "
        f"In {budget} fetches:"
    )
    rows = [
        (name, f"[{'#' * round(_BAR * found / outcome.wanted):{_BAR}}]", found)
        for name, found in (("Lagotto", outcome.found), ("breadth-first", outcome.found_by_bfs))
    ]
    say_table(rows, "  ")
    if outcome.found:
        say(
            f"Lagotto had its {outcome.found} after {outcome.last_find} fetches; "
            f"breadth-first needs {outcome.bfs_needs}."
        )
        say(f"The way in: {' > '.join(outcome.way)}")
