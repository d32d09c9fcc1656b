"""The CPU backend beside NumPy, on one thread and on all of them.

To hold both to AVX2 on a processor with AVX-512, set GPUSORT_CPU_ISA=avx2 and
NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR".
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
from family import top_k_cpu
from session import Session, main, reference_shapes, show

import gpusort
from gpusort._testing.inputs import Array
from gpusort.bench._cases import Case
from gpusort.bench._contenders import Contender, Function, Gpusort
from gpusort.bench._numpy import Numpy
from gpusort.bench._report import SpeedUp

DTYPES: Sequence[str] = ("float32", "float64", "int32", "int64")
NARROW_DTYPES: Sequence[str] = ("bool", "int8", "uint8", "int16", "float16")
ROW_LENGTHS = (8, 13, 25, 50, 100, 300, 600, 1000, 3000, 10**4, 50_000, 300_000, 3 * 10**6, 10**7)
PATTERN_LENGTHS = (100, 10**4, 3 * 10**6)
PATTERNS = ("sorted", "nearly_sorted", "reversed", "few_values")
ONE_THREAD = Gpusort("cpu", threads=1)


class NumpyOnThreads(Contender):
    """NumPy's best: each thread of a waiting pool copies a block of rows and sorts it in place."""

    name = "numpy on a pool"

    def __init__(self, pool: ThreadPoolExecutor, threads: int) -> None:
        self._pool = pool
        self._threads = threads

    def function(self, case: Case) -> Function:
        """Sort along the last axis."""

        def sort_block(source: Array, target: Array) -> None:
            target[...] = source
            target.sort()

        def sort_blocks(a: Array) -> Array:
            out = np.empty_like(a)
            list(self._pool.map(sort_block, *(np.array_split(x, self._threads) for x in (a, out))))
            return out

        return sort_blocks


def in_rows(length: int, size: int = 10**6) -> tuple[int, int]:
    return max(1, size // length), length


def random_cases(session: Session, op: str) -> list[Case]:
    shapes = [(it.shape, it.axis) for it in reference_shapes(10**5) if math.prod(it.shape) <= 10**7]
    shapes += [(in_rows(length), 1) for length in ROW_LENGTHS]
    return [session.case(op, *shape, dtype) for dtype, shape in product(DTYPES, shapes)]


def with_timestamps(case: Case) -> Case:
    """A year of nanoseconds, in bursts of a second."""
    rng = np.random.default_rng(0)
    bursts = 17 * 10**17 + rng.integers(365 * 86400 * 10**9, size=1000)
    stamps = rng.choice(bursts, case.shape) + rng.integers(10**9, size=case.shape)
    return replace(case, pattern="timestamps", given=stamps)


def with_zipf(case: Case) -> Case:
    """A few values fill most of the row, and a long tail of rare ones the rest."""
    ranks = np.random.default_rng(0).zipf(1.5, case.shape)
    return replace(case, pattern="zipf", given=ranks.astype(case.dtype))


def pattern_cases(session: Session, op: str) -> list[Case]:
    inputs = [
        *product(DTYPES, PATTERNS),
        *((dtype, "some_missing") for dtype in DTYPES if dtype.startswith("float")),
        *((dtype, "clusters") for dtype in DTYPES if dtype.endswith("64")),
        *((dtype, "random") for dtype in NARROW_DTYPES),
    ]
    shapes = [in_rows(length) for length in PATTERN_LENGTHS]
    cases = [session.case(op, shape, 1, *each) for each, shape in product(inputs, shapes)]
    cases += [with_zipf(session.case(op, shape, 1, it)) for it, shape in product(DTYPES, shapes)]
    return cases + [with_timestamps(session.case(op, shape, 1, "int64")) for shape in shapes]


def beside(
    session: Session, title: str, cases: list[Case], ours: Contender, *others: Contender
) -> None:
    report = session.run(cases, [*others, ours])
    speed_ups = [SpeedUp(f"over {other.name}", ours.name, [other.name]) for other in others]
    show(report.table(False, speed_ups, title))


def sort(session: Session) -> None:
    beside(session, "One thread: sort", random_cases(session, "sort"), ONE_THREAD, Numpy())


def argsort(session: Session) -> None:
    cases = random_cases(session, "argsort")
    beside(session, "One thread: argsort", cases, ONE_THREAD, Numpy(), Numpy(stable=True))


def sort_patterns(session: Session) -> None:
    cases = pattern_cases(session, "sort")
    beside(session, "One thread: sort of patterns and narrow dtypes", cases, ONE_THREAD, Numpy())


def argsort_patterns(session: Session) -> None:
    cases = pattern_cases(session, "argsort")
    beside(session, "One thread: argsort of patterns and narrow dtypes", cases, ONE_THREAD, Numpy())


def small_calls(session: Session) -> None:
    cases = [
        session.case(op, (length,), dtype=dtype)
        for op, dtype, length in product(("sort", "argsort"), DTYPES, (10, 30, 100, 300, 1000))
    ]
    beside(session, "Small calls with default arguments", cases, Gpusort(None), Numpy())


def many_rows(session: Session) -> None:
    cases = [session.case("sort", in_rows(10**power, 10**8)) for power in range(2, 7)]
    threads = gpusort.get_num_threads()
    with ThreadPoolExecutor(threads) as pool:
        beside(session, "All threads: rows", cases, Gpusort("cpu"), NumpyOnThreads(pool, threads))


def one_row(session: Session) -> None:
    cases = [session.case("sort", (10**power,)) for power in range(5, 9)]
    beside(session, "All threads: one row", cases, Gpusort("cpu"), Numpy())


def fill(session: Session) -> None:
    cases = [session.case("fill", (10**power,)) for power in range(3, 9)]
    beside(session, "All threads: fill", cases, Gpusort(None), Numpy())


if __name__ == "__main__":
    one_thread = (sort, argsort, sort_patterns, argsort_patterns, top_k_cpu)
    main(__doc__, *one_thread, small_calls, many_rows, one_row, fill)
