"""The `learn` strategy. docs/focus.md tells how its parts work together."""

from lagotto.focus.learn.strategy import Learn

__all__ = ["Learn"]
