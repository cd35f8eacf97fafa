"""Reads the links of a page into their notes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lagotto.core.records import Sighting, Visit
from lagotto.core.urls import url_id
from lagotto.focus.judges.terms import term_list
from lagotto.focus.learn import notes as n
from lagotto.focus.learn.address import Address, split_paging
from lagotto.focus.learn.layout import Layout, Layouts
from lagotto.focus.learn.lists import vouch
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
_MEANS = [n.NEIGHBOURS, n.PAGE, n.WARMTH]
_FIRST_NAMES, _NAMES_A_PAGE, _NAMES_A_FIND = 8000, 4, 50
"""How many link names may be embedded. Where a page has more, the best by other signs are."""
_CLEAR_LIKENESS = 0.25
_LONGEST_SUMMARY = 400


class Page(NamedTuple):
    """The page whose links are read."""

    visit: Visit
    note: n.Notes
    reward: float
    leaning: float
    """How much it reads like the wanted ones."""


class Annotator:
    def __init__(self, model: LinkModel, trail: Trail) -> None:
        self._model, self._trail = model, trail
        self._layouts = Layouts()
        self._credit = float(_FIRST_NAMES)

    def annotate(self, page: Page, sightings: Sequence[Sighting]) -> None:
        visit, goal = page.visit, self._model.goal
        layout = self._layouts.of(visit.url, visit.document)
        is_rich = page.reward > goal.least_find
        origin = n.Origin(Address(visit.url), visit.id, is_rich, split_paging(visit.url)[0])
        notes = _notes_of(sightings, layout, origin, page.reward)
        self._model.variety.offered(notes[[s.new for s in sightings]])
        renamed = self._read_words(notes, sightings, layout)
        self._weigh_page(notes, sightings, layout, page)
        self._assign_branches(notes, visit)
        self._read_names(notes, sightings, renamed, page.reward)
        if layout.items and goal.has_subject:
            vouch(self._model, notes, sightings, layout, origin, page.note)
        n.write_notes([s.candidate for s in sightings], notes)

    def _read_words(self, notes: n.Notes, sightings: Sequence[Sighting], layout: Layout) -> n.Mask:
        """Note how far names and summaries say what was asked for. Returns which names are new."""
        survey, asked, facts = self._model.survey, self._model.goal.asked, notes["facts"]
        anchored = np.array([bool(s.link.anchor) for s in sightings])
        renamed: n.Mask = np.array([s.new for s in sightings])
        renamed |= anchored & ~n.flagged(notes, n.ANCHORED)
        notes["flags"][anchored] |= n.ANCHORED
        rows = np.flatnonzero(renamed)
        names = [term_list(name_of(sightings[row].link)) for row in rows.tolist()]
        survey.count(names)
        said = n.hundredths(survey.mentions(names, asked))
        facts[rows, n.MENTION] = np.maximum(facts[rows, n.MENTION], said)
        texts = (layout.items.get(s.link.url) or s.link.context for s in sightings)
        summaries = [term_list(text[:_LONGEST_SUMMARY]) if text else [] for text in texts]
        said = n.hundredths(survey.mentions(summaries, asked))
        facts[:, n.SUMMARY] = np.maximum(facts[:, n.SUMMARY], said)
        return renamed

    def _weigh_page(
        self, notes: n.Notes, sightings: Sequence[Sighting], layout: Layout, page: Page
    ) -> None:
        """Note what the page says for its links. A menu or a sitemap is no vote, for or against."""
        reward, facts = page.reward, notes["facts"] / np.float32(n.HUNDREDTHS)
        in_menu = np.array([s.link.url in layout.menus for s in sightings])
        votes = ~in_menu & (not page.visit.document.listing)
        notes["flags"][in_menu] |= n.MENU
        notes["flags"][votes] |= n.CONTENT
        here = np.empty((len(notes), len(_MEANS)), np.float32)
        places = [layout.places.get(s.link.url, 0) for s in sightings]
        here[:, 0] = self._neighbours(layout.places, sightings, reward)[places]
        here[:, 1:] = page.leaning, math.log1p(50 * reward) / 4
        facts[:, _MEANS] += (here - facts[:, _MEANS]) * (votes / (notes["parents"] + 1.0))[:, None]
        foreign = notes["groups"][:, n.HOST] != n.key(Address(page.visit.url).host)
        self._hand_down(facts, foreign, page.note, reward)
        depths = np.minimum([s.candidate.depth for s in sightings], _DEEP)
        facts[:, n.DEPTH] = np.log((depths + 1) / _USUAL_DEPTH) / 3
        crowd = math.log((len(layout.places) + 1) / _USUAL_CROWD) / 5
        fewest = np.where(notes["parents"], np.minimum(crowd, facts[:, n.CROWD]), crowd)
        facts[:, n.CROWD] = np.where(votes, fewest, facts[:, n.CROWD])
        notes["facts"] = n.hundredths(facts)
        counted = votes & (notes["parents"] < _MOST_PARENTS)
        notes["parents"] += counted
        notes["votes"] += reward * counted

    def _hand_down(self, facts: Floats, foreign: n.Mask, own: n.Notes, reward: float) -> None:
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

    def _assign_branches(self, notes: n.Notes, visit: Visit) -> None:
        """A link leads to the branch that its words name, or else to that of its page."""
        if branches := self._model.goal.branches:
            named = self._model.goal.branch_of[notes["words"]].max(1)
            guessed = np.where(named, named, branches.of(visit.verdict.categories))
            notes["branch"] = np.where(notes["branch"], notes["branch"], guessed)

    def _read_names(
        self,
        notes: n.Notes,
        sightings: Sequence[Sighting],
        renamed: n.Mask,
        reward: float,
    ) -> None:
        model, goal = self._model, self._model.goal
        if not goal.model:
            return
        ids = [s.candidate.id for s in sightings]
        known = model.names.rows if model.names and model.names.model == goal.model.name else {}
        unread = renamed | np.array([link not in known for link in ids])
        rows = np.flatnonzero(unread & ~n.flagged(notes, n.PAGED | n.FEED))
        self._credit = min(self._credit + _NAMES_A_PAGE + _NAMES_A_FIND * reward, _FIRST_NAMES)
        most = int(self._credit / 3)
        if len(rows) > most:
            rows = rows[np.argsort(-model.score(notes, ids)[rows])[:most]]
        if not len(rows):
            return
        self._credit -= len(rows)
        vectors = embed_names(goal.model, [name_of(sightings[row].link) for row in rows.tolist()])
        names = model.names_for(vectors)
        chosen = [ids[row] for row in rows]
        names.keep(chosen, vectors)
        notes["flags"][rows] |= n.EMBEDDED
        notes["facts"][rows, n.MEANING] = n.hundredths(vectors @ names.directions - names.offsets)
        if goal.ideals is not None:
            likeness = vectors @ goal.ideals.T
            notes["facts"][rows, n.LIKENESS] = n.hundredths(likeness.max(1))
            model.survey.likeness += len(rows), likeness.max(1).sum()
            if goal.branches:
                by_branch = likeness[:, : len(goal.branches.paths)]
                clear = by_branch.max(1) > _CLEAR_LIKENESS
                notes["branch"][rows[clear]] = by_branch.argmax(1)[clear] + 1


def _notes_of(
    sightings: Sequence[Sighting], layout: Layout, origin: n.Origin, reward: float
) -> n.Notes:
    """The notes that the links have, and new ones for those that have none."""
    candidates = [s.candidate for s in sightings]
    links = [
        (
            link,
            layout.places.get(link.url, 0),
            link.url in layout.items or link.url in layout.onward,
        )
        for link, *_ in sightings
    ]
    fresh = [row for row, candidate in enumerate(candidates) if not n.has_note(candidate)]
    described = n.describe([links[row] for row in fresh], origin)
    n.write_notes([candidates[row] for row in fresh], described)
    notes = n.read_notes(candidates)
    # A link belongs with its neighbours on the best page that holds it.
    for row in np.flatnonzero(reward > notes["facts"][:, n.SCENT] / n.HUNDREDTHS + 0.01).tolist():
        notes["groups"][row, n.RUN] = origin.run(links[row][1])
    return notes
