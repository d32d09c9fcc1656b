"""Draws the pictures of the recipes for filters and rolling quantiles into docs/images."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import gpusort

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def cleaned_image() -> Figure:
    """A ring and a bar, with hot pixels and a dead column."""
    rng = np.random.default_rng(0)
    y, x = np.indices((96, 128))
    ring = abs(np.hypot(x - 44, y - 48) - 26) < 8
    bar = (abs(x - 100) < 10) & (abs(y - 48) < 34)
    image = 0.15 + 0.5 * (ring | bar) + rng.normal(0, 0.03, x.shape)
    image[rng.random(x.shape) < 0.08] = 1
    image[:, 60:62] = np.nan
    cleaned = gpusort.median_filter(image, 5, nan_policy="omit")

    figure = Figure((6.4, 2.6), layout="constrained")
    titles = "Hot pixels and dead columns", 'median_filter(image, 5, nan_policy="omit")'
    for axes, shown, title in zip(figure.subplots(1, 2), (image, cleaned), titles, strict=True):
        axes.imshow(shown, "gray", vmin=0, vmax=1, interpolation="nearest")
        axes.set_title(title, fontsize=9)
        axes.set_axis_off()
    return figure


def rolling_band() -> Figure:
    """A random walk, measured with heavy-tailed errors."""
    rng = np.random.default_rng(3)
    series = rng.normal(0, 0.12, 1500).cumsum() + 0.6 * rng.standard_t(3, 1500)
    low, middle, high = gpusort.rolling_quantile(
        series, [0.1, 0.5, 0.9], 101, min_periods=20, center=True
    )

    figure = Figure((6.4, 2.4), layout="constrained")
    axes, steps = figure.subplots(), np.arange(series.size)
    axes.plot(steps, series, ".", color="0.6", markersize=1.5)
    axes.fill_between(steps, low, high, alpha=0.3, linewidth=0, label="10% to 90% of 101 values")
    axes.plot(steps, middle, label="Their median")
    axes.legend(frameon=False, fontsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0)
    return figure


if __name__ == "__main__":
    for draw in cleaned_image, rolling_band:
        draw().savefig(IMAGES / f"{draw.__name__}.png", dpi=110)
