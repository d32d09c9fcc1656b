"""Filters beside SciPy and OpenCV; rolling statistics beside Bottleneck, polars and pandas."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from support import ALL_THREADS, Call, Job, Session, library, main

from gpusort._testing.inputs import Array

DTYPES = ("uint16", "float32", "float64")
# SciPy takes seconds for each megapixel of a large window, so those get a smaller image.
LARGE_IMAGE, IMAGE, VOLUME = (1024, 1024), (512, 512), (64, 64, 64)
BOXES = [
    *((LARGE_IMAGE, size) for size in (3, 5, 7, (3, 9), (15, 3))),
    *((IMAGE, size) for size in (9, 15, 31)),
    *((VOLUME, size) for size in (3, 5, (3, 7, 7))),
]
SERIES, TABLE = (500_000,), (1200, 2000)
WINDOWS = (5, 21, 101, 1001, 10_001)


def noise(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).standard_normal(shape)


def picture(session: Session, shape: tuple[int, ...], dtype: str) -> Array:
    """Noise over broad waves, which integers hold with many ties."""
    shape = session.shape(*shape)
    a = noise(shape) + 2 * np.sin(sum(np.indices(shape, sparse=True)) / 100)
    if np.dtype(dtype).kind == "u":
        a = (a / 16 + 0.5) * np.iinfo(dtype).max
    return a.astype(dtype)


def disk(width: int) -> Array:
    x = np.arange(width) - width // 2
    return np.asarray(np.hypot(x, x[:, None]) <= width / 2)


def box(op: str, a: Array, *args: Any, size: Any, **options: Any) -> Job:
    job = Job(op, a, *args, size=size, **options)
    return job if np.isscalar(size) else job.noted(f"size={'x'.join(map(str, size))}")


def filters(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        for dtype in DTYPES[:1] if session.is_quick else DTYPES:
            for shape, size in BOXES:
                yield box("median_filter", picture(session, shape, dtype), size=size)
            image = picture(session, IMAGE, dtype)
            yield Job("median_filter", image, footprint=disk(15)).noted("a disk of 15")
            yield box("percentile_filter", image, 10, size=5)
            yield box("percentile_filter", image, 75, size=15)
            yield box("rank_filter", image, 1, size=9)

    session.compare("One thread: filters", jobs(), ["scipy"])


def opencv(session: Session) -> None:
    cases = [*product(("uint16", "float32"), (3, 5)), *product(["uint8"], (3, 5, 7, 15, 31))]
    jobs = (
        box("median_filter", picture(session, LARGE_IMAGE, dtype), size=size, mode="nearest")
        for dtype, size in cases
    )
    session.compare("One thread: the filters that OpenCV has", jobs, ["opencv"])


def large_windows(session: Session) -> None:
    image, volume = (picture(session, it, "float32") for it in [(2048, 2048), (128, 128, 128)])
    count = 1 if session.is_quick else None
    jobs = [box("median_filter", image, size=size) for size in (61, 101, 301)[:count]]
    jobs += [box("median_filter", volume, size=size) for size in (9, 15, 31)[:count]]
    for width in (31, 101)[:count]:
        jobs.append(Job("median_filter", image, footprint=disk(width)).noted(f"a disk of {width}"))
    for job in jobs:
        job.verify = None
    session.compare("One thread: large windows", jobs)


def all_threads(session: Session) -> None:
    image = picture(session, (4096, 4096), "float32")
    jobs = (box("median_filter", image, size=size) for size in (3, 5, 7, 15, 31))
    session.compare("Filters by thread count", jobs, threads=(1, ALL_THREADS))


def zigzag(shape: tuple[int, ...]) -> Array:
    """Each value is a new extreme, high and low in turn, so the median jumps at every step."""
    steps = np.indices(shape)[0]
    return np.asarray((steps + 1.0) * (-1) ** steps)


def with_nan(shape: tuple[int, ...]) -> Array:
    return np.where(np.random.default_rng(1).random(shape) < 0.05, np.nan, noise(shape))


PATTERNS: dict[str, Callable[[tuple[int, ...]], Array]] = {
    "noise": noise,
    "5% NaN": with_nan,
    "walk": lambda shape: noise(shape).cumsum(0),
    "ties": lambda shape: np.round(2 * noise(shape)),
    "zigzag": zigzag,
}


def in_polars(op: str, a: Array, *args: Any) -> Call | None:
    """Polars skips nulls, not NaN. Its frame is made before the clock starts, and left as one."""
    if not (polars := library("polars")):
        return None
    frame = polars.DataFrame(a.reshape(len(a), -1), orient="row").fill_nan(None)
    options = {"interpolation": "linear"} if op == "rolling_quantile" else {}
    *q, window = args
    expression = getattr(polars.all(), op)(*q, window_size=window, min_samples=1, **options)
    return partial(frame.select, expression)


def rolling_jobs(session: Session, op: str, *q: float) -> Iterator[Job]:
    bottleneck = library("bottleneck")
    for shape, (name, pattern) in product((SERIES, TABLE), PATTERNS.items()):
        a = pattern(session.shape(*shape))
        for window in (it for it in WINDOWS[: 1 if session.is_quick else None] if it <= len(a)):
            job = Job(op, a, *q, window, axis=0, min_periods=1).noted(name)
            job.against(polars=in_polars(op, a, *q, window))
            # Bottleneck scales its ranks. Its time grows with the window, and passes pandas'.
            if op == "rolling_rank" and bottleneck and window < 1001:
                job.against(bottleneck=partial(bottleneck.move_rank, a, window, 1, 0))
            yield job


def rolling_medians(session: Session) -> None:
    jobs = rolling_jobs(session, "rolling_median")
    session.compare("One thread: rolling medians", jobs, ["bottleneck", "pandas"])


def rolling_quantiles(session: Session) -> None:
    jobs = rolling_jobs(session, "rolling_quantile", 0.83)
    session.compare("One thread: rolling quantiles", jobs, ["pandas"])


def rolling_ranks(session: Session) -> None:
    session.compare("One thread: rolling ranks", rolling_jobs(session, "rolling_rank"), ["pandas"])


if __name__ == "__main__":
    rolling = (rolling_medians, rolling_quantiles, rolling_ranks)
    main(__doc__, filters, opencv, large_windows, all_threads, *rolling)
