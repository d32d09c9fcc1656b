"""Draws a report's speeds."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

from .._support.optional import require
from ._jobs import Case

# A contender takes the first of these that its name starts with.
_STYLES = {
    "gpusort cpu": ("tab:blue", "o"),
    "gpusort vulkan": ("tab:red", "o"),
    "gpusort": ("tab:purple", "o"),
    "numpy stable": ("darkgray", "s"),
    "numpy": ("black", "s"),
    "torch": ("tab:orange", "^"),
    "cupy": ("tab:green", "v"),
    "jax": ("tab:cyan", "D"),
    "bottleneck": ("tab:brown", "P"),
    "numbagg": ("tab:pink", "X"),
    "scipy": ("tab:olive", "<"),
    "astropy": ("orangered", "p"),
    "opencv": ("limegreen", "H"),
    "pandas": ("teal", ">"),
    "polars": ("goldenrod", "d"),
    "pyarrow": ("navy", "*"),
    "": ("gray", "h"),
}


def plot_panels(panels: dict[str, dict[Case, dict[str, float]]], hardware: str) -> Any:
    """One panel for each title, with a line for each case and a marker for each library."""
    pyplot = require("matplotlib.pyplot", extra="bench")
    ticker = require("matplotlib.ticker", extra="bench")
    styles = _styles(name for times in panels.values() for row in times.values() for name in row)
    heights = [0.7 + 0.27 * len(times) for times in panels.values()]
    figure, grid = pyplot.subplots(
        len(panels),
        squeeze=False,
        sharex=True,
        height_ratios=heights,
        figsize=(9, 1 + sum(heights)),
        layout="constrained",
    )
    markers = {}
    for axes, (title, times) in zip(grid[:, 0], panels.items(), strict=True):
        for place, (case, row) in enumerate(times.items()):
            for name, seconds in row.items():
                [markers[name]] = axes.plot(case.size / seconds / 1e6, place, **styles[name])
        axes.set_yticks(range(len(times)), [case.label for case in times])
        axes.set(title=title, xscale="log", ylim=(len(times) - 0.5, -0.5))
        axes.grid(alpha=0.3)
        # Plain numbers are short enough not to collide where the minor ticks get labels too.
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(ticker.LogFormatter(minor_thresholds=(2, 0.4)))
    grid[-1, 0].set_xlabel("million elements a second (further right is faster)")
    figure.supxlabel(hardware, size="small", wrap=True, parse_math=False)
    figure.legend([markers[name] for name in styles], styles, loc="outside upper right", ncols=5)
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # A notebook would show it twice: as open, and as the cell's value.
    return figure


def _styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """In the table's order. Contenders that share a style, as two GPUs do, are filled unalike."""
    styles: dict[str, dict[str, Any]] = {}
    each = dict.fromkeys(names)
    for start, (colour, marker) in _STYLES.items():
        alike = [name for name in each if name.startswith(start) and name not in styles]
        for name, fill in zip(alike, cycle(["full", "none", "left", "right"])):
            styles[name] = {"color": colour, "marker": marker, "fillstyle": fill, "ms": 7, "ls": ""}
    return styles
