"""Crawl orders by name. Each is imported only when it is asked for."""

from collections.abc import Callable

from lagotto.core import plugins
from lagotto.core.protocols import Brief, Judge, Strategy

Maker = Callable[[Brief, Judge | None], Strategy]

STRATEGIES = {
    "bfs": f"{__name__}.bfs:BreadthFirst",
    "dfs": f"{__name__}.dfs:DepthFirst",
    "path-ascending": f"{__name__}.path_ascending:PathAscending",
    "random-walk": f"{__name__}.random_walk:RandomWalk",
    "backlinks": f"{__name__}.backlinks:Backlinks",
    "pagerank": f"{__name__}.pagerank:PageRank",
    "parent": f"{__name__}.parent:Parent",
    "anchor": f"{__name__}.anchor:Anchor",
    "fish": f"{__name__}.fish:Fish",
    "shark": f"{__name__}.shark:Shark",
    "page-bayes": f"{__name__}.page_bayes:PageBayes",
    "url-bayes": f"{__name__}.url_bayes:UrlBayes",
    "context-graph": f"{__name__}.context_graph:ContextGraph",
    "q-learning": f"{__name__}.q_learning:QLearning",
    "learn": "lagotto.focus.learn:Learn",
}


def strategy_class(name: str) -> Maker:
    """A built-in or plug-in strategy."""
    made: Maker = plugins.load("strategies", name, STRATEGIES, "strategy")
    return made


def make_strategy(name: str, brief: Brief, judge: Judge | None) -> Strategy:
    """`judge` is None when there is nothing to find."""
    return plugins.build(strategy_class(name), Strategy, brief, judge)
