"""`compare`."""

from typing import Any

import click

import lagotto
from lagotto.cli.options import GroupedCommand, expanded, given, settings_options
from lagotto.cli.output import json_option, say_json, say_table, warn

_SETTINGS = (
    *("topic", "like", "unlike", "target_type", "target_url", "target_text", "categories"),
    *("min_relevance", "model", "judge", "random_seed", "scope", "allow", "deny", "max_depth"),
    *("max_pages", "concurrency"),
)


@settings_options(_SETTINGS)
@click.command(cls=GroupedCommand)
@click.argument("recording", nargs=-1, required=True, metavar="DIR|WARC...")
@click.option(
    "--strategy",
    "strategies",
    metavar="NAMES",
    multiple=True,
    help="The strategies to try, such as learn,shark,bfs. Default: all that are built in.",
)
@click.option("--seed", "seeds", metavar="URL", multiple=True, help="Where to start. Repeatable.")
@click.option("--labels", metavar="FILE", help="The wanted URLs, or a table of URLs and labels.")
@click.option("--label", metavar="NAME", help="The wanted label in that table.")
@click.option("--plot", metavar="FILE.png", help="Draw the harvest curves (png, svg or pdf).")
@json_option
def compare(
    recording: tuple[str, ...], strategies: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Try strategies on a recorded web, with no network.

    A crawl folder gives its seeds, its scope and what it looked for, unless told otherwise. Each
    strategy may fetch a third of the recording, up to 2,000 pages, or else --max-pages.
    """
    trials = lagotto.compare(
        expanded(recording),
        strategies,
        progress=lambda name: warn(f"Replaying {name}"),
        **given(options),
    )
    if as_json:
        say_json(*trials)
        return
    rows = [
        (t.strategy, t.pages, t.finds, f"{t.harvest_rate:12.0%}", f"{t.recall:6.0%}")
        for t in trials
    ]
    say_table([("strategy", "pages", "finds", "harvest rate", "recall"), *rows])
    if not trials[0].finds:
        warn("No strategy found anything. Try a higher --max-pages, or another --topic.")
    elif not options["labels"]:
        warn("Finds are by the page judge's verdicts. --labels FILE scores by yours.")
    if options["plot"]:
        warn(f"The harvest curves are in {options['plot']}.")
