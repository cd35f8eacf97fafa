"""The evidence for a link, as numbers that the ranker can weigh."""

from typing import NamedTuple

import numpy as np

from lagotto.focus.learn import notes as n
from lagotto.focus.learn.ranker import Floats
from lagotto.focus.learn.yields import Yields


class Signal(NamedTuple):
    prior: float
    """Its weight before the crawl has shown better."""
    stiffness: float
    """The precision of that prior."""
    high: str
    low: str = ""
    """What it means when the signal is above zero, and below."""


def _yield(prior: float, group: str) -> Signal:
    return Signal(prior, 4, f"{group} have paid", f"{group} have paid little")


# In the order of the columns of `measure`. The first eleven follow the groups of a note.
SIGNALS = {
    "host": _yield(0.1, "pages of its site"),
    "section": _yield(0.0, "pages in its part of the site"),
    "upper": _yield(0.1, "pages one folder up"),
    "folder": _yield(0.4, "pages in its folder"),
    "siblings": _yield(0.4, "the links in the same list"),
    "run": _yield(0.3, "the links next to it"),
    "source": _yield(0.15, "links from the same folder"),
    "folder name": _yield(0.3, "folders of that name"),
    "shape": _yield(0.2, "URLs of that shape"),
    "place": _yield(0.1, "links at that place in a page"),
    "route": _yield(0.3, "links that lead that way"),
    "form": _yield(0.4, "names written like that"),
    "ending": _yield(0.2, "names that end like that"),
    "words": _yield(0.5, "links with its words"),
    "tried host": Signal(-0.0, 8, "its site has been tried"),
    "tried folder": Signal(-0.1, 8, "its folder has been tried"),
    "tried name": Signal(-0.1, 8, "folders of that name have been tried"),
    "tried shape": Signal(-0.0, 8, "URLs of that shape have been tried"),
    "tried siblings": Signal(0.0, 8, "the links in the same list have been tried"),
    "tried words": Signal(0.2, 8, "its words have been tried"),
    "parents": Signal(0.0, 4, "pages link to it"),
    "votes": Signal(0.5, 4, "wanted pages link to it"),
    "share": Signal(1.8, 1, "the pages that link to it are mostly wanted"),
    "neighbours": Signal(1.0, 2, "it stands among links to wanted pages"),
    "scent": Signal(0.0, 2, "it is few links from a find"),
    "source yield": Signal(0.5, 2, "a rich folder of another site links to it"),
    "context": Signal(1.5, 1, "the text around it is like that of wanted pages", "the text around it is like that of other pages"),
    "page": Signal(0.0, 1, "it is on a page that reads like the wanted ones", "it is on a page that reads unlike the wanted ones"),
    "likeness": Signal(5.0, 0.5, "its name is near in meaning to what you want", "its name is far from what you want"),
    "guess": Signal(5.0, 0.5, "its name is like those of wanted pages", "its name is like those of other pages"),
    "aside": Signal(0.3, 4, "it leaves its page's folder"),
    "depth": Signal(0.0, 8, "it is many links from a seed"),
    "inside": Signal(0.0, 8, "it is many links into its site"),
    "folders": Signal(0.0, 8, "it is many folders down"),
    "crowd": Signal(0.0, 8, "it is one of many links on its page"),
    "mention": Signal(0.7, 1, "it has words that you asked for"),
    "vocabulary": Signal(0.4, 1, "its words are common on wanted pages", "its words are common on other pages"),
    "bias": Signal(-3.0, 0.05, ""),
}  # fmt: skip
PRIOR = {k.replace(" ", "_"): s.prior for k, s in SIGNALS.items()}
HUNT = PRIOR | dict(form=0.0, ending=0.0, words=0.8, vocabulary=0.9, share=0.8, votes=0.1, tried_folder=-0.2, source_yield=3.0, inside=0.0, depth=-4.0, bias=-0.5, tried_siblings=-0.1)
GUESS = list(SIGNALS).index("guess")

SHRINK = 1.5
_TRIED = [n.HOST, n.FOLDER, n.FOLDER_NAME, n.SHAPE, n.SIBLINGS]


def lift(fetches: Floats, worth: Floats, usual: float) -> Floats:
    """The logarithm of a group's yield over the usual one, shrunk toward 0 while it is new."""
    lifts: Floats = np.log((worth / usual + SHRINK) / (fetches + SHRINK))
    return lifts


def measure(
    notes: n.Notes, yields: Yields, usual: float, asked: Floats, vocabulary: Floats
) -> Floats:
    """A row of signals for each link. `asked` and `vocabulary` weigh each of its words."""
    fetches, worth = yields.read(n.keys_of(notes))
    lifts, tried = lift(fetches, worth, usual), np.log1p(fetches)
    words = np.maximum((notes["words"] > 0).sum(1, dtype=np.float32), 1)
    root = np.sqrt(words)
    parents, votes = notes["parents"].astype(np.float32), notes["votes"].astype(np.float32)
    columns = [
        lifts[:, : n.GROUPS],
        lifts[:, n.GROUPS :].sum(1) / root,
        tried[:, _TRIED],
        tried[:, n.GROUPS :].sum(1) / words,
        np.log1p(parents),
        np.log1p(votes),
        votes / (parents + 0.5),
        notes["facts"] / np.float32(n.HUNDREDTHS),
        np.minimum(asked.sum(1), 1),
        vocabulary.sum(1) / root,
        np.ones_like(root),
    ]
    return np.column_stack(columns)
