"""searchsorted, digitize and isin beside NumPy, polars, torch and CuPy, and two whole jobs."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from support import ALL_THREADS, Job, Session, library, main

import gpusort

KEYS = (10, 100, 10**4, 10**6, 10**7)


def keys_and_queries(session: Session, keys: Any, queries: Any, dtype: Any) -> tuple[Any, Any]:
    """Sorted rows and queries from one distribution, independent of each other."""
    rng = np.random.default_rng(0)

    def draw(shape: Any) -> Any:
        if np.dtype(dtype).kind == "f":
            return rng.standard_normal(session.shape(*shape), dtype)
        return rng.integers(np.iinfo(dtype).max, size=session.shape(*shape), dtype=dtype)

    return gpusort.sort(draw(keys), device="cpu"), draw(queries)


def one_row_jobs(session: Session, queries: int, dtypes: tuple[str, ...]) -> Iterator[Job]:
    for dtype, keys in product(dtypes, KEYS[1::3] if session.is_quick else KEYS):
        a, v = keys_and_queries(session, (keys,), (queries,), dtype)
        yield Job("searchsorted", a, v).noted(f"for {v.size} random")
        yield Job("searchsorted", a, np.sort(v)).noted(f"for {v.size} sorted")


def one_row(session: Session) -> None:
    jobs = one_row_jobs(session, 10**6, ("float32", "int32", "float64", "int64"))
    session.compare("One thread: searchsorted in one row", jobs, ["numpy"])


def more_queries(session: Session) -> None:
    jobs = one_row_jobs(session, 10**7, ("float32", "int64"))
    session.compare("One thread: ten times the queries", jobs, ["numpy"])


def all_threads(session: Session) -> None:
    jobs = one_row_jobs(session, 10**7, ("float64",))
    session.compare("All threads: searchsorted", jobs, ["polars"], threads=ALL_THREADS)


def row_by_row(a: NDArray[Any], v: NDArray[Any], axis: int) -> NDArray[np.intp]:
    positions = np.empty(v.shape, np.intp)
    for keys, queries, out in zip(
        *(np.moveaxis(it, axis, 1) for it in (a, v, positions)), strict=True
    ):
        out[:] = keys.searchsorted(queries)
    return positions


def many_rows_jobs(session: Session) -> Iterator[Job]:
    shapes = [
        (20_000, 500, 1),
        (100_000, 10, 10),
        (3000, 100, 365),
        (100, 10**4, 10**4),
        (10, 255, 10**5),
    ]
    for dtype, (rows, keys, queries), axis in product(("float32", "int64"), shapes, (1, 0)):
        a, v = keys_and_queries(session, (rows, keys), (rows, queries), dtype)
        a, v = a[: len(v)], v[: len(a)]  # A quick run may have shrunk them differently.
        a, v = (a, v) if axis else (a.T.copy(), v.T.copy())
        job = Job("searchsorted", a, v, axis=axis).noted(f"for {v.shape[axis]}")
        yield job.beside(numpy_loop=partial(row_by_row, a, v, axis))


def many_rows(session: Session) -> None:
    session.compare("One thread: searchsorted in many rows", many_rows_jobs(session), [])


def membership_jobs(session: Session) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    sizes = KEYS[1::3] if session.is_quick else KEYS
    for dtype, size, is_dense in product(("int32", "int64"), sizes, (False, True)):
        count = session.size(size)
        # Half of all ids are in the set.
        ids = (
            np.arange(2 * count) if is_dense else rng.integers(np.iinfo(dtype).max, size=2 * count)
        )
        ids = rng.permutation(ids).astype(dtype)
        job = Job("isin", rng.choice(ids, session.size(2 * 10**6)), ids[:count])
        yield job.noted(f"in {count} {'dense' if is_dense else 'sparse'} ids")


def membership(session: Session) -> None:
    jobs = membership_jobs(session)
    session.compare("One thread: isin", jobs, ["numpy", "polars"], each_peer=True)


def resident_jobs(session: Session) -> Iterator[Job]:
    for dtype in ("float32", "int64"):
        keys, v = keys_and_queries(session, (10**7,), (10**8,), dtype)
        for count in (100, 10**4, 10**6, 10**7):
            a = keys[:: max(keys.size // count, 1)].copy()
            yield Job("searchsorted", a, v).noted(f"for {v.size}")


def resident(session: Session) -> None:
    jobs = resident_jobs(session)
    session.compare("Resident: searchsorted", jobs, ["torch", "cupy"], where="resident")


def equal_count_bins(x: NDArray[Any], module: Any = gpusort, **device: Any) -> Any:
    return module.digitize(x, module.quantile(x, np.arange(1, 100) / 100, **device), **device)


def quantile_mapping(model: NDArray[Any], observed: NDArray[Any], **device: Any) -> Any:
    """Replaces each value by the observation of the same rank, in every column."""
    rank = gpusort.searchsorted(gpusort.sort(model, 0, **device), model, axis=0, **device)
    return np.take_along_axis(gpusort.sort(observed, 0, **device), rank, 0)


def quantile_mapping_in_numpy(model: NDArray[Any], observed: NDArray[Any]) -> Any:
    rank = row_by_row(np.sort(model, 0), model, 0)
    return np.take_along_axis(np.sort(observed, 0), rank, 0)


def binning_job(session: Session) -> Job:
    x = session.array((4 * 10**6,), "float64")
    bins = Job(equal_count_bins, x).beside(numpy=partial(equal_count_bins, x, np))
    if polars := library("polars"):
        bins.against(polars=partial(polars.Series(x).qcut, 100))
    return bins


def whole_jobs(session: Session) -> None:
    model = session.array((3650, 1000))
    observed = model[::-1] ** 2
    mapping = Job(quantile_mapping, model, observed)
    mapping.beside(numpy=partial(quantile_mapping_in_numpy, model, observed))
    session.compare("One thread: whole jobs", [binning_job(session), mapping], [])


if __name__ == "__main__":
    main(__doc__, one_row, more_queries, many_rows, membership, all_threads, resident, whole_jobs)
