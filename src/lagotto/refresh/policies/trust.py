"""How far each site's sitemaps, feeds and Last-Modified headers can be believed."""

import numpy as np

from lagotto.refresh.policies.arrays import Floats, Ints, Stored, grown
from lagotto.refresh.policies.groups import SITE
from lagotto.refresh.policies.history import FEED, HEADER, SITEMAP, SOURCES, History, Visits

FIRST_TRUST = 0.9
"""The share of a site's claims that are taken as true before any has been checked."""
CHANCE = 0.1
"""Flags that are right this seldom may owe it to rates guessed too low, and count for nothing."""
FIRST_SILENCE = np.array([0.3, 0.9, 0.3])
"""By source, the share of changes assumed to go unannounced. Most feeds announce only news."""
MEMORY = 200
"""About this many of a site's latest visits decide, since a site can mend or break."""
QUIET_POWER = 0.5
"""A page that has been quiet for four times as long as its site's others changes half as often."""


class Trust(Stored):
    """Compares what visits found with what was expected without the claims.

    Both measures are conditional on the claim, so preferring flagged pages does not skew them.
    """

    def __init__(self) -> None:
        self.tallies = np.zeros((0, len(SOURCES), 2, 3))
        """By site, source and whether the page was flagged: visits, changes, expected changes."""
        self._of_pages = np.zeros(0, np.intp)

    def hazards(self, history: History, hazards: Floats) -> Floats:
        """`hazards` in the light of what is claimed now."""
        sites = self._sites(history)
        for source in (SITEMAP, FEED):
            covered = ~np.isnan(history.claimed[:, source])
            if covered.any():
                silence = self._silence(source)[sites]
                hazards = np.where(covered & ~history.flagged(source), silence * hazards, hazards)
        return hazards + self.alarms(history, slice(None))

    def alarms(self, history: History, pages: Ints | slice) -> Floats:
        """The hazard that the flags on these pages add."""
        sites = self._sites(history)[pages]
        alarms = np.zeros(len(sites))
        for source in (SITEMAP, FEED):
            flagged = history.flagged(source, pages)
            if flagged.any():
                alarms -= flagged * np.log1p(-self._precision(source))[sites]
        return alarms

    def hunch(self, history: History) -> Floats:
        """A factor on each page's rate, from how long it had been quiet at its last visit.

        Pages are compared within their site, so one date stamped on all of them says nothing.
        """
        sites = self._sites(history)
        total, weight = np.zeros(len(history)), np.ones(len(history))
        for source in (SITEMAP, HEADER):
            pages = np.flatnonzero(~np.isnan(history.claimed_before[:, source]))
            if not len(pages):
                continue
            quiet = history.visited[pages] - history.claimed_before[pages, source]
            quiet, site = np.log(quiet.clip(0, 3650) + 7), sites[pages]
            usual = np.bincount(site, quiet) / np.bincount(site).clip(1)
            trust = (self._precision(source) * (1 - self._silence(source)))[site]
            weight[pages] += trust * (total[pages] != 0)
            total[pages] += trust * (usual[site] - quiet)
        return np.exp(QUIET_POWER * total / weight)

    def observe(self, history: History, visits: Visits, hazards: Floats) -> None:
        sites = self._sites(history)[visits.pages]
        outcomes = np.stack([np.ones(len(sites)), visits.changed, -np.expm1(-hazards)], 1)
        for source in SOURCES:
            covered = ~np.isnan(history.claimed[visits.pages, source])
            if covered.any():
                flagged = history.flagged(source, visits.pages[covered]).astype(int)
                tallies = self.tallies[:, source]
                # Silence is forgotten by the changes that it was expected to hide.
                tallies *= MEMORY / np.maximum(tallies[..., 2:], MEMORY)
                np.add.at(tallies, (sites[covered], flagged), outcomes[covered])

    def _precision(self, source: int) -> Floats:
        """By site, the chance that a flag stands for a change that was not expected anyway."""
        visits, changes, expected = self.tallies[:, source, 1].T
        precision: Floats = (changes - expected + FIRST_TRUST) / (visits - expected + 1)
        return ((precision - CHANCE) / (1 - CHANCE)).clip(0, 0.999)

    def _silence(self, source: int) -> Floats:
        """By site, the share of changes that come with no flag."""
        _, changes, expected = self.tallies[:, source, 0].T
        silence: Floats = (changes + FIRST_SILENCE[source]) / (expected + 1)
        return silence.clip(0, 1)

    def _sites(self, history: History) -> Ints:
        if len(self._of_pages) != len(history):
            # New groups get higher numbers, so the sites known so far keep their places.
            sites = np.flatnonzero(np.bincount(history.groups[:, SITE]))
            self._of_pages = np.searchsorted(sites, history.groups[:, SITE])
            self.tallies = grown(self.tallies, len(sites))
        return self._of_pages
