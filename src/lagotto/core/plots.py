"""Harvest curves: how much each strategy had found after each fetch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lagotto.core.errors import LagottoError, UsageError, import_extra

FORMATS = (".png", ".svg", ".pdf")
_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#8c6d31")
_SPECIAL = {
    "learn": {"color": "#d62728", "linewidth": 3, "zorder": 4},
    "bfs": {"color": "black", "linewidth": 2, "zorder": 3},
}

Curve = tuple[Sequence[float], Sequence[float]]
"""The x values and the y values."""


class Panel(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Mapping[str, Curve]


def check_plot(path: Path) -> None:
    """Fail before the work, not after it."""
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"--plot: the name must end in {', '.join(FORMATS)}.", "plot")
    if not path.parent.is_dir():
        raise UsageError(f"--plot: there is no folder {path.parent}.", "plot")
    import_extra("matplotlib.figure", "plot")


def draw(panels: Sequence[Panel], path: Path) -> None:
    """Draw the panels three to a row. A strategy looks the same in all of them."""
    columns = min(len(panels), 3)
    rows = -(-len(panels) // columns)
    size = (max(4.2 * columns, 8), 3.5 * rows if columns > 1 else 5)
    figure = import_extra("matplotlib.figure", "plot").Figure(size, layout="constrained")
    names = list(dict.fromkeys(name for panel in panels for name in panel.curves))
    styles, lines = _styles(names), {}
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        for name, curve in panel.curves.items():
            [lines[name]] = axes.plot(*curve, **styles[name])
        axes.set_title(panel.title, loc="left", fontsize=11, parse_math=False)
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label, xlim=(0, None), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    if len(panels) < rows * columns:
        spare = figure.add_subplot(rows, columns, rows * columns)
        spare.set_axis_off()
        spare.legend(lines.values(), lines, loc="center", ncols=2, frameon=False)
    else:
        figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
    try:
        figure.savefig(path, dpi=110)
    except OSError as error:
        raise LagottoError(f"Cannot write the plot {path}: {error.strerror}.") from error


def _styles(names: list[str]) -> dict[str, Mapping[str, Any]]:
    others = [name for name in names if name not in _SPECIAL]
    styles: dict[str, Mapping[str, Any]] = dict(_SPECIAL)
    for number, name in enumerate(others):
        turn, colour = divmod(number, len(_COLOURS))
        dashes = ("-", "--", ":")[turn % 3]
        styles[name] = {"color": _COLOURS[colour], "linestyle": dashes, "linewidth": 1.3}
    return styles
