"""Reads a search query. Any text is a query: what is not syntax counts as words."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from lagotto.core.errors import UsageError
from lagotto.text.terms import Phrase, fold, is_stop_word, is_unspaced, terms

MAX_QUERY_LENGTH = 2000
FILTERS = ("site", "category", "type", "since", "until")

_MOST_NEIGHBOURS = 32
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」", '"'))
_PART = re.compile(
    rf"""(?P<sign>[-+]?)(?:(?P<filter>{"|".join(FILTERS)}):(?=\S))?
        (?:"(?P<quoted>[^"]*)"?|(?P<word>[^\s"]+))""",
    re.VERBOSE,
)


@dataclass
class ParsedQuery:
    optional: list[Phrase] = field(default_factory=list)
    """A page needs one of these, unless something is required."""
    required: list[Phrase] = field(default_factory=list)
    excluded: list[Phrase] = field(default_factory=list)
    filters: list[tuple[str, str, bool]] = field(default_factory=list)
    """Such as ("site", "example.org", True). False leaves the matching pages out."""
    text: str = ""
    """What is looked for, without the syntax."""
    alternatives: bool = False
    """Whether the query says OR."""

    @property
    def wanted(self) -> list[Phrase]:
        return list(dict.fromkeys(self.required + self.optional))

    @property
    def neighbours(self) -> list[Phrase]:
        """Runs of terms as they were typed: each pair, and a name such as `max_wal_size` whole."""
        names = [tuple(terms(word)) for word in self.text.split()]
        runs = [*pairwise(term for name in names for term in name), *names]
        return [run for run in dict.fromkeys(runs) if len(run) > 1][:_MOST_NEIGHBOURS]


def parse_query(query: str) -> ParsedQuery:
    """Words, "phrases", +required, -excluded, AND, OR, NOT and filters such as site:."""
    if len(query) > MAX_QUERY_LENGTH:
        raise UsageError(f"A query may have {MAX_QUERY_LENGTH:,} characters at most.", "query")
    parts = list(_PART.finditer(fold(query).translate(_QUOTES)))
    written = ["", *(part[0] for part in parts), ""]
    parsed, common, wanted = ParsedQuery(alternatives="OR" in written), [], []
    for before, part, after in zip(written, parts, written[2:], strict=False):
        if part[0] in ("AND", "OR", "NOT") and after:
            continue
        text = part["word"] or part["quoted"]
        negated = part["sign"] == "-" or before == "NOT"
        if part["filter"]:
            parsed.filters.append((part["filter"], text, not negated))
        elif not (phrase := tuple(terms(text))):
            continue
        elif negated:
            parsed.excluded.append(phrase)
        else:
            wanted.append(text)
            strict = part["sign"] or part["quoted"] or "AND" in (before, after)
            if strict and "OR" not in (before, after):
                parsed.required.append(phrase)
            elif strict:
                parsed.optional.append(phrase)
            elif is_stop_word(text.strip(",.;:!?")):
                common.append(phrase)
            else:
                parsed.optional += _loosely(phrase)
    if not parsed.wanted:
        parsed.optional = common
    parsed.text = " ".join(wanted)
    return parsed


def _loosely(phrase: Phrase) -> list[Phrase]:
    """The pieces of what was typed without spaces: its words, or else its pairs of characters."""
    pieces: list[Phrase] = []
    for unspaced, group in groupby(phrase, lambda term: bool(is_unspaced(term))):
        run = tuple(group)
        if unspaced:
            pieces += list(pairwise(run)) or [run]
        else:
            # In `o'clock` or `3.11` a piece means nothing alone, as it does in `bird-watching`.
            pieces += [(term,) for term in run] if min(map(len, run)) > 2 else [run]
    return pieces
