"""Sigma clipping, the MAD and weighted quantiles, beside astropy, Bottleneck and NumPy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from support import ALL_THREADS, Job, Session, library, main

from gpusort._testing.inputs import Array

# A stack of images, the boxes of a background estimate, and one whole image.
ROWS = ((25, 640, 640), 0), ((1024, 4096), 1), ((2048 * 2048,), 0)
QUANTILES = np.array([0.1, 0.5, 0.9])


def sky(session: Session, shape: tuple[int, ...], dtype: str) -> Array:
    """Noise about a constant level. One pixel in a hundred is hit by a cosmic ray or a star."""
    rng = np.random.default_rng(0)
    pixels = rng.normal(1000, 30, session.shape(*shape))
    pixels += (rng.random(pixels.shape) < 0.01) * rng.exponential(2000, pixels.shape)
    return pixels.astype(dtype)


def clipping_job(a: Array, axis: int, with_rivals: bool = True) -> Job:
    """The results of astropy are not checked, as it sums float32 in float32."""
    astropy = library("astropy.stats") if with_rivals else None
    clipped = astropy and partial(astropy.sigma_clipped_stats, a, axis=axis)
    return Job("sigma_clipped_stats", a, axis=axis).against(astropy=clipped)


def _mad_by_hand(bottleneck: Any, a: Array, axis: int) -> Any:
    return bottleneck.median(abs(a - np.expand_dims(bottleneck.median(a, axis), axis)), axis)


def _robust_jobs(session: Session, with_rivals: bool) -> Iterator[Job]:
    bottleneck = library("bottleneck") if with_rivals else None
    for shape, axis in ROWS:
        for dtype in "float32", "float64":
            a = sky(session, shape, dtype)
            yield clipping_job(a, axis, with_rivals)
            by_hand = bottleneck and partial(_mad_by_hand, bottleneck, a, axis)
            yield Job("median_abs_deviation", a, axis=axis).beside(bottleneck=by_hand)


def _weighted_jobs(session: Session, with_rivals: bool) -> Iterator[Job]:
    for shape, axis, is_shared in (
        ((365, 10**4), 0, True),
        ((1000, 4000), 1, False),
        ((4 * 10**6,), 0, False),
    ):
        a = session.array(shape, "float64")
        weights = np.random.default_rng(1).random(a.shape[axis] if is_shared else a.shape)
        options: dict[str, Any] = {"axis": axis, "method": "inverted_cdf", "weights": weights}
        job = Job("quantile", a, QUANTILES, **options).noted("with weights")
        yield job.beside(
            numpy=partial(np.quantile, a, QUANTILES, **options) if with_rivals else None
        )


def one_thread(session: Session) -> None:
    jobs = (job for each in (_robust_jobs, _weighted_jobs) for job in each(session, True))
    session.compare("One thread: robust and weighted statistics", jobs)


def all_threads(session: Session) -> None:
    jobs = (job for each in (_robust_jobs, _weighted_jobs) for job in each(session, False))
    session.compare(
        "Robust and weighted statistics by thread count", jobs, threads=(1, ALL_THREADS)
    )


def resident(session: Session) -> None:
    session.compare("Resident: robust statistics", _robust_jobs(session, False), where="resident")


if __name__ == "__main__":
    main(__doc__, one_thread, all_threads, resident)
