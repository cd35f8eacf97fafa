"""`refresh`, `watch`, `changes` and `prune`, and what `status` says of freshness."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import lagotto
from lagotto.cli.diffs import abridged
from lagotto.cli.options import GroupedCommand, given, settings_options
from lagotto.cli.output import folder_argument, inert, json_option, quoted, say, say_json, warn
from lagotto.cli.progress import lines_of
from lagotto.core.dates import local_minute
from lagotto.core.errors import UsageError
from lagotto.core.settings import LOGIN, MANNERS, OPTIONS, READING, WHERE
from lagotto.core.units import count_of, format_duration, format_size
from lagotto.refresh.policies.policy import POLICIES

_SETTINGS = [name for name, o in OPTIONS.items() if o.group in (WHERE, MANNERS, READING, LOGIN)]
_SETTINGS += ["timeout", "retries", "max_page_size"]
_SHOWN_LINES = 40
_COLOURS = {"+": "green", "-": "red"}
_DAY = 86400


def interval_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, extreme in (("--max-interval", "longest"), ("--min-interval", "shortest")):
        help = f"The {extreme} time between visits to a page, such as 7d. Repeatable."
        command = click.option(flag, metavar="[PATTERN=]TIME", multiple=True, help=help)(command)
    return command


def _round_options(command: Callable[..., None]) -> Callable[..., None]:
    for add in (
        click.option("--quiet", is_flag=True, help="Print nothing but warnings and errors."),
        json_option,
        click.option("--config", metavar="FILE.toml", help="Read the crawl's options from a file."),
        interval_options,
        click.option("--new-share", metavar="0..1", help="The budget for new links. Default: 0.2."),
        click.option(
            "--importance",
            metavar="equal|pagerank|relevance",
            help="Which pages matter more. Default: equal.",
        ),
        click.option("--policy", metavar="NAME", help=f"{', '.join(POLICIES)} (the default)."),
        folder_argument,
    ):
        command = add(command)
    return command


def _sentence(done: lagotto.Refreshed) -> str:
    parts = [f"{done.changed:,} changed", f"{done.new:,} new", f"{done.gone:,} gone"]
    parts += [f"{done.unchanged:,} unchanged"]
    if done.failed:
        parts.append(f"{done.failed:,} failed")
    return f"{count_of(done.fetched, 'page')} ({format_size(done.bytes)}): {', '.join(parts)}"


def _report(done: lagotto.Refreshed, as_json: bool, quiet: bool) -> None:
    if as_json:
        say_json(done)
    elif not quiet:
        say(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  Round {done.round} fetched {_sentence(done)}.")
    sys.stdout.flush()
    for cause, pages in done.faults.items():
        warn(f"Warning: {count_of(pages, 'page')} not refreshed: {cause}")


@settings_options(_SETTINGS)
@click.command(cls=GroupedCommand)
@click.option(
    "--budget", metavar="N", help="Pages (2000), a share (3%), bytes (50MB) or time (10m)."
)
@_round_options
def refresh(folder: Path, as_json: bool, quiet: bool, **options: Any) -> None:
    """Fetch again the pages most worth it, in one round.

    Options are kept for later rounds. A rate, such as --budget 2000/day, spends what has accrued
    since the last round.
    """
    done = lagotto.open(folder).refresh(
        progress=None if quiet else lines_of(_sentence), **given(options)
    )
    _report(done, as_json, quiet)
    if quiet or as_json:
        return
    if done.changed or done.new or done.gone:
        warn(f"See what changed: lagotto changes {quoted(folder)}")
    elif not (done.fetched or done.failed or done.stopped):
        warn("No page was due under --min-interval, or the budget allows for none yet.")


@settings_options(_SETTINGS)
@click.command(cls=GroupedCommand)
@click.option("--budget", metavar="RATE", help="Such as 2000/day or 1GB/week. Default: 10%/day.")
@click.option("--every", metavar="TIME", help="The time between rounds. Default: by the budget.")
@click.option("--webhook", metavar="URL", help="Post changes here. env:VARIABLE hides the URL.")
@_round_options
def watch(folder: Path, as_json: bool, quiet: bool, **options: Any) -> None:
    """Keep a crawl fresh for good, on a budget. Ctrl-C stops it."""
    crawl = lagotto.open(folder)
    crawl.watch(on_round=lambda done: _report(done, as_json, quiet), **given(options))


def _show(change: lagotto.Change, with_diff: bool) -> None:
    when = local_minute(change.found_at)
    say(f"{when}  {change.kind:7}  {change.url}  {change.note or change.title}".rstrip())
    if not (with_diff and change.diff):
        return
    lines = ["…" if line[0] == "@" else line for line in change.diff.split("\n")[1:]]
    lines = abridged(lines)
    for line in lines[:_SHOWN_LINES]:
        click.secho(inert(f"    {line[0]} {line[1:]}".rstrip()), fg=_COLOURS.get(line[0]))
    if len(lines) > _SHOWN_LINES:
        say(f"    … and {len(lines) - _SHOWN_LINES:,} more lines, which --json gives")
    say()


@click.command()
@folder_argument
@click.option("--since", metavar="WHEN", help="A date, or an age such as 7d.")
@click.option("--limit", metavar="N", help="Only the latest N.")
@click.option("--diff/--no-diff", default=True, help="Show how the text changed.")
@click.option("--atom", is_flag=True, help="Print an Atom feed.")
@json_option
def changes(
    folder: Path, since: str | None, limit: Any, diff: bool, atom: bool, as_json: bool
) -> None:
    """List the new, changed and gone pages that refreshing found, latest first."""
    if atom and as_json:
        raise UsageError("--atom and --json are two formats. Choose one.")
    crawl, shown = lagotto.open(folder), 0
    if atom:
        for line in crawl.feed(since, limit=limit):
            say(line)
        return
    for change in crawl.changes(since, limit=limit):
        shown += 1
        say_json(change.as_dict()) if as_json else _show(change, diff)
    if not (shown or as_json):
        look = f"lagotto refresh {quoted(folder)} --budget 10%"
        warn(f"No changes{' since then' if since else ''}. To look for some: {look}")


@click.command()
@folder_argument
@click.option("--keep", metavar="N", help="Keep the latest N versions of each page.")
@click.option("--older-than", metavar="WHEN", help="Drop versions replaced before then, as in 90d.")
@click.option("--site", metavar="HOST", multiple=True, help="Drop all of a host. Repeatable.")
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@json_option
def prune(folder: Path, as_json: bool, **options: Any) -> None:
    """Drop old versions or a whole site, and free the space."""
    pruned = lagotto.open(folder).prune(**options)
    if as_json:
        say_json(pruned)
        return
    verbs = ("Would drop", "free") if options["dry_run"] else ("Dropped", "freed")
    what = f"{count_of(pruned.versions, 'old version')} and {count_of(pruned.pages, 'page')}"
    say(f"{verbs[0]} {what}, and {verbs[1]} {format_size(pruned.bytes)}.")


def freshness_rows(now: lagotto.Freshness) -> list[tuple[str, str]]:
    spread = [format_duration(now.lifetime_days[name] * _DAY) for name in ("p10", "p50", "p90")]
    last = local_minute(now.last_round)
    return [
        ("Fresh", f"{now.freshness:.1%} of {count_of(now.pages, 'page')}; {now.gone:,} gone"),
        ("Mean age", format_duration(now.age_days * _DAY)),
        ("Current", f"{now.currency:.1%} within {format_duration(now.grace_days * _DAY)}"),
        ("Downloads", f"{now.downloads:,} in {count_of(now.rounds, 'round')}, the last at {last}"),
        ("Updates", f"{now.changes_caught:,} caught, about {now.missed_updates:,} missed"),
        ("Lifetimes", f"median {spread[1]}; four in five from {spread[0]} to {spread[2]}"),
        ("Needed", f"{now.budget_needed:,.1f} pages a day for {now.wanted_freshness:.1%} fresh"),
    ]
