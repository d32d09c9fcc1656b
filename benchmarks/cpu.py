"""Times the CPU backend beside NumPy, checks every result, and prints Markdown.

    python benchmarks/cpu.py [section ...] [--dtypes float32 ...]

To hold both libraries to AVX2 on an AVX-512 processor, set GPUSORT_CPU_ISA=avx2 and
NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR".
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import gpusort
from gpusort._extension import core
from gpusort._testing.inputs import Array, make

DTYPES = ("float32", "float64", "int32", "int64")
NARROW_DTYPES = ("bool", "int8", "uint8", "int16", "float16")
ROW_LENGTHS = (8, 13, 25, 50, 100, 300, 600, 1000, 3000, 10**4, 50_000, 300_000, 3 * 10**6, 10**7)
PATTERN_LENGTHS = (100, 10**4, 3 * 10**6)
BATCH_SIZE = 10**6

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    """Our call, and the calls it is measured against; the last of those gives the right answer."""

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]


def reference_shapes() -> Iterator[tuple[Shape, int]]:
    """Those of 10^5 to 10^7 elements, less the ones that differ only in axes of length 1."""
    for length, side in [(1000, 10), (1000, 100), (10**4, 10), (10**5, 10)]:
        for axis in range(3):
            yield tuple(length if i == axis else side for i in range(3)), axis
    for length in (10**5, 120_000, 122_640, 10**6):
        yield (1, length), 1


def batch(length: int, size: int = BATCH_SIZE) -> Shape:
    return max(1, size // length), length


def random_inputs(dtypes: Sequence[str]) -> Iterator[tuple[str, Array, int]]:
    shapes = [*reference_shapes(), *((batch(length), 1) for length in ROW_LENGTHS)]
    for dtype in dtypes:
        for shape, axis in shapes:
            yield f"{dtype} {shape} axis {axis}", make(shape, dtype, "random"), axis


def timestamps(shape: Shape) -> Array:
    """A year of nanoseconds, in bursts of a second."""
    rng = np.random.default_rng(0)
    bursts = 17 * 10**17 + rng.integers(365 * 86400 * 10**9, size=1000)
    return np.asarray(rng.choice(bursts, shape) + rng.integers(10**9, size=shape))


def patterned_inputs(dtypes: Sequence[str]) -> Iterator[tuple[str, Array]]:
    for length in PATTERN_LENGTHS:
        shape = batch(length)
        for dtype in dtypes:
            for pattern in ("sorted", "nearly_sorted", "reversed", "few_values", "some_missing"):
                if pattern != "some_missing" or dtype.startswith("float"):
                    yield f"{dtype} {shape} {pattern}", make(shape, dtype, pattern)
        if "int64" in dtypes:
            yield f"int64 {shape} timestamps", timestamps(shape)
        if "int32" in dtypes:
            for dtype in NARROW_DTYPES:
                yield f"{dtype} {shape} random", make(shape, dtype, "random")


def sort_case(name: str, a: Array, axis: int = -1) -> Case:
    ours = partial(gpusort.sort, a, axis, device="cpu")
    return Case(name, ours, {"np.sort": partial(np.sort, a, axis)})


def argsort_case(name: str, a: Array, axis: int = -1) -> Case:
    default = partial(np.argsort, a, axis)
    ours = partial(gpusort.argsort, a, axis, device="cpu")
    return Case(name, ours, {"np.argsort": default, "stable": partial(default, stable=True)})


def sort(dtypes: Sequence[str]) -> Iterator[Case]:
    """One thread: sort of random keys."""
    return (sort_case(*each) for each in random_inputs(dtypes))


def argsort(dtypes: Sequence[str]) -> Iterator[Case]:
    """One thread: argsort of random keys."""
    return (argsort_case(*each) for each in random_inputs(dtypes))


def sort_patterns(dtypes: Sequence[str]) -> Iterator[Case]:
    """One thread: sort of patterns and narrow dtypes."""
    return (sort_case(*each) for each in patterned_inputs(dtypes))


def argsort_patterns(dtypes: Sequence[str]) -> Iterator[Case]:
    """One thread: argsort of patterns and narrow dtypes."""
    return (argsort_case(*each) for each in patterned_inputs(dtypes))


def small(dtypes: Sequence[str]) -> Iterator[Case]:
    """One thread: small calls with default arguments."""
    for dtype in dtypes:
        for length in (10, 30, 100, 300, 1000):
            a = make(length, dtype, "random")
            for ours, theirs in [(gpusort.sort, np.sort), (gpusort.argsort, np.argsort)]:
                name = f"{ours.__name__} {dtype} {length}"
                yield Case(name, partial(ours, a), {"NumPy": partial(theirs, a)})


def partition_and_sort(a: Array, k: int) -> Array:
    indices = np.argpartition(a, -k)[:, -k:]
    values = np.take_along_axis(a, indices, 1)
    return np.take_along_axis(values, np.argsort(values)[:, ::-1], 1)


def top_values(a: Array, k: int) -> Array:
    return np.asarray(gpusort.top_k(a, k, device="cpu")[0])


def top_k(_: Sequence[str]) -> Iterator[Case]:
    """One thread: top_k of 10^7 float32."""
    for length in (10**3, 10**4, 10**5, 10**6):
        a = make(batch(length, 10**7), "float32", "random")
        for k in (10, 100):
            peers = {"np.argpartition and a sort": partial(partition_and_sort, a, k)}
            yield Case(f"{a.shape} k = {k}", partial(top_values, a, k), dict(peers))


def indices_of_pair(a: Array) -> Array:
    return np.asarray(gpusort.sort_with_indices(a, device="cpu")[1])


def with_indices(_: Sequence[str]) -> Iterator[Case]:
    """One thread: sort_with_indices of 10^7 float32."""
    for length in (25, 1000, 10**5, 10**7):
        a = make(batch(length, 10**7), "float32", "random")
        peer = partial(gpusort.argsort, a, device="cpu")
        yield Case(str(a.shape), partial(indices_of_pair, a), {"gpusort.argsort": peer})


def sort_row_blocks(a: Array, pool: ThreadPoolExecutor, blocks: int) -> Array:
    out = np.empty_like(a)

    def sort_block(source: Array, target: Array) -> None:
        target[...] = source
        target.sort()

    list(pool.map(sort_block, np.array_split(a, blocks), np.array_split(out, blocks)))
    return out


def rows(_: Sequence[str]) -> Iterator[Case]:
    """All threads: 10^8 float32 in rows."""
    a = make(10**8, "float32", "random")
    threads = gpusort.get_num_threads()
    with ThreadPoolExecutor(threads) as pool:
        for length in (100, 1000, 10**4, 10**5, 10**6):
            matrix = a.reshape(-1, length)
            ours = partial(gpusort.sort, matrix, device="cpu")
            peer = partial(sort_row_blocks, matrix, pool, threads)
            yield Case(str(matrix.shape), ours, {"np.sort on a pool": peer})


def one_row(_: Sequence[str]) -> Iterator[Case]:
    """All threads: one row of float32."""
    for length in (10**5, 10**6, 10**7, 10**8):
        yield sort_case(str(length), make(length, "float32", "random"))


def filled(function: Callable[[Array, float], None], a: Array) -> Array:
    function(a, 1.5)
    return a


def fill(_: Sequence[str]) -> Iterator[Case]:
    """All threads: fill of float32."""
    for exponent in range(3, 9):
        ours, theirs = np.zeros((2, 10**exponent), np.float32)
        peer = partial(filled, np.ndarray.fill, theirs)
        yield Case(str(ours.size), partial(filled, gpusort.fill, ours), {"ndarray.fill": peer})


ONE_THREAD = (sort, argsort, sort_patterns, argsort_patterns, small, top_k, with_indices)
SECTIONS = {section.__name__: section for section in (*ONE_THREAD, rows, one_row, fill)}


def measure(function: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the median seconds of a call. Slow calls are repeated less."""
    start = time.perf_counter()
    result = function()
    first = time.perf_counter() - start
    if first > 0.3:
        return result, first
    calls = math.ceil(0.002 / first)
    samples = []
    for _ in range(3 if first > 0.01 else 7):
        start = time.perf_counter()
        for _ in range(calls):
            function()
        samples.append((time.perf_counter() - start) / calls)
    return result, statistics.median(samples)


def report(title: str, cases: Iterator[Case]) -> None:
    print(f"\n## {title}\n")
    speedups: dict[str, list[tuple[float, str]]] = {}
    for case in cases:
        if not speedups:
            columns = "".join(f" {peer}, ms | speed-up |" for peer in case.peers)
            print(f"| Case | gpusort, ms |{columns}\n|---|--:|{'--:|--:|' * len(case.peers)}")
        result, ours = measure(case.ours)
        line = f"| {case.name} | {ours * 1e3:.4g} |"
        for peer, function in case.peers.items():
            expected, theirs = measure(function)
            speedups.setdefault(peer, []).append((theirs / ours, case.name))
            line += f" {theirs * 1e3:.4g} | {theirs / ours:.2f} |"
        if not np.array_equal(result, expected, equal_nan=True):
            raise AssertionError(f"wrong result for {case.name}")
        print(line, flush=True)
    print()
    for peer, found in speedups.items():
        mean = statistics.geometric_mean(speedup for speedup, _ in found)
        worst, name = min(found)
        print(f"- Over {peer}: geometric mean {mean:.2f}, worst {worst:.2f} ({name})")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the CPU backend beside NumPy.")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=DTYPES)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown section {min(unknown)!r}")

    threads = gpusort.get_num_threads()
    name = gpusort.devices()[0].name
    print(f"# {name}: {core.get_cpu_isa()}, {threads} threads, NumPy {np.__version__}")
    for section in (SECTIONS[name] for name in arguments.sections or SECTIONS):
        gpusort.set_num_threads(1 if section in ONE_THREAD else threads)
        report(str(section.__doc__).rstrip("."), section(arguments.dtypes))


if __name__ == "__main__":
    main()
