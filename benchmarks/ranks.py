"""rankdata, lexsort and unique, beside Bottleneck, SciPy, polars, NumPy, pyarrow and CuPy."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
from support import Job, Session, main

import gpusort
from gpusort._testing.inputs import Array, make_offsets


def integers(session: Session, size: int, distinct: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).integers(distinct, size=session.size(size))


def ranks(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        yield session.example("rankdata", (1250, 3000), 1, "float64", "some_missing")
        yield session.example("rankdata", (1460, 60, 90), 0)
        for distinct in 1000, 10**6:
            a = integers(session, 3 * 10**6, distinct) / distinct
            yield Job("rankdata", a, axis=0).noted(f"of {distinct:,} values")

    session.compare("One thread: average ranks", jobs(), ["bottleneck", "scipy"], each_peer=True)


def ragged(session: Session) -> None:
    a = session.array((3 * 10**6,))
    offsets = np.unique(make_offsets(a.size, "poisson"))
    job = Job("rankdata", a, offsets=offsets).noted(f"in {len(offsets) - 1:,} rows")
    session.compare("One thread: ragged rows", [job], ["polars"])


def lexsort(session: Session) -> None:
    small = [integers(session, 3 * 10**6, most, most) for most in (20, 500)]
    edges = [integers(session, 4 * 10**6, 10**6, seed) for seed in (0, 1)]
    jobs = [
        Job("lexsort", [session.array((3 * 10**6,), "float64"), *small]).noted(
            "and two small keys"
        ),
        Job("lexsort", edges).noted("edges by two ids"),
    ]
    session.compare("One thread: lexsort", jobs, ["numpy", "pyarrow", "polars"])


def unique_jobs(session: Session, flags: Sequence[str], counts: Sequence[int]) -> Iterator[Job]:
    for distinct, flag in product(counts, flags):
        ids = np.random.default_rng(0).integers(2**62, size=session.size(distinct))
        a = ids[integers(session, 4 * 10**6, ids.size)]
        yield Job("unique", a, **{flag: True} if flag else {}).noted(f"of {ids.size:,} ids")


def inverse(session: Session) -> None:
    jobs = unique_jobs(session, ["return_inverse"], [10**power for power in range(1, 7)])
    session.compare("One thread: unique with the inverse", jobs, ["numpy"])


def options(session: Session) -> None:
    jobs = unique_jobs(session, ["", "return_counts", "return_index"], [10, 1000, 10**6])
    session.compare("One thread: unique with other options", jobs, ["numpy"])


def resident(session: Session) -> None:
    def lexsorts() -> Iterator[Job]:
        for distinct in 10**6, 2**63 - 1:
            keys = [integers(session, 3 * 10**7, distinct, seed) for seed in (0, 1)]
            yield Job("lexsort", keys).noted(f"twice, below {distinct:.0e}")

    def rankings() -> Iterator[Job]:
        for pattern, method in product(("random", "few_values"), ("average", "dense")):
            a = session.array((10**4, 3000), pattern=pattern)
            argsort = partial(gpusort.argsort, gpusort.to_device(a, session.device))
            yield Job("rankdata", a, method, axis=-1).noted(pattern).against(argsort=argsort)

    session.compare("Resident: lexsort", lexsorts(), ["cupy"], where="resident")
    session.compare("Resident: rankdata", rankings(), where="resident")


if __name__ == "__main__":
    main(__doc__, ranks, ragged, lexsort, inverse, options, resident)
