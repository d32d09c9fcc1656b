"""Ragged rows on the CPU, beside equal rows, polars and SciPy, and as threads and rows multiply.

The times include the checking of the offsets. Cells are measured as in cliffs.py.
"""

import os
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from cliffs import Call, Cell, compare
from ragged import DISTRIBUTIONS
from session import Session, main

import gpusort
from gpusort._testing.inputs import Array

K = 5
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sort": partial(gpusort.sort, device="cpu"),
    "argsort": partial(gpusort.argsort, device="cpu"),
    f"top {K}": lambda a, offsets=None: gpusort.top_k(
        a, min(K, a.shape[-1]), offsets=offsets, device="cpu"
    ),
}


def random_keys(session: Session, size: int, dtype: str = "float32") -> Array:
    return session.case("sort", (size,), dtype=dtype).input()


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


def optional(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        print(f"{name} is not installed\n")
        return None


def equal_rows(session: Session) -> None:
    def cells(a: Array) -> Iterator[Cell]:
        for distribution in DISTRIBUTIONS:
            offsets = offsets_of(distribution, a.size)
            for name, function in FUNCTIONS.items():
                ragged = partial(function, a, offsets=offsets)
                yield Cell(f"{name}, {distribution}", ragged, as_equal_rows(function, a, offsets))

    for dtype in ("float32", "int64"):
        a = random_keys(session, 2 * 10**7, dtype)
        compare(f"{a.size:,} {dtype} keys, beside equal rows of like lengths", cells(a), shown=12)


def polars(session: Session) -> None:
    if (pl := optional("polars")) is None:
        return
    cells = []
    for dtype in ("float32", "float64"):
        a = random_keys(session, 3 * 10**6, dtype)
        offsets = groups(a.size, 30)
        frame = pl.DataFrame({"key": a, "group": np.repeat(offsets[:-1], np.diff(offsets))})
        lists = frame.group_by("group", maintain_order=True).agg("key")["key"].rechunk()
        peers = {
            "sort": lists.list.sort,
            f"top {K}": partial(lambda it: it.list.sort(descending=True).list.head(K), lists),
        }
        for name, peer in peers.items():
            ours = partial(FUNCTIONS[name], a, offsets=offsets)
            np.testing.assert_array_equal(ours() if name == "sort" else ours()[0], peer().explode())
            cells.append(Cell(f"{name}, {dtype}", ours, peer))
    compare(f"Groups of about 30 in {a.size:,} keys, beside polars on one thread", cells)


def scipy(session: Session) -> None:
    if (sparse := optional("scipy.sparse")) is None:
        return
    data = random_keys(session, 4 * 10**6, "float64")
    cells = []
    for mean in (10, 40, 400):
        indptr = groups(data.size, mean).astype(np.int32)
        columns = np.random.default_rng(0).integers(10**5, size=data.size, dtype=np.int32)
        matrix = sparse.csr_array((data.copy(), columns.copy(), indptr), (indptr.size - 1, 10**5))

        def sort_indices(matrix: Any = matrix, columns: Array = columns) -> None:
            matrix.indices[:] = columns  # Its sort is in place. This adds under 3% to its time.
            matrix.has_sorted_indices = False
            matrix.sort_indices()

        ours = partial(gpusort.sort_by_key, columns, data, offsets=indptr, device="cpu")
        sort_indices()
        np.testing.assert_array_equal(ours()[0], matrix.indices)
        cells.append(Cell(f"rows of about {mean}", ours, sort_indices))
    compare(f"A CSR matrix of {data.size:,} entries, beside SciPy's sort_indices", cells)


def all_threads(session: Session) -> None:
    def on_threads(count: int, offsets: Array) -> None:
        gpusort.set_num_threads(count)
        gpusort.sort(a, offsets=offsets, device="cpu")

    a, threads = random_keys(session, 10**8), gpusort.get_num_threads()
    cases = {name: offsets_of(name, a.size) for name in DISTRIBUTIONS}
    cases["one row with half of the keys"] = np.r_[groups(a.size // 2, 100), a.size]
    cells = (
        Cell(name, partial(on_threads, threads, offsets), partial(on_threads, 1, offsets))
        for name, offsets in cases.items()
    )
    compare(f"sort of {a.size:,} keys on {threads} threads, beside one", cells)


def growth(session: Session) -> None:
    a = random_keys(session, 10**7)
    tenth = groups(a.size // 10, 16)
    cases = {
        "ten times the rows and keys": (a, groups(a.size, 16)),
        "ten times the rows": (a[: tenth[-1]], groups(tenth[-1], 1.6)),
        "99% empty rows": (a[: tenth[-1]], np.repeat(tenth, 100)),
    }
    usual = partial(gpusort.argsort, a[: tenth[-1]], offsets=tenth, device="cpu")
    cells = []
    for name, (keys, offsets) in cases.items():
        call = partial(gpusort.argsort, keys, offsets=offsets, device="cpu")
        size = (keys.size + offsets.size) / (tenth[-1] + tenth.size)
        label = f"{name}: {size:.1f}x the size, {peak(call) / peak(usual):.1f}x the memory"
        cells.append(Cell(label, call, usual))
    compare("argsort as rows plus keys grow, beside 10^6 keys in rows of about 16", cells)


def peak(call: Call) -> int:
    """The bytes of the call's arrays. The core's scratch does not depend on the number of rows."""
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


if __name__ == "__main__":
    os.environ["POLARS_MAX_THREADS"] = "1"
    main(__doc__, equal_rows, polars, scipy, growth, all_threads)
