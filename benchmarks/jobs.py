"""Whole jobs on one thread, each beside every installed library that people use for it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from robust import clipping_job, sky
from searching import binning_job
from support import Job, Session, library, main
from windows import picture

from gpusort.bench import Report

PEERS = ("numpy", "bottleneck", "numbagg", "scipy", "opencv", "pandas", "polars", "pyarrow")


def jobs(session: Session) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    stack = sky(session, (25, 640, 640), "float32")
    yield clipping_job(stack, 0).named("Stack 25 images with sigma clipping")
    image = picture(session, (1024, 1024), "float32")
    yield Job("median_filter", image, size=7).named("Filter an image by a 7 x 7 median")
    walk = rng.standard_normal(session.size(2 * 10**6)).cumsum()
    yield Job("rolling_quantile", walk, 0.9, 250).named("Roll a quantile along a series")
    values = session.array((3 * 10**6,), "float64")
    labels = rng.integers(1000, size=values.size)
    yield Job("median", values, by=labels).named("Take the medians of 1,000 groups")
    yield binning_job(session).named("Put values into 100 equal-count bins")
    ranks = session.example("rankdata", (1250, 3000), 1, "float64", "some_missing")
    yield ranks.named("Rank each row of a table")
    yield session.example("lexsort", (3 * 10**6,), 0, "float64").named("Sort rows by two columns")
    yield Job("top_k", session.array((1000, 10**4)), 10).named("Find the top 10 of each row")


def draw_speed_ups(report: Report, path: Path) -> None:
    """A bar for each job, which names the fastest of the other libraries."""
    speed_ups, captions = {}, []
    for case, seconds in report.seconds(resident=False).items():
        ours = seconds.pop("gpusort cpu on 1")
        rival = min(seconds, key=seconds.__getitem__)
        speed_ups[case.label] = seconds[rival] / ours
        captions.append(f"{seconds[rival] / ours:.1f}x {rival}")
    figure, axes = library("matplotlib.pyplot").subplots(figsize=(8, 3.2), layout="constrained")
    bars = axes.barh(list(speed_ups), [it - 1 for it in speed_ups.values()], left=1)
    axes.bar_label(bars, captions, padding=4)
    axes.set(xscale="log", xlabel="Speed-up over the fastest other library, on one CPU thread")
    axes.set_xlim(1, 2.5 * max(speed_ups.values()))
    axes.xaxis.set_major_formatter("{x:.0f}x")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def whole_jobs(session: Session) -> None:
    report = session.compare("Whole jobs on one thread", jobs(session), PEERS)
    if session.plot:
        draw_speed_ups(report, session.plot)


if __name__ == "__main__":
    main(__doc__, whole_jobs)
