"""A list about the topic is its authors' own word that its items are wanted."""

from collections.abc import Sequence

import numpy as np

from lagotto.core.records import Sighting
from lagotto.focus.judges.terms import term_list
from lagotto.focus.learn import notes as n
from lagotto.focus.learn.address import Address
from lagotto.focus.learn.layout import Layout
from lagotto.focus.learn.model import LinkModel
from lagotto.focus.learn.names import embed_names
from lagotto.focus.learn.ranker import Floats

_TRUST = np.array([1, 0.5, 0.1], np.float32)
"""Of the facts of a list, to tell which of two that hold a link is the better."""
_SAME_WORDS = 0.8
"""With no model, the likeness of a name that has only words that were asked for."""
_WHERE_SEEN = [n.SIBLINGS, n.RUN, n.TAG_PATH]


def vouch(
    model: LinkModel,
    notes: n.Notes,
    sightings: Sequence[Sighting],
    layout: Layout,
    origin: n.Origin,
    own: n.Notes,
) -> None:
    """Tell a list's items and its next page how much the list, whose note is `own`, is on topic.

    A link keeps the best list that holds it, and from then on fares with that list's items.
    """
    items = np.array([s.link.url in layout.items for s in sightings])
    onward = np.array([s.link.url in layout.onward for s in sightings])
    new = np.array([s.new for s in sightings])
    # If a feed has told of all these items, it has told of the next page's too.
    if not (items & (new | (notes["groups"][:, n.SIBLINGS] != origin.items()))).any():
        return
    facts = n.hundredths(_facts(model, notes[items], own, origin))
    unlisted = ~n.flagged(notes, n.ITEM | n.ONWARD)
    better = unlisted | (facts @ _TRUST > notes["facts"][:, n.LIST] @ _TRUST)
    rows = np.flatnonzero((items | onward) & better)
    notes["facts"][rows, n.LIST] = facts
    notes["flags"][rows] |= np.where(onward[rows], n.ONWARD, n.ITEM).astype(np.uint16)
    if len(moved := rows[~new[rows]]):
        links = [sightings[row].link for row in moved.tolist()]
        anew = n.describe([(link, layout.places[link.url], True) for link in links], origin)
        notes["groups"][np.ix_(moved, _WHERE_SEEN)] = anew["groups"][:, _WHERE_SEEN]
    # The next page has no name to go by, so it passes for the average item.
    onward &= better
    notes["facts"][onward, n.NAME] = notes["facts"][items, n.NAME].mean(0)
    ids = np.array([s.candidate.id for s in sightings])
    if model.names and model.names.blend(ids[onward].tolist(), ids[items].tolist()):
        notes["flags"][onward] |= n.EMBEDDED


def _facts(model: LinkModel, items: n.Notes, own: n.Notes, origin: n.Origin) -> Floats:
    """A later page or a feed goes by the name of the first page, and by the votes for that."""
    survey = model.survey
    if own["flags"] & n.ONWARD:
        likeness, so_far, votes = own["facts"][n.LIST] / n.HUNDREDTHS
    else:
        likeness, so_far = _likeness(model, own, origin), 0.0
        votes = float(own["votes"]) / (float(own["parents"]) + 2)
    survey.best_list[...] = max(float(survey.best_list), likeness)
    names = items["facts"][n.flagged(items, n.EMBEDDED), n.LIKENESS] / n.HUNDREDTHS
    above_usual = ((names - survey.usual_likeness).sum() + 2 * so_far) / (len(names) + 2)
    return np.array([likeness, above_usual, votes], np.float32)


def _likeness(model: LinkModel, own: n.Notes, origin: n.Origin) -> float:
    if own["flags"] & n.EMBEDDED:
        return float(own["facts"][n.LIKENESS] / n.HUNDREDTHS)
    goal, name = model.goal, Address(f"{origin.stem}/").title()
    if name and goal.model and goal.ideals is not None:
        return float((goal.ideals @ embed_names(goal.model, [name])[0]).max())
    terms = term_list(name)
    in_url = np.count_nonzero(goal.asked[terms]) / len(terms) if terms else 0.0
    return _SAME_WORDS * max(float(in_url), float(own["facts"][n.MENTION]) / n.HUNDREDTHS)
