"""What is kept of a queued link, in 67 bytes: its groups, its words and a few numbers."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from lagotto.core.records import Candidate, Link
from lagotto.focus.judges.terms import term_list
from lagotto.focus.learn.address import Address, form_of

# The groups that a link is in: first those of its own site, then those that all sites share.
HOST, SECTION, FOLDER, SIBLINGS, RUN, SOURCE = range(6)
FOLDER_NAME, SHAPE, PLACE, ROUTE, FORM, ENDING = range(6, 12)
GROUPS, WORDS = 12, 6
_KINDS = GROUPS - FOLDER_NAME

# The facts of a link, each from about -1 to 1.
NEIGHBOURS = 0  # The reward of the fetched links that stand near it.
SCENT = 1  # The reward of the last find on the way to it, less with each step.
REFERRAL = 2  # The yield of the folder, on another site, that led to its site.
CONTEXT = 3  # How much the words around it are like those of wanted pages,
PAGE = 4  # and the words of the pages that hold it.
WARMTH = 5  # Those pages' rewards, on a scale that tells low ones apart.
LIKENESS = 6  # The nearness of its name to what was asked for,
GUESS = 7  # and to what has paid.
ASIDE = 8  # Whether it leaves its page's folder.
DEPTH = 9  # The links from a seed to it.
CROWD = 10  # The links on the shortest page that holds it.
TERSE = 11  # Whether its URL's title is one word,
LENGTH = 12  # and the length of that title.
FACTS = 13
HUNDREDTHS = 100

NOTE = np.dtype(
    [
        ("groups", "<u4", GROUPS - _KINDS),
        ("kinds", "<u2", _KINDS),  # The groups that all sites share.
        ("words", "<u2", WORDS),
        ("parents", "u1"),  # The pages known to link to it,
        ("votes", "<f2"),  # and the sum of their rewards.
        ("branch", "<u2"),  # Of the category tree, counting from 1.
        ("facts", "i1", FACTS),  # In hundredths.
        ("format", "u1"),
    ]
)
Notes = NDArray[Any]
Keys = NDArray[np.uint32]

_FORMAT = b"L"
_FORMAT_AT = NOTE.itemsize - len(_FORMAT)
_NAME_WORDS = 3
_RUN_LENGTH = 6
_USUAL_LENGTH = 11
_KIND_RANGES = np.arange(1, _KINDS + 1, dtype=np.uint32) << 16
_SCATTER = np.uint32(0x9E3779B2)


class Origin(NamedTuple):
    """The page that holds a link."""

    address: Address
    id: int = 0
    rich: bool = False

    def run(self, position: int) -> int:
        """The group of the few links that stand together at this position."""
        return key(f"run {self.id} {position // _RUN_LENGTH}")


def key(text: str) -> int:
    """The key of a site's own group, which is even. Those that all sites share are odd."""
    return crc32(text.encode(errors="replace")) & ~1 or 2


def folder_name_keys(names: Sequence[str]) -> Keys:
    return _kind_keys(np.array([*map(_kind, names)], np.uint16)[:, None])[:, 0]


def _kind(text: str) -> int:
    return 1 + crc32(text.encode(errors="replace")) % 0xFFFF if text else 0


def _kind_keys(kinds: NDArray[np.uint16]) -> Keys:
    return ((kinds + _KIND_RANGES) * _SCATTER + 1) * (kinds > 0)


def word_keys(words: NDArray[np.uint16]) -> Keys:
    return words * _SCATTER + (words > 0)


def keys_of(notes: Notes) -> Keys:
    """Each link's groups and then its words, as keys. Where it has no word, the key is 0."""
    parts = [notes["groups"], _kind_keys(notes["kinds"]), word_keys(notes["words"])]
    return np.concatenate(parts, axis=-1)


def _groups(
    link: Link, address: Address, title: str, way: str, origin: Origin, position: int
) -> list[int]:
    depth = len(address.folders)
    return [
        key(address.host),
        key(address.folder(min(depth, max(1, min(2, depth - 2))))),
        key(address.folder()),
        key(f"siblings {origin.id} {link.tag_path} {way}"),
        origin.run(position),
        key(f"from {origin.address.folder()} {way == 'out'}"),
        _kind(address.folders[-1].lower() if address.folders else ""),
        _kind(address.shape()),
        _kind(link.tag_path or "body"),
        _kind(f"{way} {origin.rich}"),
        _kind(form_of(title)),
        _kind(title[-3:].lower()),
    ]


def describe(links: Sequence[tuple[Link, int]], origin: Origin) -> Notes:
    """New notes for links, each given with its position on the page."""
    groups, words, facts = [], [], []
    for link, position in links:
        address = Address(link.url)
        title, way = address.title(), address.seen_from(origin.address)
        groups.append(_groups(link, address, title, way, origin, position))
        terms = term_list(title)[:_NAME_WORDS] + term_list(link.anchor[:150])
        words.append([*dict.fromkeys(terms), *[0] * WORDS][:WORDS])
        length = math.log(len(title) / _USUAL_LENGTH) / 2 if title else 0.0
        facts.append((way not in ("beside", "down"), " " not in title, length))
    notes = np.zeros(len(links), NOTE)
    if links:
        notes["groups"], notes["kinds"] = np.split(np.array(groups), [FOLDER_NAME], axis=1)
        notes["words"] = words
        notes["facts"][:, [ASIDE, TERSE, LENGTH]] = hundredths(np.array(facts))
        notes["format"] = ord(_FORMAT)
    return notes


def has_note(candidate: Candidate) -> bool:
    return candidate.features[_FORMAT_AT:] == _FORMAT


def read_notes(candidates: Sequence[Candidate]) -> Notes:
    """The candidates' notes. A URL that has none, such as a seed, gets one from its address."""
    notes = [
        c.features if c.features[_FORMAT_AT:] == _FORMAT else _bare_note(c) for c in candidates
    ]
    return np.frombuffer(bytearray().join(notes), NOTE)


def write_notes(candidates: Sequence[Candidate], notes: Notes) -> None:
    data, size = notes.tobytes(), NOTE.itemsize
    for row, candidate in enumerate(candidates):
        candidate.features = data[row * size : (row + 1) * size]


def hundredths(values: NDArray[Any]) -> NDArray[np.int8]:
    held: NDArray[Any] = np.rint(np.minimum(np.maximum(values * HUNDREDTHS, -127), 127))
    return held.astype(np.int8)


def _bare_note(candidate: Candidate) -> bytes:
    origin = Origin(Address(candidate.url), candidate.parent or 0)
    return describe([(Link(candidate.url), 0)], origin).tobytes()
