"""Ragged rows: beside equal rows, polars, SciPy and CUB. Times include checking the offsets."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from support import ALL_THREADS, Call, Job, Session, library, main
from support.cub_peer import Rows, beside_cub

import gpusort
from gpusort._testing.inputs import Array

K = 5
# The number of rows, and how to draw their lengths.
DISTRIBUTIONS: dict[str, tuple[int, Callable[[np.random.Generator, int], Array]]] = {
    "Poisson, mean 16": (2**20, lambda rng, rows: rng.poisson(16, rows)),
    "uniform up to 2,000": (2**14, lambda rng, rows: rng.integers(2000, size=rows)),
    "lognormal (4, 2)": (2**16, lambda rng, rows: rng.lognormal(4, 2, rows).astype(int)),
    "Zipf (1.8)": (2**19, lambda rng, rows: np.minimum(rng.zipf(1.8, rows), 3 * 10**6)),
}


def resident_rows(session: Session) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    for name, (rows, draw) in DISTRIBUTIONS.items():
        lengths = draw(rng, rows)
        size = session.size(int(lengths.sum()))
        ends = np.cumsum(lengths)
        offsets = np.r_[0, ends[ends < size], size]
        label = f"{name}: {size:,} keys in {len(offsets) - 1:,} rows"
        yield Rows(label, rng.random(size, "float32"), offsets)


def offsets_of(distribution: str, size: int) -> Array:
    """Rows are drawn until they hold `size` keys."""
    rows, draw = DISTRIBUTIONS[distribution]
    ends = np.cumsum(draw(np.random.default_rng(0), rows * (1 + size // 10**7)))
    return np.asarray(np.r_[0, ends[ends < size], size])


def groups(size: int, mean: float) -> Array:
    """As if each key fell into a group at random."""
    count = max(int(size / mean), 1)
    lengths = np.random.default_rng(0).multinomial(size, np.full(count, 1 / count))
    return np.asarray(np.r_[0, lengths.cumsum()])


def as_equal_rows(function: Callable[..., Any], a: Array, offsets: Array) -> Call:
    """One call for each doubling of the length, on as many rows, all of their mean length."""
    lengths = np.diff(offsets)
    classes = np.frexp(lengths)[1]
    arrays, start = [], 0
    for size_class in np.unique(classes[lengths > 0]):
        like = lengths[classes == size_class]
        length = round(like.mean())
        end = start + like.sum() // length * length
        arrays.append(a[start:end].reshape(-1, length))
        start = end
    return lambda: [function(rows) for rows in arrays]


def ragged_job(op: str, a: Array, offsets: Array) -> Job:
    return Job(op, a, *[K] * (op == "top_k"), offsets=offsets)


def of_matrix(op: str, rows: Array) -> Any:
    return getattr(gpusort, op)(rows, *[min(K, rows.shape[1])] * (op == "top_k"), device="cpu")


def equal_rows(session: Session) -> None:
    def jobs(a: Array) -> Iterator[Job]:
        for distribution, op in product(DISTRIBUTIONS, ("sort", "argsort", "top_k")):
            offsets = offsets_of(distribution, a.size)
            equal = as_equal_rows(partial(of_matrix, op), a, offsets)
            yield ragged_job(op, a, offsets).noted(distribution).against(equal=equal)

    for dtype in ("float32", "int64"):
        a = session.array((2 * 10**7,), dtype)
        session.compare("One thread: beside equal rows of like lengths", jobs(a))


def polars(session: Session) -> None:
    arrays = [session.array((3 * 10**6,), dtype) for dtype in ("float32", "float64")]
    jobs = (ragged_job(op, a, groups(a.size, 30)) for a in arrays for op in ("sort", "top_k"))
    session.compare("One thread: rows of about 30", jobs, ["polars"])


def scipy(session: Session) -> None:
    def sort_indices(matrix: Any, columns: Array) -> tuple[Array, Array]:
        matrix.indices[:] = columns  # Its sort is in place. This adds under 3% to its time.
        matrix.has_sorted_indices = False
        matrix.sort_indices()
        return matrix.indices, matrix.data

    def jobs(sparse: Any) -> Iterator[Job]:
        data = session.array((4 * 10**6,), "float64")
        columns = np.random.default_rng(0).integers(10**5, size=data.size, dtype=np.int32)
        for mean in (10, 40, 400):
            indptr = groups(data.size, mean).astype(np.int32)
            shape = (indptr.size - 1, 10**5)
            matrix = sparse.csr_array((data.copy(), columns.copy(), indptr), shape)
            job = Job("sort_by_key", columns, data, offsets=indptr).noted(f"in rows of {mean}")
            yield job.beside(scipy=partial(sort_indices, matrix, columns))

    if sparse := library("scipy.sparse"):
        session.compare("One thread: the columns of a CSR matrix", jobs(sparse))


def all_threads(session: Session) -> None:
    a = session.array((10**8,))
    cuts = {name: offsets_of(name, a.size) for name in DISTRIBUTIONS}
    cuts["one row with half of the keys"] = np.r_[groups(a.size // 2, 100), a.size]
    jobs = (ragged_job("sort", a, offsets).noted(name) for name, offsets in cuts.items())
    session.compare("Ragged rows by thread count", jobs, threads=(1, ALL_THREADS))


def peak(call: Call) -> int:
    """The bytes of the call's arrays. The core's scratch does not depend on the number of rows."""
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def growth(session: Session) -> None:
    a = session.array((10**7,))
    tenth = groups(a.size // 10, 16)
    cases = {
        "ten times the rows and keys": (a, groups(a.size, 16)),
        "ten times the rows": (a[: tenth[-1]], groups(tenth[-1], 1.6)),
        "99% empty rows": (a[: tenth[-1]], np.repeat(tenth, 100)),
    }
    usual = partial(gpusort.argsort, a[: tenth[-1]], offsets=tenth, device="cpu")

    def jobs() -> Iterator[Job]:
        for name, (keys, offsets) in cases.items():
            size = (keys.size + offsets.size) / (tenth[-1] + tenth.size)
            memory = peak(partial(gpusort.argsort, keys, offsets=offsets, device="cpu")) / peak(
                usual
            )
            label = f"{name}: {size:.1f}x the size, {memory:.1f}x the memory"
            yield ragged_job("argsort", keys, offsets).named(label).against(usual=usual)

    session.compare("argsort as rows and keys grow from 10^6 keys in rows of about 16", jobs())


def cub(session: Session) -> None:
    beside_cub(session, "Resident ragged rows", resident_rows)


if __name__ == "__main__":
    main(__doc__, equal_rows, polars, scipy, growth, all_threads, cub)
