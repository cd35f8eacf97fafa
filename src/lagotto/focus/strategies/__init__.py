"""Crawl orders by name. Each is imported only when it is asked for."""

from lagotto.core import plugins
from lagotto.core.protocols import Brief, Judge, Strategy

STRATEGIES = {
    "bfs": f"{__name__}.bfs:BreadthFirst",
    "dfs": f"{__name__}.dfs:DepthFirst",
    "learn": "lagotto.focus.learn:Learn",
}


def make_strategy(name: str, brief: Brief, judge: Judge | None) -> Strategy:
    """Build a built-in or plug-in strategy. `judge` is None when there is nothing to find."""
    strategy: Strategy = plugins.load("strategies", name, STRATEGIES, "strategy")(brief, judge)
    return strategy
