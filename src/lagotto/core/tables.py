"""Tables as spreadsheets and people save them: seed lists, label files and traces."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from lagotto.core.errors import UsageError

DELIMITERS = "\t;,|"
"""In the order in which they are tried."""


def delimiter_of(lines: Sequence[str]) -> str:
    """The delimiter that most of these lines have outside quotes, or an empty string.

    Two libraries were tried for this. csv.Sniffer finds no delimiter where rows differ in length,
    so a URL and its label pass for one URL. CleverCSV cuts a plain list at a comma in one URL.
    """
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    for delimiter in DELIMITERS:
        if sum(delimiter in line for line in unquoted) > len(lines) / 2:
            return delimiter
    return ""


def read_rows(
    lines: Iterable[str], delimiter: str, name: str, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the number of its line. `name` is for errors."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    skipped = first_line - 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"{name}, line {skipped + reader.line_num}: {error}.") from error
