"""Reads the links of a page into their notes."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lagotto.core.records import Sighting, Visit
from lagotto.core.urls import url_id
from lagotto.focus.judges.terms import term_list
from lagotto.focus.learn import notes as n
from lagotto.focus.learn.address import Address
from lagotto.focus.learn.model import LinkModel
from lagotto.focus.learn.names import embed_names, name_of
from lagotto.focus.learn.ranker import Floats
from lagotto.focus.learn.trail import Trail

_SCENT_KEPT, _REFERRAL_KEPT = 0.5, 0.9
"""What one more step leaves of each."""
_RICH_FOLDER = 0.055
_USUAL_DEPTH, _USUAL_CROWD = 4, 25
_DEEP = 9
"""Past this depth all links are alike, or a trail from site to site would run cold."""
_NEARBY = np.array([0.4, 0.6, 0.8, 1, 0, 1, 0.8, 0.6, 0.4])
_MOST_PARENTS = 200
_MEANS = [n.NEIGHBOURS, n.CONTEXT, n.PAGE, n.WARMTH]
_FIRST_NAMES, _NAMES_A_PAGE, _NAMES_A_FIND = 8000, 4, 50
"""How many link names may be embedded. Where a page has more, the best by other signs are."""
_CLEAR_LIKENESS, _NAMED = 0.25, 0.5
_ASKED_IN_CONTEXT = 0.3


class Annotator:
    def __init__(self, model: LinkModel, trail: Trail) -> None:
        self._model, self._trail = model, trail
        self._credit = float(_FIRST_NAMES)

    def annotate(
        self,
        visit: Visit,
        sightings: Sequence[Sighting],
        own: n.Notes,
        reward: float,
        leaning: float,
    ) -> None:
        """`own` is the page's own note, and `leaning` how much it reads like the wanted ones."""
        positions = positions_of(visit)
        origin = n.Origin(Address(visit.url), visit.id, reward > self._model.goal.least_find)
        places = [positions.get(s.link.url, 0) for s in sightings]
        notes = _notes_of(sightings, places, origin, reward)
        facts = notes["facts"] / np.float32(n.HUNDREDTHS)
        here = np.empty((len(notes), len(_MEANS)), np.float32)
        here[:, 0] = self._neighbours(positions, sightings, reward)[places]
        here[:, 1] = self._contexts(sightings)
        here[:, 2:] = leaning, math.log1p(50 * reward) / 4
        facts[:, _MEANS] += (here - facts[:, _MEANS]) / (notes["parents"][:, None] + 1.0)
        foreign = notes["groups"][:, n.HOST] != n.key(origin.address.host)
        self._hand_down(facts, foreign, own, reward)
        # Until a name is embedded, if it ever is, its words stand in for its meaning.
        named = _NAMED * np.minimum(self._model.goal.asked[notes["words"]].sum(1), 1)
        facts[:, n.LIKENESS] = np.where(notes["parents"], facts[:, n.LIKENESS], named)
        depths = np.minimum([s.candidate.depth for s in sightings], _DEEP)
        facts[:, n.DEPTH] = np.log((depths + 1) / _USUAL_DEPTH) / 3
        crowd = math.log((len(positions) + 1) / _USUAL_CROWD) / 5
        facts[:, n.CROWD] = np.where(notes["parents"], np.minimum(crowd, facts[:, n.CROWD]), crowd)
        notes["facts"] = n.hundredths(facts)
        self._model.variety.offered(notes[notes["parents"] == 0])
        counted = notes["parents"] < _MOST_PARENTS
        notes["parents"] += counted
        notes["votes"] += reward * counted
        self._assign_branches(notes, visit)
        self._read_names(notes, sightings, reward)
        n.write_notes([s.candidate for s in sightings], notes)

    def _hand_down(
        self, facts: Floats, foreign: NDArray[np.bool_], own: n.Notes, reward: float
    ) -> None:
        """Pass the page's scent on to its links, and its referral to those on its site."""
        inherited = own["facts"] / n.HUNDREDTHS
        scent = max(reward, _SCENT_KEPT * inherited[n.SCENT])
        facts[:, n.SCENT] = np.maximum(facts[:, n.SCENT], scent)
        referral = _REFERRAL_KEPT * inherited[n.REFERRAL]
        if foreign.any():
            fetches, worth = self._model.yields.read(own["groups"][n.FOLDER : n.FOLDER + 1])
            richness = min(1.0, worth[0] / (fetches[0] + 1) / _RICH_FOLDER)
            referral = np.where(foreign, richness, referral)
        facts[:, n.REFERRAL] = np.maximum(facts[:, n.REFERRAL], referral)

    def _neighbours(
        self, positions: dict[str, int], sightings: Sequence[Sighting], reward: float
    ) -> Floats:
        """For each position, the reward of the nearby links that were fetched before."""
        queued = {s.link.url for s in sightings}
        seen, rewards = np.zeros((2, len(positions) + 1))
        for url, position in positions.items():
            if url not in queued and (entry := self._trail.get(url_id(url))):
                seen[position], rewards[position] = 1, entry.reward
        overall = (rewards.sum() + reward / 2) / (seen.sum() + 2)
        reach = len(_NEARBY) // 2
        near = (np.convolve(rewards, _NEARBY) + overall) / (np.convolve(seen, _NEARBY) + 1)
        nearby: Floats = near[reach:-reach]
        return nearby

    def _contexts(self, sightings: Sequence[Sighting]) -> Floats:
        """How much the words around each link are those asked for, or those of wanted pages."""
        texts = [term_list(s.link.context) if s.link.context else [] for s in sightings]
        terms = np.fromiter(chain.from_iterable(texts), np.uint16)
        lengths = np.array([len(text) for text in texts])
        rows = np.repeat(np.arange(len(texts)), lengths)
        learned = np.bincount(rows, self._model.words.weights(terms), len(texts))
        asked = np.bincount(rows, self._model.goal.asked[terms], len(texts))
        contexts: Floats = learned / (lengths + 3) + _ASKED_IN_CONTEXT * np.minimum(asked, 1)
        return contexts

    def _assign_branches(self, notes: n.Notes, visit: Visit) -> None:
        """A link leads to the branch that its words name, or else to that of its page."""
        if branches := self._model.goal.branches:
            named = self._model.goal.branch_of[notes["words"]].max(1)
            guessed = np.where(named, named, branches.of(visit.verdict.categories))
            notes["branch"] = np.where(notes["branch"], notes["branch"], guessed)

    def _read_names(self, notes: n.Notes, sightings: Sequence[Sighting], reward: float) -> None:
        model, goal = self._model, self._model.goal
        if not goal.model:
            return
        ids = [s.candidate.id for s in sightings]
        known = model.names.rows if model.names and model.names.model == goal.model.name else {}
        rows = np.flatnonzero([link not in known for link in ids])
        self._credit = min(self._credit + _NAMES_A_PAGE + _NAMES_A_FIND * reward, _FIRST_NAMES)
        most = int(self._credit / 8)
        if len(rows) > most:
            rows = rows[np.argsort(-model.score(notes, ids)[rows])[:most]]
        if not len(rows):
            return
        self._credit -= len(rows)
        vectors = embed_names(goal.model, [name_of(sightings[row].link) for row in rows.tolist()])
        names = model.names_for(vectors)
        chosen = [ids[row] for row in rows]
        names.keep(chosen, vectors)
        guesses = names.guess(chosen, np.zeros(len(rows), np.float32))
        notes["facts"][rows, n.GUESS] = n.hundredths(guesses)
        if goal.ideals is not None:
            likeness = vectors @ goal.ideals.T
            notes["facts"][rows, n.LIKENESS] = n.hundredths(likeness.max(1))
            if goal.branches:
                by_branch = likeness[:, : len(goal.branches.paths)]
                clear = by_branch.max(1) > _CLEAR_LIKENESS
                notes["branch"][rows[clear]] = by_branch.argmax(1)[clear] + 1


def _notes_of(
    sightings: Sequence[Sighting], places: list[int], origin: n.Origin, reward: float
) -> n.Notes:
    """The notes that the links have, and new ones for those that have none."""
    candidates = [s.candidate for s in sightings]
    fresh = [row for row, candidate in enumerate(candidates) if not n.has_note(candidate)]
    described = n.describe([(sightings[row].link, places[row]) for row in fresh], origin)
    n.write_notes([candidates[row] for row in fresh], described)
    notes = n.read_notes(candidates)
    # A link belongs with its neighbours on the best page that holds it.
    for row in np.flatnonzero(reward > notes["facts"][:, n.SCENT] / n.HUNDREDTHS + 0.01).tolist():
        notes["groups"][row, n.RUN] = origin.run(places[row])
    return notes


def positions_of(visit: Visit) -> dict[str, int]:
    """The page's distinct links to pages, numbered in the order they stand in."""
    urls = dict.fromkeys(link.url for link in visit.document.links if link.role == "page")
    return {url: position for position, url in enumerate(urls)}
