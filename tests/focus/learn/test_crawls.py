"""`learn` as a user meets it: real crawls of a small site, judged from the server's side."""

import random
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import lagotto
from tests.support.model import model
from tests.support.running import wait_for
from tests.support.server import Reply

SUBJECTS = {
    "tax": "office form interest income payment deadline refund receipt audit penalty",
    "soup": "recipe onion butter stock simmer pepper ladle broth garlic lentil",
    "birds": "birds plumage nest wing feather beak songbird migration egg flock",
    "space": "planet orbit comet telescope moon galaxy star asteroid eclipse nebula",
    "cars": "engine wheel brake petrol clutch garage tyre gearbox motorway bumper",
}
SHELVES = {subject: f"/{letter * 4}/" for subject, letter in zip(SUBJECTS, "klmnp", strict=True)}
"""No URL or anchor gives a page's subject away."""
SIZE = 40


def article(subject, number):
    rng = random.Random(f"{subject}{number}")
    words = SUBJECTS[subject].split()
    text = " and ".join(rng.choices(words, k=30))
    return f"<title>{words[0]} {rng.choice(words)}</title><p>Here are {text}.</p>"


def library(extra=lambda subject, number: "", prefix=""):
    """A home page, a dull index for each subject, and articles that link only home."""

    def listing(paths):
        return "<ul>" + "".join(f'<li><a href="{path}">more</a>' for path in paths) + "</ul>"

    routes = {"/": "<title>Home</title>" + listing(prefix + shelf for shelf in SHELVES.values())}
    for subject, shelf in SHELVES.items():
        paths = [f"{prefix}{shelf}{number}" for number in range(SIZE)]
        routes[prefix + shelf] = f"<title>Shelf {shelf}</title>{listing(paths)}"
        for number, path in enumerate(paths):
            routes[path] = article(subject, number) + extra(subject, number) + listing(["/"])
    return routes


def on(subject, paths):
    """How many of these paths are articles on a subject."""
    return sum(SHELVES[subject] in path and path[-1].isdigit() for path in paths)


def crawl(site, out, **options):
    return lagotto.crawl(site.url, out, **{"delay": 0, "model": "none"} | options)


@pytest.mark.parametrize("meaning", [True, False])
def test_a_topic_is_reached_through_dull_pages_and_then_kept_to(meaning, serve, out):
    site = serve(library())
    found = crawl(site, out, topic="birds", max_pages=90, model=model().name if meaning else "none")
    assert on("birds", site.paths) == SIZE
    relevant = [page.url for page in found.pages(relevant=True)]
    assert len(relevant) == on("birds", relevant) == SIZE


@pytest.mark.parametrize("as_file", [True, False])
def test_examples_stand_in_for_a_description(as_file, serve, out, tmp_path):
    site, examples = serve(library()), {}
    for option, subject in (("like", "space"), ("unlike", "cars")):
        (file := tmp_path / f"{subject}.html").write_text(article(subject, -1))
        examples[option] = [file if as_file else f"{site.origin}{SHELVES[subject]}7"]
    relevant = [p.url for p in crawl(site, out, max_pages=70, **examples).pages(relevant=True)]
    assert len(relevant) == on("space", relevant) == SIZE


@pytest.mark.parametrize(
    "hunt", [{"target_type": "mp3"}, {"target_url": r"/files/\d"}, {"target_text": "Listen up"}]
)
def test_a_hunt_learns_which_folder_pays(hunt, serve, out):
    def extra(subject, number):
        return f'<a href="/files/{number}.mp3">Listen up</a>' * (subject == "space")

    site = serve(library(extra) | {"*": lambda hit: Reply(hit.path, type="audio/mpeg")})
    assert crawl(site, out, max_finds=SIZE, **hunt).status().finds == SIZE
    assert sum(not path.endswith(".mp3") for path in site.paths) < 70


def test_a_resumed_crawl_goes_on_with_what_it_learned(serve, out):
    site = serve(library())
    learned = crawl(site, out, topic="birds", max_finds=8).status().learned
    site.hits.clear()
    resumed = lagotto.resume(out, max_finds=28)
    assert on("birds", site.paths) == len(site.paths) == 20
    assert learned and len(resumed.status().learned) >= len(learned)


def test_a_warm_start_goes_straight_to_folders_that_paid_elsewhere(serve, tmp_path):
    crawl(serve(library()), tmp_path / "first", topic="planet", max_pages=70)
    fetches = {}
    for name, options in {"cold": {}, "warm": {"warm_start": tmp_path / "first"}}.items():
        site = serve(library(prefix="/new"), address="127.0.0.2")
        crawl(site, tmp_path / name, topic="planet", max_finds=5, **options)
        fetches[name] = len(site.paths)
    assert fetches["warm"] == 7 < fetches["cold"]


def test_status_and_why_give_the_evidence_in_words(serve, out):
    site = serve(library())
    found = crawl(site, out, topic="birds", max_finds=15)
    learned = "\n".join(found.status().learned)
    assert "Folder names that pay: mmmm" in learned and "plumage" in learned
    best = found.status().next[0]
    assert on("birds", [best.url])
    assert any("have paid (+" in reason for reason in found.why(best.url).reasons)
    dull = found.why(f"{site.origin}{SHELVES['tax']}{SIZE - 1}")
    assert dull.score < best.score and any("paid little (-" in reason for reason in dull.reasons)
    assert "uses the topic's words" in found.why(next(found.pages(relevant=True)).url).evidence


def test_labels_turn_a_running_crawl(serve, out):
    routes, labelled = library(), Event()

    def answer(hit):
        if on("birds", site.paths) == 5:
            labelled.wait(120)
        return routes.get(hit.path)

    site = serve({"*": answer})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(crawl, site, out, topic="birds", max_pages=60)
        try:
            wait_for(lambda: on("birds", site.paths) == 5)
            wait_for(lambda: lagotto.open(out).status().finds == 4)
            before, live = site.paths[:-1], lagotto.open(out)
            live.label(site.origin + next(p for p in before if on("soup", [p])), True)
            for path in filter(lambda path: on("birds", [path]), before):
                live.label(site.origin + path, False)
        finally:
            labelled.set()
        relevant = [page.url for page in running.result().pages(relevant=True)]
    assert on("soup", site.paths[len(before) :][:20]) >= 17
    assert len(relevant) == on("soup", relevant) > 25


def test_hard_focus_ends_when_the_topic_is_exhausted(serve, out):
    routes = library()
    routes["/"] = routes["/"].replace('mmmm/">more', 'mmmm/">birds')
    routes["/mmmm/"] = article("birds", -1) + routes["/mmmm/"]
    site = serve(routes)
    status = crawl(site, out, topic="birds", hard_focus=True).status()
    assert (status.ended, on("birds", site.paths)) == ("focus", SIZE)
    assert status.pages < 1.5 * SIZE


def test_categories_share_the_budget_although_one_could_fill_it(serve, out, tmp_path):
    (tree := tmp_path / "tree.toml").write_text(
        '[[category]]\npath = "Food"\nkeywords = ["recipe", "onion"]\n'
        '[[category]]\npath = "Sky"\nkeywords = ["planet", "orbit"]\n'
    )
    site = serve(library())
    crawl(site, out, categories=tree, max_finds=SIZE)
    assert min(on("soup", site.paths), on("space", site.paths)) >= 0.35 * SIZE
