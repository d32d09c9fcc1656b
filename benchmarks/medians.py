"""Medians and quantiles, beside Bottleneck, numbagg, NumPy, polars, torch and CuPy."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from support import ALL_THREADS, Job, Session, main

import gpusort
from gpusort._testing.inputs import make_offsets

STACKS = [((25, 640, 640), 0), ((1460, 60, 90), 0)]
ROWS = [((10**7 // length, length), -1) for length in (30, 100, 300, 1000, 3000, 10**4)]


def short_rows(session: Session) -> None:
    jobs = (
        Job(op, session.array(shape, pattern=pattern), axis=axis)
        for shape, axis in STACKS + ROWS
        for op, pattern in [("median", "random"), ("nanmedian", "some_missing")]
    )
    session.compare("One thread: medians", jobs, ["bottleneck", "numbagg"])


def quantiles(session: Session) -> None:
    shapes = [(10**7 // length, length) for length in (5, 100, 10**4, 10**6, 10**7)] + [(100,)]
    jobs = (session.example(*it) for it in product(("median", "quantile"), shapes))
    session.compare("One thread: medians and quantiles", jobs, ["numpy"])


def variants(session: Session) -> None:
    def jobs(folder: Path) -> Iterator[Job]:
        for number, (shape, axis) in enumerate(STACKS + ROWS[::3] + ROWS[-1:]):
            a = session.array(shape, pattern="some_missing")
            np.save(path := folder / f"{number}.npy", a)
            for job in (
                Job("nanmedian", np.load(path, mmap_mode="r"), axis=axis).noted("mapped"),
                Job("nanmedian", a.astype(">f4"), axis=axis),
                Job("median", np.ma.masked_invalid(a), axis=axis).noted("masked"),
                Job("nanquantile", a, 0.5, axis=axis, method="hazen"),
            ):
                yield job.against(plain=partial(gpusort.nanmedian, a, axis, device="cpu"))

    with tempfile.TemporaryDirectory() as folder:
        session.compare("One thread: other arrays and methods", jobs(Path(folder)))


def one_row(session: Session) -> None:
    arrays = (session.array(*it) for it in product([(10**6,), (10**7,)], ("float32", "float64")))
    jobs = (
        Job("median", a).against(partition=partial(np.partition, a, a.size // 2)) for a in arrays
    )
    session.compare("One thread: the median of one row", jobs)


def patterns(session: Session) -> None:
    jobs = (
        session.example("median", (3 * 10**6 // length, length), pattern=pattern)
        for pattern in ("sorted", "nearly_sorted", "constant", "few_values")
        for length in (1000, 30_000, 3 * 10**6)
    )
    session.compare("One thread: rows that are easy for NumPy", jobs, ["numpy"])


def ragged(session: Session) -> None:
    a = session.array((3 * 10**6,))
    offsets = np.unique(make_offsets(a.size, "poisson"))
    job = Job("median", a, offsets=offsets).noted(f"in {len(offsets) - 1:,} rows")
    session.compare("One thread: ragged rows", [job], ["polars"])


def all_threads(session: Session) -> None:
    shapes = [((10**8,), 0), ((25, 4 * 10**6), 0), ((10**6, 100), 0), ((10**5, 1000), 1)]
    jobs = (session.example("median", *it) for it in shapes)
    session.compare("Medians by thread count", jobs, threads=(1, ALL_THREADS))


def resident(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        shapes = [((25, 1_200_000), 0), ((30_000, 1000), 1), ((30, 10**6), 1), ((3 * 10**7,), 0)]
        for shape, axis in shapes:
            job = session.example("median", shape, axis)
            if torch := session.cuda("torch"):
                # Its median is the lower of the two middle elements, so it is not checked.
                x = torch.upload(job.args[0])
                job.against(
                    torch=torch.finished(partial(x.median, axis) if x.ndim > 1 else x.median)
                )
            yield job

    session.compare("Resident: medians", jobs(), ["cupy"], where="resident")


if __name__ == "__main__":
    one_thread = (short_rows, quantiles, variants, one_row, patterns, ragged)
    main(__doc__, *one_thread, all_threads, resident)
