"""Draws a report's speeds."""

from itertools import cycle
from typing import Any

from .._support.optional import require
from ._cases import Case


def plot_panels(panels: dict[str, dict[Case, dict[str, float]]]) -> Any:
    """One panel for each title, with a line for each case and a marker for each library."""
    pyplot = require("matplotlib.pyplot", extra="bench")
    rows = [row for times in panels.values() for row in times.values()]
    libraries = dict.fromkeys(name for row in rows for name in row)
    styles = {
        name: {"color": f"C{index}", "marker": marker, "linestyle": "", "markersize": 7}
        for index, (name, marker) in enumerate(zip(libraries, cycle("osD^vP*X")))
    }
    heights = [0.7 + 0.27 * len(times) for times in panels.values()]
    figure, grid = pyplot.subplots(
        len(panels),
        squeeze=False,
        sharex=True,
        height_ratios=heights,
        figsize=(9, 0.6 + sum(heights)),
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
    grid[-1, 0].set_xlabel("million elements a second (further right is faster)")
    figure.legend(markers.values(), markers.keys(), loc="outside upper right", ncols=4)
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # A notebook would show it twice: as open, and as the cell's value.
    return figure
