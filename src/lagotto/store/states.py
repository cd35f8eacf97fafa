"""What has become of a URL, and why it was queued. The numbers are stored."""

from enum import IntEnum

from lagotto.core.records import Purpose

PURPOSES: tuple[Purpose, ...] = ("page", "seed", "example", "target", "listing")
"""`urls.purpose` is a position in this tuple."""


class State(IntEnum):
    """A new URL is QUEUED, HELD, REFUSED, PASSED or FOREIGN. Its fetch takes it from HELD to
    FETCHED, REDIRECTED, LISTING, REFUSED or PARKED. New rules, or a retry, can queue it again.
    """

    QUEUED = 0
    HELD = 1
    """Queued, and in the memory of the process that writes."""
    FETCHED = 2
    REDIRECTED = 3
    REFUSED = 4
    PASSED = 5
    """Not followed from the links seen so far; another link may yet queue it."""
    PARKED = 6
    """Its origin's robots.txt could not be had."""
    LISTING = 7
    """A sitemap or a feed that was asked for. `note` has the error, if it failed."""
    FOREIGN = 8
    """Handed to another worker of a cluster."""
