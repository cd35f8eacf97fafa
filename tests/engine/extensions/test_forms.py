from urllib.parse import parse_qs, urlsplit

import pytest

import lagotto
from lagotto.policy.queries import PATIENCE
from tests.net.folders import run
from tests.support.server import page, redirect, text

BIRDS = ["wren", "robin", "heron", "finch", "swift", "raven", "crane", "stork"]
BOX = '<form action="/search"><input type=hidden name=db value=birds><input name=q>{}</form>'
SELECT = "<select name=shelf><option value=''>any<option>north<option>south</select>"


def queries(site):
    asked = [parse_qs(urlsplit(path).query) for path in site.paths if path.startswith("/search")]
    return [{name: values[0] for name, values in query.items()} for query in asked]


@pytest.fixture
def catalogue(serve):
    """Each bird's record names the next, and only a search leads to a record."""

    def answer(hit):
        if not hit.path.startswith("/search"):
            name = hit.path[1:]
            after = BIRDS[(BIRDS.index(name) + 1) % len(BIRDS)] if name in BIRDS else ""
            return page(title=name, text=f"{name} {after}") + BOX.format(SELECT)
        query = queries(site)[-1]
        found = [f"/{bird}" for bird in BIRDS if bird == query.get("q")]
        found += [f"/{query['shelf']}"] if "shelf" in query else []
        return page(*found, "/", hit.path + "&page=2" * ("page" not in query)) + BOX.format(SELECT)

    site = serve({"/": page(text="Search the catalogue") + BOX.format(SELECT), "*": answer})
    return site


def crawl(site, out, **options):
    return run(site.url, out, forms=True, topic="wren", model="none", **options)


@pytest.mark.parametrize("strategy", ["bfs", "learn"])
def test_options_topic_words_and_words_of_results_reach_every_record(catalogue, out, strategy):
    assert {*BIRDS, "north", "south"} <= crawl(catalogue, out, strategy=strategy).keys()
    assert {query["db"] for query in queries(catalogue)} == {"birds"}
    assert len(set(catalogue.paths)) == len(catalogue.paths)


def test_forms_are_left_alone_unless_asked_for(catalogue, out):
    assert list(run(catalogue.url, out)) == [""]


def test_the_budget_holds_for_a_form_on_every_page_and_across_runs(catalogue, out):
    crawl(catalogue, out, form_budget=5, max_pages=4)
    lagotto.resume(out, max_pages=None).close()
    assert len([query for query in queries(catalogue) if "page" not in query]) == 5


def test_a_form_that_brings_nothing_is_given_up(serve, out):
    words = " ".join(f"word{a}{b}" for a in "abcdefg" for b in "abcdefg")
    site = serve({"/": page(text=words) + BOX.format(""), "*": lambda hit: page(text=hit.path)})
    run(site.url, out, forms=True, not_trap="*")
    assert len(queries(site)) == PATIENCE


def test_a_search_that_redirects_to_its_match_goes_on(serve, out):
    def answer(hit):
        word = hit.path.partition("q=")[2]
        return redirect(f"/{word}") if "q=" in hit.path else page(title=hit.path)

    site = serve({"/": page(text="wren robin") + BOX.format(""), "*": answer})
    assert {"wren", "robin"} <= run(site.url, out, forms=True).keys()


def test_nothing_is_posted_and_robots_and_scope_hold(serve, out):
    other = serve({}, address="127.0.0.2")
    forms = f"""<form method=post action=/post><input name=q></form>{BOX.format("")}
        <form action="{other.url}"><input name=q></form>"""
    site = serve({"/": forms, "/robots.txt": text("User-agent: *\nDisallow: /search")})
    crawl(site, out, allow_private=True)
    assert (site.paths, other.hits) == (["/"], [])
