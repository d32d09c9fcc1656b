"""The CPU backend's sorts beside NumPy's, on one thread and on all of them.

To hold both to AVX2 on a processor with AVX-512, set GPUSORT_CPU_ISA=avx2 and
NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR".
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

import numpy as np
from support import ALL_THREADS, Job, Session, main
from support.reference_shapes import reference_shapes

import gpusort
from gpusort._testing.inputs import Array

DTYPES = ("float32", "float64", "int32", "int64")
NARROW_DTYPES = ("bool", "int8", "uint8", "int16", "float16")
ROW_LENGTHS = (8, 13, 25, 50, 100, 300, 600, 1000, 3000, 10**4, 50_000, 300_000, 3 * 10**6, 10**7)
PATTERNS = ("sorted", "nearly_sorted", "reversed", "few_values")


def in_rows(length: int, size: int = 10**6) -> tuple[int, int]:
    return max(1, size // length), length


def random_jobs(session: Session, op: str) -> Iterator[Job]:
    shapes = [(it.shape, it.axis) for it in reference_shapes(10**5, 10**7 + 1)]
    shapes += [(in_rows(length), 1) for length in ROW_LENGTHS]
    return (session.example(op, *shape, dtype) for dtype, shape in product(DTYPES, shapes))


def timestamps(shape: tuple[int, ...]) -> Array:
    """A year of nanoseconds, in bursts of a second."""
    rng = np.random.default_rng(0)
    bursts = 17 * 10**17 + rng.integers(365 * 86400 * 10**9, size=1000)
    return rng.choice(bursts, shape) + rng.integers(10**9, size=shape)


def pattern_jobs(session: Session, op: str) -> Iterator[Job]:
    inputs = [
        *product(DTYPES, PATTERNS),
        *((dtype, "some_missing") for dtype in DTYPES if dtype.startswith("float")),
        *((dtype, "clusters") for dtype in DTYPES if dtype.endswith("64")),
        *((dtype, "random") for dtype in NARROW_DTYPES),
    ]
    for length in 100, 10**4, 3 * 10**6:
        shape = session.shape(*in_rows(length))
        yield from (session.example(op, shape, 1, *it) for it in inputs)
        zipf = np.random.default_rng(0).zipf(1.5, shape)
        yield from (Job(op, zipf.astype(dtype)).noted("zipf") for dtype in DTYPES)
        yield Job(op, timestamps(shape)).noted("timestamps")


def sort(session: Session) -> None:
    session.compare("One thread: sort", random_jobs(session, "sort"), ["numpy"])


def argsort(session: Session) -> None:
    jobs = random_jobs(session, "argsort")
    session.compare("One thread: argsort", jobs, ["numpy", "numpy stable"], each_peer=True)


def sort_patterns(session: Session) -> None:
    session.compare("One thread: sort of patterns", pattern_jobs(session, "sort"), ["numpy"])


def argsort_patterns(session: Session) -> None:
    session.compare("One thread: argsort of patterns", pattern_jobs(session, "argsort"), ["numpy"])


def with_indices(session: Session) -> None:
    jobs = (
        Job("sort_with_indices", a).against(argsort=partial(gpusort.argsort, a, device="cpu"))
        for a in (session.array(in_rows(10**power, 10**7)) for power in range(3, 7))
    )
    session.compare("One thread: values with indices, beside indices alone", jobs)


def small_calls(session: Session) -> None:
    jobs = (
        session.example(op, (length,), dtype=dtype)
        for op, dtype, length in product(("sort", "argsort"), DTYPES, (10, 30, 100, 300, 1000))
    )
    session.compare("Small calls with default arguments", jobs, ["numpy"], where="default")


def sort_on_pool(pool: ThreadPoolExecutor, a: Array) -> Array:
    """NumPy's best: each thread of a waiting pool copies a block of rows and sorts it in place."""

    def sort_block(source: Array, target: Array) -> None:
        target[...] = source
        target.sort()

    out = np.empty_like(a)
    list(pool.map(sort_block, *(np.array_split(it, ALL_THREADS) for it in (a, out))))
    return out


def many_rows(session: Session) -> None:
    arrays = (session.array(in_rows(10**power, 10**8)) for power in range(2, 7))
    with ThreadPoolExecutor(ALL_THREADS) as pool:
        jobs = (Job("sort", a).beside(numpy=partial(sort_on_pool, pool, a)) for a in arrays)
        session.compare("All threads: rows, beside NumPy on a pool", jobs, threads=ALL_THREADS)


def one_row(session: Session) -> None:
    jobs = (session.example("sort", (10**power,)) for power in range(5, 9))
    session.compare("All threads: one row", jobs, ["numpy"], threads=ALL_THREADS)


def fill(session: Session) -> None:
    jobs = (session.example("fill", (10**power,)) for power in range(3, 9))
    session.compare("All threads: fill", jobs, ["numpy"], where="default")


if __name__ == "__main__":
    one_thread = (sort, argsort, sort_patterns, argsort_patterns, with_indices)
    main(__doc__, *one_thread, small_calls, many_rows, one_row, fill)
