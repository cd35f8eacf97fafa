"""The Oakhollow Almanac: the made-up village website that `lagotto demo` crawls."""

import re
from html import escape
from random import Random
from typing import NamedTuple

NAME = "The Oakhollow Almanac"
STYLE = (
    "body{font:18px/1.6 Georgia,serif;max-width:40em;margin:3em auto;padding:0 1em;"
    "background:#fbf7ee;color:#33291d}a{color:#7a4a12}footer{margin-top:3em;font-size:.8em}"
)


class Subject(NamedTuple):
    """A section. Each entry gets a page of sentences, with its name in place of `{}`."""

    title: str
    blurb: str
    entries: str
    sentences: str


# fmt: off
SUBJECTS = (
    Subject("Bakehouse", "loaves, buns and cakes",
        "Sourdough, Rye bread, Soda bread, Brioche, Bagels, Crumpets, Scones, Shortbread, "
        "Gingerbread, Focaccia, Baguettes, Croissants, Seed cake, Apple pie, Pretzels, Muffins",
        "{} came out of the bakehouse oven this week. Weigh the flour, and do not hurry the "
        "dough. The baker's recipe for {} is pinned beside the door. Let the tray cool before "
        "anyone is allowed to taste. On Saturdays the shelves are bare by nine."),
    Subject("Night sky", "stars and planets from the church tower",
        "Orion, The Pleiades, Jupiter, Saturn, Mars, Venus, The Milky Way, Andromeda, Sirius, "
        "Polaris, Cassiopeia, The Perseids, Lunar craters, Comets, Vega, Eclipses",
        "{}: notes from the astronomy club. Give your eyes twenty minutes to get used to the "
        "dark. Our star chart shows where to look for {}. The telescope is carried up the tower "
        "on clear nights. Bring a red torch and a warm coat."),
    Subject("Branch line", "the steam railway and its volunteers",
        "The signal box, Tank engines, The turntable, Sleepers and rails, The water tower, "
        "The dining car, Level crossings, The viaduct, Ticket office, Goods wagons, The tunnel, "
        "Boiler repairs, The timetable, Station lamps, The engine shed, Shunting",
        "{}: a report from the railway society. The first steam train leaves the platform at "
        "ten. Volunteers gave a whole winter to the subject of {}. Our oldest locomotive still "
        "pulls three carriages. Drivers and firemen are always needed."),
    Subject("Village band", "instruments, and who plays them",
        "Cornet, Trombone, Tuba, Fiddle, Accordion, Clarinet, Snare drum, Banjo, Cello, Flute, "
        "Handbells, Harmonica, Bagpipes, Mandolin, Piano, French horn",
        "{}: one of the instruments in the village band. Rehearsals are on Thursdays in the "
        "hall. There is a solo for the {} in the summer concert. Beginners may borrow sheet "
        "music and a stand. We tune up first, and sometimes it helps."),
    Subject("Boatyard", "sailing on the estuary",
        "Dinghies, The bowline, Anchors, Tide tables, Rudders, Mainsails, Varnishing, Oars, "
        "The regatta, Moorings, Charts and buoys, Tacking, Life jackets, The slipway, "
        "Splicing rope, The ferry",
        "{}: advice from the sailing club. Check the wind and the tide before you leave the "
        "harbour. Every new crew member has a lesson on {}. Boats are hauled ashore in November. "
        "The kettle in the boathouse is for everyone."),
    Subject("Workshop", "tools and repairs",
        "Chisels, Dovetail joints, The lathe, Soldering, Bicycle brakes, Clock springs, Hinges, "
        "Sharpening saws, Glazing, Rewiring a lamp, Punctures, Drills, Sandpaper, Clamps, "
        "Door locks, Leaking taps",
        "{}: a page from the repair workshop's manual. Measure twice, and keep the bench clear. "
        "Ask at the tool library for help with {}. Most broken things need only a screw and some "
        "patience. Please hang each tool back on its own hook."),
    Subject("Games room", "cards, boards and tournaments",
        "Chess, Draughts, Backgammon, Cribbage, Dominoes, Whist, Darts, Skittles, Billiards, "
        "Bridge, Mahjong, Marbles, Table tennis, Charades, Rummy, Crosswords",
        "{} is on the games room's programme this winter. Players of any strength are welcome "
        "at the tournament. The house rules for {} are older than the house. Scores go on the "
        "blackboard. The winner puts the chairs away."),
    Subject("Parish history", "old buildings and documents",
        "The Norman church, The toll house, The old school, The great flood, The market charter, "
        "Roman coins, The windmill, The almshouses, The smithy, The tithe map, The coaching inn, "
        "The manor, The stocks, The census, The post office, The canal",
        "{}: a chapter of the parish history. The archive keeps letters and deeds from four "
        "centuries. Little was written about {} before the vicar's diary. Historians disagree on "
        "the date. Old photographs are gratefully copied and returned."),
)
FUNGI = Subject("The forager's notebook", "mushrooms and truffles that we have found",
    "Black truffle, White truffle, Summer truffle, Chanterelle, Porcini, Morel, Oyster mushroom, "
    "Fly agaric, Giant puffball, Shaggy ink cap, Parasol mushroom, Hedgehog mushroom, Death cap, "
    "Honey fungus, Wood blewit, Field mushroom, Horn of plenty, Beefsteak fungus, Stinkhorn, "
    "Amethyst deceiver, Jelly ear, Earthstar, Saffron milk cap, Birch polypore",
    "{} is one of the wild fungi in our notebook of mushrooms and truffles. Like every fungus, "
    "it spreads by spores and feeds through a hidden mycelium. We came upon the {} in the woods "
    "after rain. The dog ignores mushrooms and digs only for truffles. Never eat a wild mushroom "
    "on the word of a web page.")
# fmt: on
WAY_TO_FUNGI = (
    ("Days out", "fresh air, from the sea to the woods", "Opening hours, Bus times, Car parks"),
    ("Walks in the woods", "three paths and a stile", "Stout boots, Dogs on leads, Lost property"),
)
"""Dull pages between the front page and the fungi: a title, a blurb and notices."""
NOTICE = "The parish council has discussed this, and will discuss it again at its next meeting."


def build_site() -> dict[str, str]:
    """The HTML of each path."""
    site: dict[str, str] = {}
    sections = [_add_subject(site, subject) for subject in SUBJECTS]
    onward = _add_subject(site, FUNGI)
    for title, blurb, notices in reversed(WAY_TO_FUNGI):
        items = [_add(site, f"/notices/{_slug(n)}", n, NOTICE) for n in notices.split(", ")]
        onward = _add(site, f"/{_slug(title)}/", title, "", [*items, onward], blurb)
    _add(
        site,
        "/",
        NAME,
        "News and know-how from a village that does not exist.",
        [*sections, onward],
    )
    return site


def wanted_paths() -> set[str]:
    """The pages about fungi, to mark the demo's crawls by. The crawler is never told."""
    site: dict[str, str] = {}
    _add_subject(site, FUNGI)
    return set(site)


def _add_subject(site: dict[str, str], subject: Subject) -> str:
    folder = f"/{_slug(subject.title)}/"
    paths = {name: folder + _slug(name) for name in subject.entries.split(", ")}
    first, *rest = re.split(r"(?<=\.) ", subject.sentences)
    items = []
    for name, path in paths.items():
        random = Random(path)
        text = " ".join([first.format(name), *random.sample(rest, 3)]).format(name.lower())
        others = random.sample([other for other in paths if other != name], 3)
        items.append(_add(site, path, name, text, [_item(paths[o], o) for o in others]))
    return _add(site, folder, subject.title, "", items, subject.blurb)


def _add(
    site: dict[str, str],
    path: str,
    title: str,
    text: str,
    items: list[str] | None = None,
    blurb: str = "",
) -> str:
    """Write a page, and return the list item that links to it."""
    site[path] = (
        f'<!doctype html><html lang="en"><title>{escape(title)}</title><style>{STYLE}</style>'
        f"<main><h1>{escape(title)}</h1><p>{escape(text or blurb.capitalize() + '.')}</p>"
        f'<ul>{"".join(items or ())}</ul></main><footer><a href="/">Front page</a></footer>'
    )
    return _item(path, title, blurb)


def _item(path: str, title: str, blurb: str = "") -> str:
    return f'<li><a href="{path}">{escape(title)}</a>{blurb and ": " + escape(blurb)}</li>'


def _slug(title: str) -> str:
    return "-".join(re.findall("[a-z]+", title.lower().replace("'", "")))
