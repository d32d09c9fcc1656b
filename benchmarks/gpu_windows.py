"""Filters and rolling functions on the GPU, beside cupyx.scipy.ndimage and beside the CPU."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, product

import numpy as np
from support import ALL_THREADS, Job, Session, library, main

from gpusort.bench._contenders import Gpusort

IMAGE = (4096, 4096)
VOLUME = (256, 256, 256)
DTYPES = ("float32", "uint16")


def trimmed(session: Session, jobs: Iterable[Job]) -> Iterable[Job]:
    """A quick run may be on a software driver, so it makes only each table's first call."""
    return islice(jobs, 1 if session.is_quick else None)


def medians(session: Session, shape: tuple[int, ...], *sides: int) -> Iterator[Job]:
    for side, dtype in product(sides, DTYPES):
        yield Job("median_filter", session.array(shape, dtype), size=side)


def small_windows(session: Session) -> None:
    jobs = [*medians(session, IMAGE, 3, 5, 7), *medians(session, VOLUME, 3, 5)]
    session.compare("Resident: small windows", trimmed(session, jobs), ["cupy"], where="resident")


def large_windows(session: Session) -> None:
    jobs = medians(session, IMAGE, 15, 31)
    session.compare("Resident: large windows", trimmed(session, jobs), ["cupy"], where="resident")


def other_windows(session: Session) -> None:
    """CuPy would need minutes for the largest of these."""
    image = session.array(IMAGE)
    y, x = np.ogrid[-7:8, -7:8]
    jobs = [
        Job("median_filter", image, footprint=x * x + y * y <= 49).named("a disk of 15"),
        Job("percentile_filter", image, 90, size=31),
        Job("median_filter", session.array(IMAGE, "float64"), size=31),
        Job("median_filter", session.array(IMAGE, pattern="some_missing"), 31, nan_policy="omit"),
    ]
    jobs += [Job("median_filter", image, size=side) for side in (45, 101, 301)]
    jobs += [Job("median_filter", session.array(VOLUME), size=side) for side in (9, 15)]
    session.compare("Resident: other windows", trimmed(session, jobs), where="resident")


def rolling(session: Session) -> None:
    """CuPy's 1-D filter has other ends and no mean of two middles, so it is only a yardstick."""
    series = session.array((10**7,))

    def beside_cupy(window: int) -> Job:
        job = Job("rolling_median", series, window)
        if cupy := session.cuda("cupy"):
            call = partial(library("cupyx.scipy.ndimage").median_filter, cupy.upload(series))
            job.against(cupy=cupy.finished(partial(call, window)))
        return job

    jobs = map(beside_cupy, (3, 4, 5, 10, 21, 51, 100, 101, 251))
    session.compare("Resident: rolling medians", trimmed(session, jobs), where="resident")
    others = [Job("rolling_median", series, window) for window in (1001, 10_001)]
    others.append(Job("rolling_quantile", series, [0.1, 0.9], 1001))
    others += [Job("rolling_rank", series, window) for window in (21, 1001)]
    others.append(Job("rolling_median", session.array((5000, 2000)), 101, axis=0))
    session.compare("Resident: other rolling windows", trimmed(session, others), where="resident")


def host_arrays(session: Session) -> None:
    """A NumPy array in and out."""
    jobs = [Job("median_filter", session.array(IMAGE), size=side) for side in (3, 7, 15, 31)]
    jobs.append(Job("rolling_median", session.array((10**7,)), 1001))
    for threads in dict.fromkeys([ALL_THREADS, min(4, ALL_THREADS)]):
        cpu = Gpusort("cpu", threads=threads)
        title = f"Host arrays through the GPU, beside the CPU, with {threads} threads"
        session.compare(title, trimmed(session, jobs), [cpu], where="gpu", threads=threads)


if __name__ == "__main__":
    main(__doc__, small_windows, large_windows, other_windows, rolling, host_arrays)
