import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import lagotto
from lagotto.search import retrieval
from tests.support.articles import ARTICLES, KEYWORD_TREE, article_routes, names
from tests.support.model import model
from tests.support.server import Reply, Site, page, redirect, text

OLD = {"Last-Modified": "Mon, 01 Mar 2021 10:00:00 GMT"}
EXTRAS = {
    "/extras": """<title>Extras</title><p>Odds and ends.</p>
        <a href="/moved">quokka</a> <a href="/dead">vanished</a> <a href="/secret">s</a>
        <a href="/copy">c</a> <a href="/docs/notes.txt">n</a> <a href="/ru">r</a>
        <a href="/zh">z</a> <a href="/dated">d</a>
        <a href="http://elsewhere.invalid/atlas.pdf">zebra atlas</a>""",
    "/moved": redirect("/tax"),
    "/secret": '<meta name="robots" content="noindex"><p>A hidden platypus.</p>',
    "/copy": article_routes()["/mars"],
    "/docs/notes.txt": Reply("Notes on a rare bird.", headers=OLD, type="text/plain"),
    "/ru": page(title="Перелёт", text="Осенью птицы улетают на юг."),
    "/zh": page(title="候鸟", text="每年秋天鸟类迁徙到南方。"),
    "/dated": '<meta property="article:published_time" content="2019-05-04"><p>An old bird.</p>',
}


def crawl_of(site, out, *paths, **options):
    return lagotto.crawl([site.url, *(site.origin + p for p in paths)], out, delay=0, **options)


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    site = Site(article_routes() | EXTRAS)
    crawl = crawl_of(site, tmp_path_factory.mktemp("search") / "crawl", "/extras")
    site.close()
    crawl.categorize(text=KEYWORD_TREE, model="none")
    return crawl


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("migration", {"swallow"}),
        ("ORBITING moon", {"mars", "comet"}),
        ("+orbit +moon", {"mars"}),
        ('"bird of prey"', {"eagle"}),
        ('"prey of bird"', set()),
        ("plumage -recipe", {"eagle"}),
        ('plumage -"dark plumage"', {"goose"}),
        ("птица", {"ru"}),
        ("迁徙", {"zh"}),
        ("徙迁", set()),
        ("bird type:txt", {"notes.txt"}),
        ("plumage -category:Cooking", {"eagle"}),
        ("category:Space", {"mars", "comet"}),
    ],
)
def test_queries(crawl, query, found):
    results = crawl.search(query)
    assert (set(names(results)), results.total) == (found, len(found))


def test_filters(crawl):
    def found(**filters):
        return set(names(crawl.search("bird", **filters)))

    host = crawl.seeds[0].split("/")[2]
    assert found(site=host) == found(site="127.0.0.1") == found() != set()
    assert found(site=f"{host}/docs/") == found(type="text/plain,pdf") == {"notes.txt"}
    assert found(site="example.org") == found(site=f"{host}/doc") == set()
    assert found(type="html") == found() - {"notes.txt"}
    assert found(category="cooking") == {"goose"}
    assert found(category="Nature") >= {"eagle", "swallow"}
    assert found(since="2021", until="2021-03-01") == {"notes.txt"}
    assert found(until="2020") == {"dated"}
    assert found(since="1d") == found() - {"dated", "notes.txt"}


def test_the_snippet_is_plain_text_with_the_places_of_the_matches(crawl):
    (result,) = crawl.search("migrating")
    title, sentence = ARTICLES["swallow"]
    assert result.title == title and result.snippet.startswith(sentence)
    assert [result.snippet[start:end] for start, end in result.highlights] == ["migrate"]


def test_a_url_that_was_never_fetched_is_found_by_its_anchors_and_marked(crawl):
    results = {result.url: result for result in crawl.search("zebra")}
    atlas = results["http://elsewhere.invalid/atlas.pdf"]
    assert (atlas.fetched, atlas.title, atlas.pagerank) == (False, "zebra atlas", 0)
    assert names(crawl.search("zebra", fetched=True)) == ["extras"]
    assert names(crawl.search("zebra", type="pdf")) == ["atlas.pdf"]


def test_an_anchor_counts_for_the_page_that_its_link_redirects_to(crawl):
    assert set(names(crawl.search("quokka"))) == {"extras", "tax"}


def test_noindex_pages_duplicates_and_dead_links_are_left_out(crawl):
    assert not crawl.search("platypus")
    assert len(crawl.search("planet")) == 1
    assert names(crawl.search("vanished")) == ["extras"]


def test_paging_walks_through_the_same_order(crawl):
    everything = crawl.search("bird orbit recipe", limit=100)
    paged = [
        r for n in range(0, 12, 3) for r in crawl.search("bird orbit recipe", limit=3, offset=n)
    ]
    assert paged == everything and len(everything) > 6
    assert [r.score for r in everything] == sorted((r.score for r in everything), reverse=True)


@hypothesis_settings(max_examples=150)
@given(
    st.lists(
        st.text(max_size=5)
        | st.sampled_from([*'"-+ ()*:\\\0\ud800', "AND ", "NOT ", "bird ", "site:", "since:"]),
        max_size=8,
    ).map("".join)
)
def test_any_query_gives_results_or_a_clear_message(crawl, query):
    try:
        results = crawl.search(query)
    except lagotto.UsageError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert len(results) == min(10, results.total)


def test_meaning_finds_a_page_that_shares_no_word_with_the_query(crawl):
    model()
    assert not crawl.search("solar system").total
    assert set(names(crawl.search("solar system", mode="meaning", limit=2))) == {"mars", "comet"}
    assert names(crawl.search("solar system -planet", mode="meaning", limit=1)) == ["comet"]
    both = names(crawl.search("solar system quokka", mode="both"))
    assert {"mars", "tax"} <= set(both) and "copy" not in both


def test_sketches_find_the_same_best_page_as_comparing_all(crawl, monkeypatch):
    model()
    exact = names(crawl.search("solar system", mode="meaning", limit=1))
    monkeypatch.setattr(retrieval, "_CANDIDATES", 4)
    assert names(crawl.search("solar system", mode="meaning", limit=1)) == exact


def test_meaning_without_a_model_says_what_to_do(crawl):
    with pytest.raises(lagotto.LagottoError, match="--mode words"):
        crawl.search("bird", mode="meaning", model="none")


@pytest.mark.parametrize("pool", [1, 1000])
def test_pagerank_breaks_ties_and_sort_rank_puts_the_latest_change_first(
    serve, out, monkeypatch, pool
):
    def owl(word, year, *links):
        modified = {"Last-Modified": f"Mon, 01 Mar {year} 10:00:00 GMT"}
        return Reply(page(*links, title="Owl", text=f"An owl of the {word}."), headers=modified)

    others = {f"/{n}": page("/cited", text=f"owl {word} " * 20) for n, word in enumerate("ab")}
    owls = {"/old": owl("barn", 2001), "/new": owl("snow", 2020), "/mid": owl("wood", 2010)}
    owls["/cited"] = owl("moor", 1999)
    crawl = crawl_of(serve({"/": page(*owls, *others)} | owls | others), out)
    assert names(crawl.search('"owl of the"'))[0] == "cited"
    monkeypatch.setattr(retrieval, "_BLENDED", pool)
    assert names(crawl.search('"owl of the"', sort="rank")) == ["cited", "new", "mid", "old"]
    assert names(crawl.search("owl", sort="rank", limit=1)) == ["cited"]
    assert names(crawl.search("snow owl", sort="rank")) == ["new"]


def test_the_index_catches_up_and_reads_only_what_is_new(serve, out):
    crawl = crawl_of(serve(article_routes()), out, max_pages=9)
    assert not crawl.search("interest")
    lagotto.resume(out, max_pages=10)
    totals = set()
    found = crawl.search("interest", progress=lambda task, done, total: totals.add(total))
    assert (names(found), found[0].fetched, totals) == (["tax"], True, {1})
    crawl.search("interest", progress=lambda *told: pytest.fail("indexed again"))


@pytest.mark.parametrize("pruned", [False, True])
def test_the_index_follows_new_versions_and_pages_that_are_gone(serve, out, pruned):
    site = serve(article_routes())
    site.routes["/soup"] += ' <a href="/tax">quokka</a>'
    crawl = crawl_of(site, out)
    assert set(names(crawl.search("quokka telescope"))) == {"soup", "tax", "comet"}
    site.routes["/soup"] = page(title="Gazpacho", text="A cold dish of tomatoes.")
    del site.routes["/comet"]
    for _ in range(3):
        crawl.refresh("100%", policy="round-robin")
    if pruned:
        crawl.prune(keep=1)
    assert not crawl.search("quokka telescope onion")
    assert names(crawl.search("tomato")) == ["soup"]
    assert "comet" not in names(crawl.rank())


def test_meaning_follows_a_new_version(serve, out):
    model()
    site = serve(article_routes())
    crawl = crawl_of(site, out)
    assert "soup" not in names(crawl.search("soccer", mode="meaning"))
    site.routes["/soup"] = page(title="Cup final", text="The striker scored the winning goal.")
    crawl.refresh("100%", policy="round-robin")
    assert names(crawl.search("soccer", mode="meaning"))[0] == "soup"


def test_a_pruned_site_leaves_the_index_with_its_anchors(serve, out):
    kept = serve({"/": page(text="An egret.")})
    dropped = serve({"/": f'<p>An ibis.</p><a href="{kept.url}">quokka</a>'})
    crawl = crawl_of(dropped, out)
    assert crawl.search("quokka").total == 2
    crawl.prune(site=dropped.url)
    assert [result.url for result in crawl.search("quokka ibis egret")] == [kept.url]
    assert not crawl.search("quokka")


def test_search_works_while_the_crawl_runs(serve, out):
    asked, go_on = threading.Event(), threading.Event()

    def last(hit):
        asked.set()
        go_on.wait(60)
        return text("A late lapwing.")

    site = serve({"/": page("/last", text="An early egret."), "/last": last})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(crawl_of, site, out)
        try:
            assert asked.wait(60)
            crawl = lagotto.open(out)
            crawl.categorize(text='[[category]]\npath = "Egret"', model="none")
            crawl.categorize(model="none")
            assert crawl.running and names(crawl.search("egret", category="Egret")) == [""]
        finally:
            go_on.set()
    assert names(running.result().search("lapwing")) == ["last"]


def remove_a_segment(index):
    next(index.rglob("*.idx")).unlink()


def cut_every_file(index):
    for file in filter(lambda path: path.is_file(), index.rglob("*")):
        file.write_bytes(file.read_bytes()[:20])


def spoil_the_stored_text(index):
    for file in index.rglob("*.store"):
        file.write_bytes(b"\xff" * 40 + file.read_bytes()[40:])


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, remove_a_segment, cut_every_file, spoil_the_stored_text]
)
def test_a_lost_or_damaged_index_is_rebuilt(crawl, out, damage):
    expected = crawl.search("bird")
    shutil.copytree(crawl.path, out)
    damage(out / "index")
    assert set(names(lagotto.open(out).search("bird"))) == set(names(expected))


def test_the_index_of_another_crawl_is_not_believed(crawl, serve, out):
    crawl.search("bird")
    other = crawl_of(serve({"/": page(text="Only an egret.")}), out)
    shutil.copytree(crawl.path / "index", out / "index", dirs_exist_ok=True)
    assert (other.search("bird").total, other.search("egret").total) == (0, 1)


def test_an_interrupted_indexing_goes_on_later(serve, out):
    def interrupt(task, done, total):
        raise KeyboardInterrupt

    crawl = crawl_of(serve(article_routes()), out)
    with pytest.raises(KeyboardInterrupt):
        crawl.search("bird", progress=interrupt)
    assert set(names(crawl.search("bird"))) == {"eagle", "swallow", "goose"}


def test_an_interrupted_indexing_keeps_what_it_committed(serve, out, monkeypatch):
    def interrupt(task, done, total):
        if task == "Indexing":
            left.append(total - done)
            if done:
                raise KeyboardInterrupt

    monkeypatch.setattr("lagotto.search.text_index._COMMIT_EVERY", 4)
    crawl, left = crawl_of(serve(article_routes()), out), []
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            crawl.search("bird", progress=interrupt)
    assert left == [10, 6, 6, 2]


def test_several_processes_can_build_the_index_at_once(serve, out):
    crawl_of(serve(article_routes()), out)
    command = [sys.executable, "-m", "lagotto", "search", out, "plumage", "-recipe", "--json"]
    with ThreadPoolExecutor(3) as pool:
        outputs = set(pool.map(subprocess.check_output, [command] * 3))
    (row,) = map(json.loads, outputs)
    assert row["url"].endswith("/eagle") and {"title", "snippet", "score"} <= row.keys()


@pytest.mark.parametrize(
    "fault", [lagotto.UsageError("a wrong option"), ValueError("a bug"), sqlite3.DatabaseError()]
)
@pytest.mark.parametrize(
    "place",
    ["search.snippets.make_snippet", "search.text_index._has_waiting", "search.anchors.waiting"],
)
def test_an_error_that_is_no_damage_deletes_nothing(crawl, out, monkeypatch, place, fault):
    def fail(*arguments):
        raise fault

    crawl.search("bird")
    shutil.copytree(crawl.path, out)
    copy = lagotto.open(out)
    if place.endswith(".waiting"):  # Only an index that has to catch up gets there.
        monkeypatch.setattr("lagotto.search.text_index._has_waiting", lambda ledger: True)
    marks = [kind / "mark" for kind in (out / "index").iterdir() if kind.is_dir()]
    for mark in marks:
        mark.touch()
    monkeypatch.setattr(f"lagotto.{place}", fail)
    with pytest.raises(type(fault)) as raised:
        copy.search("bird")
    assert raised.value is fault
    assert marks and all(mark.exists() for mark in marks)


def test_a_ledger_that_is_damaged_past_its_first_pages_is_rebuilt(crawl, out):
    expected = crawl.search("bird")
    shutil.copytree(crawl.path, out)
    (ledger,) = out.glob("index/words-*/ledger.sqlite")
    with contextlib.closing(sqlite3.connect(ledger)) as db:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        number, size = db.execute(query, ["waiting"]).fetchone()
    with ledger.open("r+b") as file:
        file.seek((number - 1) * size)
        file.write(b"\xff" * size)
    assert set(names(lagotto.open(out).search("bird"))) == set(names(expected))
