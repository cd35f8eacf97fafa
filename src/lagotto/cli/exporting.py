"""`export` and `import`."""

import sys
from pathlib import Path
from typing import Any

import click

import lagotto
from lagotto.cli.options import expanded
from lagotto.cli.output import folder_argument, quoted, warn
from lagotto.core.errors import UsageError
from lagotto.core.settings import Settings
from lagotto.core.units import count_of

_FORMATS = ("jsonl", "csv", "parquet", "markdown", "chunks", "files", "wacz", "graphml")


def _default_output(folder: Path, format: str | None) -> Path | None:
    """A name in the current folder, for what cannot go to standard output."""
    name = folder.resolve().name
    if format == "files":
        return Path(f"{name}-files")
    binary = format in ("parquet", "wacz")
    return Path(f"{name}.{format}") if binary and sys.stdout.isatty() else None


@click.command()
@folder_argument
@click.option("--format", type=click.Choice(_FORMATS), help="Default: by --output, or jsonl.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Default: standard output.")
@click.option("--columns", metavar="NAMES", help="Only these columns, such as url,title,markdown.")
@click.option("--chunk-size", type=int, metavar="TOKENS", help="The largest chunk. Default: 512.")
@click.option("--relevant", is_flag=True, default=None, help="Only relevant pages.")
@click.option("--min-relevance", type=float, metavar="0..1", help="Only pages this relevant.")
@click.option("--category", metavar="PATH", help="Only pages in a category, or below it.")
@click.option("--site", metavar="HOST", help="Only pages of this host.")
@click.option("--type", metavar="TYPES", multiple=True, help="Only these types, such as html,pdf.")
@click.option("--kind", metavar="KINDS", multiple=True, help="Only these kinds, such as article.")
@click.option("--allow", metavar="PATTERN", multiple=True, help="Only URLs that match.")
@click.option("--deny", metavar="PATTERN", multiple=True, help="No URLs that match.")
@click.option("--status", metavar="CODES", help="Only these statuses, such as 200 or 4xx,5xx.")
@click.option("--language", metavar="CODES", help="Only these languages, such as en,de.")
@click.option("--since", metavar="DATE", help="Only pages from this date on, or 7d for a week.")
@click.option("--until", metavar="DATE", help="Only pages up to this date.")
@click.option("--duplicates/--no-duplicates", default=True, help="Whether to keep duplicates.")
@click.option("--field", metavar="NAME=SELECTOR", multiple=True, help="A field by CSS selector.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format jsonl.")
def export(
    folder: Path,
    format: Any,
    output: Path | None,
    field: tuple[str, ...],
    as_json: bool,
    **filters: Any,
) -> None:
    """Write the pages as a table, Markdown, chunks, files, a web archive or a graph."""
    if as_json and format not in (None, "jsonl"):
        raise UsageError(f"--json and --format {format} are two formats. Choose one.")
    crawl, format = lagotto.open(folder), "jsonl" if as_json else format
    output = None if output == Path("-") else output or _default_output(folder, format)
    fields = dict(pair.split("=", 1) for pair in Settings().updated({"field": field}).field)
    filters["relevant"] = filters["relevant"] or None
    written = crawl.export(output or sys.stdout.buffer, format, fields=fields, **filters)
    if output:
        warn(f"Wrote {count_of(written, 'page')} to {output}.")
    if written:
        return
    if (filters["relevant"] or filters["min_relevance"]) and not crawl.status().focused:
        warn("No page is relevant, since this crawl was given nothing to find.")
    else:
        warn("No page passes the filters." if crawl.count() else "The crawl has no pages yet.")


@click.command("import")
@click.argument("warcs", nargs=-1, required=True, metavar="WARC...", type=click.Path())
@click.option("--out", required=True, metavar="DIR", help="The new crawl folder.")
@click.option("--topic", metavar="TEXT", help="Judge the pages by this topic.")
def import_(warcs: tuple[str, ...], out: str, topic: str | None) -> None:
    """Make a crawl folder from other tools' WARC or WACZ files."""
    try:
        pages = lagotto.import_warc(expanded(warcs), out, topic=topic).status().pages
    except KeyboardInterrupt:
        warn("The import is partial. Run the same command again to finish it.")
        raise
    warn(f"Imported {count_of(pages, 'page')}. Next: lagotto search {quoted(out)} QUERY")
