"""Each strategy, through the real engine, on a graph where it differs from the rest."""

import itertools

import pytest

import lagotto
from lagotto.core.errors import UsageError
from lagotto.focus.strategies import STRATEGIES
from lagotto.focus.strategies.fish import Fish
from tests.support.server import page

BLIND = ["bfs", "dfs", "path-ascending", "random-walk", "backlinks", "pagerank"]
FOCUSED = [name for name in STRATEGIES if name not in (*BLIND, "learn")]
TREE = {"A": "B C", "B": "D E F", "C": "G H"}
HUNT = {"target_text": "truffle"}


def routes(graph, finds="", texts=None):
    """`graph` maps a name to the names it links to. A link `name=words` has its own anchor."""
    links = {name: [link.partition("=") for link in out.split()] for name, out in graph.items()}
    names = {*graph, *(target for out in links.values() for target, _, _ in out)}
    return {
        f"/{name}": f"<title>{name}</title><p>{'truffle' * (name in finds.split())} "
        f"{(texts or {}).get(name, '')} page {number}</p>"
        + "".join(
            f'<p><a href="/{to}">{words or "more"}</a>' for to, _, words in links.get(name, [])
        )
        for number, name in enumerate(sorted(names))
    }


@pytest.fixture
def order(serve, tmp_path):
    """Crawls a graph from its first page, and returns the names in the order of fetching."""
    folders = (tmp_path / str(number) for number in itertools.count())

    def crawl(strategy, graph, finds="", texts=None, **settings):
        site = serve(routes(graph, finds, texts))
        start = site.url + next(iter(graph))
        options = {"strategy": strategy, "delay": 0, "model": "none", **settings}
        lagotto.crawl(start, out=next(folders), **options)
        return [path[1:] for path in site.paths]

    return crawl


def test_breadth_first_takes_the_oldest_link(order):
    assert order("bfs", TREE) == list("ABCDEFGH")


def test_depth_first_takes_the_newest_pages_links_in_page_order(order):
    assert order("dfs", TREE) == list("ABDEFCGH")


def test_path_ascending_adds_every_parent_folder(order):
    assert order("path-ascending", {"a/b/c.html": ""}) == ["a/b/c.html", "a/b/", "a/", ""]


def test_a_random_walk_mostly_follows_links_and_repeats_by_its_seed(order):
    graph = {f"p{n}": " ".join(f"p{n * k % 101}" for k in (2, 3, 5, 7, 11)) for n in range(1, 101)}
    first, again, other = (
        order("random-walk", graph, random_seed=s, max_pages=40) for s in (1, 1, 2)
    )
    assert first == again != other
    assert 25 <= sum(b in graph[a].split() for a, b in itertools.pairwise(first)) < 39


def test_backlinks_takes_the_most_cited_link(order):
    assert order("backlinks", {"A": "B C D", "B": "E D"}) == list("ABDCE")


def test_pagerank_prefers_one_strong_link_to_two_weak_ones(order):
    graph = {"A": "B C", "B": "C w1 w2 w3 w4 w5 X", "C": "Y", "Y": "Z"}
    assert order("pagerank", graph)[:5] == list("ABCYZ")
    assert order("backlinks", graph)[3] == "w1"


def test_parent_takes_the_links_of_a_relevant_page(order):
    graph = {"A": "B C D", "C": "G H", "B": "E"}
    assert order("parent", graph, finds="C", **HUNT) == list("ABCGHDE")


def test_anchor_takes_the_link_that_names_the_topic(order):
    graph = {"A": "B C D=truffles", "D": "E F=truffle"}
    assert order("anchor", graph, topic="truffles") == list("ADFBCE")


def test_anchor_reads_the_words_around_a_link(serve, out):
    dull = "<p>The timetable is <a href=/bus>here</a>.</p><p>" + "Nothing new. " * 40
    site = serve({"/": dull + "<p>More on truffles is <a href=/t>here</a>.", "*": page()})
    lagotto.crawl(site.url, out=out, strategy="anchor", topic="truffles", delay=0, model="none")
    assert site.paths == ["/", "/t", "/bus"]


def test_without_a_topic_anchor_learns_its_query_from_finds(order):
    graph = {"A": "oak1 B", "B": "C D oak2=oak"}
    assert order("anchor", graph, finds="oak1", **HUNT)[:4] == ["A", "oak1", "B", "oak2"]


def test_fish_sends_more_links_to_the_front_from_a_find_and_starves_dull_branches(
    order, monkeypatch
):
    monkeypatch.setattr(Fish, "width", 2)
    graph = {"A": "B C X", "B": "D", "D": "E", "C": "F G H I"}
    assert order("fish", graph, finds="C", **HUNT) == list("ABDCFGHXEI")


def test_shark_passes_relevance_on_through_dull_pages_by_halves(order):
    graph = {"A": "B X", "B": "C D", "C": "E", "E": "F"}
    assert order("shark", graph, finds="B", **HUNT) == list("ABCDEFX")
    assert order("parent", graph, finds="B", **HUNT) == list("ABCDXEF")


def test_page_bayes_follows_a_page_that_reads_like_the_finds(order):
    graph = {"A": "f1", "f1": "f2", "f2": "f3", "f3": "dull like", "dull": "X", "like": "Y"}
    texts = dict.fromkeys(["f1", "f2", "f3", "like"], "oak hazel roots soil") | {"dull": "bus fare"}
    assert order("page-bayes", graph, "f1 f2 f3", texts, **HUNT)[-2:] == ["Y", "X"]
    assert order("parent", graph, "f1 f2 f3", texts, **HUNT)[-2:] == ["X", "Y"]


def test_url_bayes_rewards_the_terms_on_the_path_to_a_find(order):
    graph = {"A": "wood/1 town/1 town/2 wood/2", "wood/1": "find"}
    fetched = order("url-bayes", graph, finds="find", **HUNT)
    assert fetched.index("find") + 1 == fetched.index("wood/2") < fetched.index("town/2")


def test_url_bayes_gives_up_a_branch_after_five_dull_steps(order):
    chain = {f"p{n}": f"p{n + 1}" for n in range(1, 9)}
    assert order("url-bayes", chain, hard_focus=True, **HUNT) == ["p1", "p2", "p3", "p4", "p5"]
    assert len(order("url-bayes", chain, finds="p3", hard_focus=True, **HUNT)) == 8


def test_context_graph_follows_a_page_that_reads_like_the_parents_of_finds(order):
    graph = {
        "A": "gate1 B",
        "gate1": "find",
        "B": "C",
        "C": "dull gate2",
        "dull": "X",
        "gate2": "Y",
    }
    texts = {"gate1": "stile and footpath", "gate2": "stile and footpath", "dull": "bus fare"}
    assert order("context-graph", graph, "find", texts, **HUNT)[-2:] == ["Y", "X"]
    assert order("page-bayes", graph, "find", texts, **HUNT)[-2:] != ["Y", "X"]


def test_q_learning_values_an_anchor_that_paid_off_two_links_later(order):
    graph = {"A": "B=stile C=road", "B": "D=dig", "C": "E=shop F=bank G=stile"}
    fetched = order("q-learning", graph, finds="D", **HUNT)
    assert fetched.index("G") < fetched.index("E")


@pytest.mark.parametrize("strategy", ["anchor", "shark", "q-learning"])
def test_hard_focus_fetches_only_what_looks_interesting(order, strategy):
    graph = {"A": "B C=truffles", "B": "D E F", "C": "G=truffles H"}
    assert order(strategy, graph, "C G", topic="truffles", hard_focus=True) == list("ACG")
    assert sorted(order(strategy, graph, "C G", topic="truffles")) == list("ABCDEFGH")


def test_min_score_moves_the_floor_of_hard_focus(order):
    graph = {"A": "B C=truffles"}
    assert order("anchor", graph, topic="truffles", min_score=0.95) == ["A"]


@pytest.mark.parametrize("strategy", BLIND)
def test_a_blind_order_refuses_hard_focus(order, strategy):
    with pytest.raises(UsageError, match=f"which {strategy} does not"):
        order(strategy, TREE, topic="truffles", hard_focus=True)


@pytest.mark.parametrize("strategy", FOCUSED)
def test_a_focused_order_asks_for_something_to_find(order, strategy):
    with pytest.raises(UsageError, match=f"{strategy} needs something to find"):
        order(strategy, TREE)


def test_a_mistyped_strategy_gets_the_nearest_name(order):
    with pytest.raises(UsageError, match="Did you mean 'shark'"):
        order("shrak", TREE)
