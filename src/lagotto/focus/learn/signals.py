"""The evidence for a link, as numbers that the ranker can weigh."""

from typing import NamedTuple

import numpy as np

from lagotto.focus.learn import notes as n
from lagotto.focus.learn.ranker import Floats, Ranker
from lagotto.focus.learn.yields import SITE_FETCHES, Yields


class Theme(NamedTuple):
    """What some related signals say together, when they favour a link and when they do not."""

    good: str
    bad: str


def _paid(group: str) -> Theme:
    return Theme(f"{group} have paid", f"{group} have paid little")


_SITE, _FOLDER = _paid("pages of its site"), _paid("pages in its folder")
_LIST, _SOURCE = _paid("the links around it"), _paid("the places that link there")
_NAME, _WORDS = _paid("folders of that name"), _paid("links with its words")
_LOOKS = Theme("its URL and position look promising", "its URL and position look unpromising")
_PARENTS = Theme("wanted pages link to it", "mostly unwanted pages link to it")
_CONTEXT = Theme("the text around it is on topic", "the text around it is off topic")
_MEANING = Theme("its name is close to what you want", "its name is far from what you want")
_MENTION = Theme("it has words that you asked for", "the words that you asked for have misled")


class Signal(NamedTuple):
    subject: float
    hunt: float
    """Its weight before the crawl has shown better: when after a subject, and in a hunt."""
    stiffness: float
    """The precision of that prior."""
    theme: Theme


# In the order of the columns of `measure`.
SIGNALS = {
    # The yields of the link's groups and of its words.
    "host":           Signal( 0.1,  0.1, 4, _SITE),
    "section":        Signal( 0.1,  0.4, 4, _FOLDER),
    "folder":         Signal( 0.4,  0.4, 4, _FOLDER),
    "siblings":       Signal( 0.4,  0.4, 4, _LIST),
    "run":            Signal( 0.5,  0.3, 4, _LIST),
    "source":         Signal( 0.1,  0.2, 4, _SOURCE),
    "folder name":    Signal( 0.3,  0.3, 4, _NAME),
    "shape":          Signal( 0.2,  0.2, 4, _LOOKS),
    "place":          Signal( 0.1,  0.1, 4, _LOOKS),
    "route":          Signal( 0.3,  0.3, 4, _LOOKS),
    "form":           Signal( 0.5,  0.0, 4, _LOOKS),
    "ending":         Signal( 0.2,  0.1, 4, _WORDS),
    "words":          Signal( 0.5,  0.8, 4, _WORDS),
    # How much some of those have been tried. A weight below zero makes the crawl explore.
    "tried host":     Signal( 0.0,  0.0, 8, _SITE),
    "tried folder":   Signal(-0.1, -0.2, 8, _FOLDER),
    "tried name":     Signal(-0.1, -0.2, 8, _NAME),
    "tried shape":    Signal( 0.0,  0.0, 8, _LOOKS),
    "tried siblings": Signal( 0.3, -0.2, 8, _LIST),
    "tried words":    Signal( 0.4,  0.3, 8, _WORDS),
    # The pages that link to it: all, the wanted, the others, and the share of the wanted.
    "parents":        Signal( 0.1,  0.0, 4, _PARENTS),
    "votes":          Signal( 0.5,  0.4, 4, _PARENTS),
    "against":        Signal(-0.3,  0.0, 4, _PARENTS),
    "share":          Signal( 2.8,  0.0, 1, _PARENTS),
    # The facts of its note.
    "neighbours":     Signal( 1.0,  1.0, 2, _LIST),
    "scent":          Signal(-1.0,  0.0, 2, _PARENTS),
    "referral":       Signal( 0.5,  5.0, 2, _SOURCE),
    "context":        Signal( 1.5,  0.8, 1, _CONTEXT),
    "page":           Signal(-1.0,  0.0, 1, _PARENTS),
    "warmth":         Signal( 0.5,  0.0, 2, _PARENTS),
    "likeness":       Signal( 6.5,  0.0, 0.5, _MEANING),
    "guess":          Signal( 5.0,  0.0, 0.5, _MEANING),
    "aside":          Signal( 0.3,  0.6, 4, _LOOKS),
    "depth":          Signal( 0.0, -6.0, 8, _LOOKS),
    "crowd":          Signal(-1.0,  0.0, 8, _LOOKS),
    "terse":          Signal(-0.4,  0.0, 4, _LOOKS),
    "length":         Signal(-1.2,  0.0, 4, _LOOKS),
    # Its words, against those that were asked for and those of wanted pages.
    "mention":        Signal( 0.0,  0.7, 1, _MENTION),
    "vocabulary":     Signal( 0.1,  0.9, 1, _WORDS),
}  # fmt: skip
GUESS, _LIKENESS, _TERSE, _LENGTH = map(
    list(SIGNALS).index, ("guess", "likeness", "terse", "length")
)

_BIAS, _BIAS_STIFFNESS = -3.3, 0.05
_HUNT_STIFFNESS = 8
"""A hunt's finds are few and come in clumps, which would throw free weights about."""
_SHRINK = 1.5
_TRIED = [n.HOST, n.FOLDER, n.FOLDER_NAME, n.SHAPE, n.SIBLINGS]


def new_ranker(has_subject: bool) -> Ranker:
    """A ranker of these signals, and of a constant after them."""
    subject, hunt, stiffness = np.array([signal[:3] for signal in SIGNALS.values()]).T
    prior, stiffness = (subject, stiffness) if has_subject else (hunt, _HUNT_STIFFNESS * stiffness)
    return Ranker(
        np.array([*prior, _BIAS], np.float32), np.array([*stiffness, _BIAS_STIFFNESS], np.float32)
    )


def lift(fetches: Floats, worth: Floats, usual: float) -> Floats:
    """The logarithm of a group's yield over the usual one, shrunk toward 0 while it is new."""
    lifts: Floats = np.log((worth / usual + _SHRINK) / (fetches + _SHRINK))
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
    facts = notes["facts"] / np.float32(n.HUNDREDTHS)
    # A referral counts until the site has a record of its own.
    facts[:, n.REFERRAL] *= np.maximum(0, 1 - fetches[:, n.HOST] / SITE_FETCHES)
    columns = [
        lifts[:, : n.GROUPS],
        lifts[:, n.GROUPS :].sum(1) / root,
        tried[:, _TRIED],
        tried[:, n.GROUPS :].sum(1) / words,
        np.log1p(parents),
        np.log1p(votes),
        np.log1p(np.maximum(parents - votes, 0)),
        votes / (parents + 0.5),
        facts,
        np.minimum(asked.sum(1), 1),
        vocabulary.sum(1) / root,
        np.ones_like(root),
    ]
    return np.column_stack(columns)


def temper(rows: Floats, heat: float) -> None:
    """Mute the signs of a topic's own pages while none is being found, and hubs are worth more."""
    rows[:, _TERSE : _LENGTH + 1] *= heat
    rows[:, _LIKENESS] *= (1 + heat) / 2


def by_theme(effects: Floats) -> dict[Theme, Floats]:
    """Sum the columns of weighted signals that belong together."""
    themes = [signal.theme for signal in SIGNALS.values()]
    return {
        theme: effects[:, :-1][:, [other == theme for other in themes]].sum(1)
        for theme in dict.fromkeys(themes)
    }
