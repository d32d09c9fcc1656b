"""Looks for inputs on which the CPU backend is slow: patterns, dtypes, lengths and layouts.

Each table has a summary and its worst cells. A cell is the speed of one call relative to another,
by the least of several alternating runs. To hold both libraries to AVX2, see cpu.py.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple, TypeAlias

import numpy as np
from session import Session, main, show

import gpusort
from gpusort._support.table import Table, three_digits
from gpusort._testing.inputs import Array, make
from gpusort.bench._cases import Case
from gpusort.bench._contenders import Contender, Gpusort
from gpusort.bench._numpy import Numpy

Call: TypeAlias = Callable[[], object]
Pattern: TypeAlias = Callable[[tuple[int, int], str], Array]

DTYPES = ("float32", "float64", "int32", "int64")
SHORT = (2, 8, 32, 100, 300)
LONG = (1000, 4096, 20_000, 10**5, 10**6)
KEYS_IN_A_CELL = 200_000
CPU = Gpusort("cpu")


def random(shape: tuple[int, int], dtype: str) -> Array:
    if np.dtype(dtype).kind == "f":
        return np.random.default_rng(0).normal(size=shape).astype(dtype)
    return make(shape, dtype, "random")


def few(distinct: int, shape: tuple[int, int], dtype: str) -> Array:
    return np.random.default_rng(1).choice(random((1, distinct), dtype)[0], shape)


def zipf(shape: tuple[int, int], dtype: str) -> Array:
    return np.minimum(np.random.default_rng(0).zipf(1.3, shape), 2**31 - 1).astype(dtype)


def mostly_zeros(shape: tuple[int, int], dtype: str) -> Array:
    return np.where(np.random.default_rng(1).random(shape) < 0.99, 0, random(shape, dtype))


def rising(shape: tuple[int, int], dtype: str) -> Array:
    return np.sort(random(shape, dtype))


def in_runs(share: float, shape: tuple[int, int], dtype: str, sorts_rest: bool) -> Array:
    a = random(shape, dtype)
    first, rest = np.split(a, [int(share * shape[1])], axis=1)
    first.sort()
    if sorts_rest:
        rest.sort()
    return a


def organ_pipe(shape: tuple[int, int], dtype: str) -> Array:
    a = rising(shape, dtype)
    return np.concatenate([a[:, ::2], a[:, 1::2][:, ::-1]], axis=1)


def nearly_sorted(shape: tuple[int, int], dtype: str) -> Array:
    is_stray = np.random.default_rng(1).random(shape) < 0.01
    return np.where(is_stray, random(shape, dtype), rising(shape, dtype))


def clustered(shape: tuple[int, int], dtype: str) -> Array:
    """Eight clusters, whose keys differ only in their lowest bits."""
    bits = f"u{np.dtype(dtype).itemsize}"
    low = np.random.default_rng(2).integers(2**16, size=shape, dtype=bits)
    return np.asarray(few(8, shape, dtype).view(bits) ^ low).view(dtype)


TIED: dict[str, Pattern] = {
    "Zipf": zipf,
    **{f"{count} values": partial(few, count) for count in (2, 4, 16, 50, 200)},
    "99% zeros": mostly_zeros,
    "constant": partial(few, 1),
}
IN_RUNS: dict[str, Pattern] = {
    "reversed": lambda shape, dtype: rising(shape, dtype)[:, ::-1].copy(),
    "two runs": partial(in_runs, 0.5, sorts_rest=True),
    "organ pipe": organ_pipe,
    "a few appended": partial(in_runs, 0.999, sorts_rest=False),
}
PATTERNS: dict[str, Pattern] = {
    "random": random,
    "rising": rising,
    "nearly sorted": nearly_sorted,
    "clustered": clustered,
    **TIED,
    **IN_RUNS,
}


class Cell(NamedTuple):
    """A call, and the one that it is measured against."""

    label: str
    call: Call
    yardstick: Call


def least_seconds(calls: Sequence[Call], budget: float = 0.01) -> list[float]:
    """The calls take turns, so that a busy machine slows them alike."""
    least = [np.inf] * len(calls)
    rounds, end = 0, perf_counter() + budget
    while rounds < 3 or (rounds < 10 and perf_counter() < end):
        for i, call in enumerate(calls):
            start = perf_counter()
            call()
            least[i] = min(least[i], perf_counter() - start)
        rounds += 1
    return least


def compare(title: str, cells: Iterable[Cell], threads: int = 1, shown: int = 8) -> None:
    before = gpusort.get_num_threads()
    gpusort.set_num_threads(threads)
    times = {cell.label: least_seconds([cell.call, cell.yardstick]) for cell in cells}
    gpusort.set_num_threads(before)
    speeds = {label: theirs / ours for label, (ours, theirs) in times.items()}
    rows = [
        [label, *(three_digits(1e3 * it) for it in times[label]), f"{speeds[label]:.2f}x"]
        for label in sorted(speeds, key=speeds.__getitem__)[:shown]
    ]
    summary = f"geometric mean of {len(speeds)}; {sum(it < 1 for it in speeds.values())} under 1"
    rows.append([summary, "", "", f"{geometric_mean(speeds.values()):.2f}x"])
    show(Table(title, ["worst cells", "ms", "yardstick's ms", "speed"], rows))


def with_pattern(case: Case, name: str) -> Case:
    length = case.shape[case.axis]
    rows = PATTERNS[name]((case.size // length, length), case.dtype)
    others = np.delete(case.shape, case.axis)
    a = np.moveaxis(rows.reshape(*others, length), -1, case.axis)
    return replace(case, pattern=name, given=np.ascontiguousarray(a))


def grid(
    session: Session, ops: Iterable[str], patterns: Iterable[str], lengths: Iterable[int]
) -> Iterator[Case]:
    shapes = {session.case("sort", (max(1, KEYS_IN_A_CELL // n), n)).shape: n for n in lengths}
    for op, dtype, name, shape in product(ops, DTYPES, patterns, shapes):
        yield with_pattern(Case(op, shape, 1, dtype, k=min(10, shape[1] // 2)), name)


def bound(contender: Contender, case: Case) -> Call:
    call = contender.bind(case)
    assert call is not None
    return call


def beside(numpy: Numpy, cases: Iterable[Case]) -> Iterator[Cell]:
    return (Cell(case.label, bound(CPU, case), bound(numpy, case)) for case in cases)


def beside_random(cases: Iterable[Case]) -> Iterator[Cell]:
    for case in cases:
        yield Cell(case.label, bound(CPU, case), bound(CPU, with_pattern(case, "random")))


def repeats(session: Session) -> None:
    for op in ("sort", "argsort"):
        compare(f"Repeated keys, beside np.{op}", beside(Numpy(), grid(session, [op], TIED, LONG)))


def runs(session: Session) -> None:
    cases = grid(session, ["argsort"], IN_RUNS, LONG[1:])
    compare("Rows of a few runs, beside NumPy's stable argsort", beside(Numpy(stable=True), cases))


def short_ties(session: Session) -> None:
    cases = grid(session, ["argsort", "top_k"], TIED, SHORT)
    compare("Short rows with ties, beside random ones", beside_random(cases))


def long_top_k(session: Session) -> None:
    cases = grid(session, ["top_k"], [*TIED, "rising"], LONG)
    compare("top_k of tied or rising rows, beside random ones", beside_random(cases))


def other_axes(session: Session) -> None:
    across = [session.case("top_k", (200_000, 64), 0, dtype, k=100) for dtype in DTYPES]
    cells = (
        Cell(case.label, bound(CPU, case), bound(CPU, transposed))
        for case in across
        for transposed in [
            replace(case, shape=case.shape[::-1], axis=1, given=case.input().T.copy())
        ]
    )
    compare("top_k along the first axis, beside its contiguous transpose", cells)
    middle = [
        session.case(op, (KEYS_IN_A_CELL // (length * last), length, last), 1, dtype)
        for op, dtype, length, last in product(
            ("sort", "argsort"), ("uint8", *DTYPES), (2, 3, 32, 300, 5000), (2, 3)
        )
    ]
    compare("A middle axis before a short one, beside NumPy", beside(Numpy(), middle))


def all_threads(session: Session) -> None:
    def cells() -> Iterator[Cell]:
        across, along = session.case("sort", (10**6, 100), 0), session.case("sort", (100, 10**6))
        yield Cell(f"{across.label}, beside {along.label}", bound(CPU, across), bound(CPU, along))
        a = session.case("sort", (10, 10**6)).input()
        sort = partial(gpusort.sort, a, device="cpu")
        yield Cell("a fresh output, beside out=", sort, partial(sort, out=a.copy()))
        case = session.case("argsort", (10**4, 10**4))
        by_key = partial(gpusort.sort_by_key, case.input(), case.input().copy(), device="cpu")
        yield Cell("sort_by_key with one array, beside argsort", by_key, bound(CPU, case))

    compare("All threads", cells(), gpusort.get_num_threads())


def small_calls(session: Session) -> None:
    def repeated(call: Call) -> Call:
        return lambda: [call() for _ in range(1000)]

    a = session.case("sort", (30,)).input()
    out = a.copy()
    sort = repeated(lambda: gpusort.sort(a))
    cells = [
        Cell("sort with out=", repeated(lambda: gpusort.sort(a, out=out)), sort),
        Cell("top_k", repeated(lambda: gpusort.top_k(a, 5)), sort),
    ]
    compare("1,000 calls on 30 elements, beside sort", cells)


def sweep(session: Session) -> None:
    for op, numpy in (("sort", Numpy()), ("argsort", Numpy()), ("argsort", Numpy(stable=True))):
        cases = grid(session, [op], PATTERNS, SHORT + LONG)
        compare(f"Every pattern and length: {op}, beside {numpy.name}", beside(numpy, cases))


if __name__ == "__main__":
    one_thread = (repeats, runs, short_ties, long_top_k, other_axes, small_calls, sweep)
    main(__doc__, *one_thread, all_threads)
