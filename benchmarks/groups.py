"""Statistics by unsorted labels, grouping included, beside polars, pandas and Bottleneck."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from support import ALL_THREADS, Job, Session, library, main

import gpusort
from gpusort._testing.inputs import Array

QUARTILES = (0.25, 0.5, 0.75)


def _by_polars(values: Array, labels: Array) -> dict[str, Callable[[], Any]]:
    if not (polars := library("polars")):
        return {}
    frame, value = polars.DataFrame({"value": values, "label": labels}), polars.col("value")

    def aggregated(*columns: Any) -> Any:
        return frame.group_by("label").agg(*columns).sort("label").drop("label")

    quartiles = [value.quantile(q, "linear").alias(str(q)) for q in QUARTILES]
    return {
        "median": lambda: aggregated(value.median()).to_series(),
        "quantile": lambda: aggregated(*quartiles).to_numpy().T,
        "rankdata": lambda: frame.select(value.rank().over("label")).to_series(),
        "top_k": lambda: aggregated(value.top_k(3)),
    }


def _by_pandas(values: Array, labels: Array) -> dict[str, Callable[[], Any]]:
    if not (pandas := library("pandas")):
        return {}
    column = pandas.Series(values, copy=False)
    return {
        "median": lambda: column.groupby(labels).median(),
        "quantile": lambda: column.groupby(labels).quantile(list(QUARTILES)),
        "rankdata": lambda: column.groupby(labels).rank(),
    }


def _loop(function: Callable[..., Any], values: Array, labels: Array) -> Array:
    return np.stack([function(values[labels == it], axis=0) for it in np.unique(labels)])


def _table_jobs(session: Session, counts: tuple[int, ...], step: int = 1) -> Iterator[Job]:
    """Ids are `step` apart. Those that are far apart have to be numbered first."""
    values = session.array((3 * 10**6,), "float64")
    for count in counts:
        labels = np.random.default_rng(0).integers(count, size=values.size) * step
        rivals = {"polars": _by_polars(values, labels), "pandas": _by_pandas(values, labels)}
        if count <= 10 and (bottleneck := library("bottleneck")):
            rivals["bottleneck"] = {"median": partial(_loop, bottleneck.median, values, labels)}
        for op, args in (
            ("median", ()),
            ("quantile", (QUARTILES,)),
            ("rankdata", ()),
            ("top_k", (3,)),
        ):
            job = Job(op, values, *args, by=labels).noted(f"in {count:,} groups")
            calls = {name: it[op] for name, it in rivals.items() if op in it}
            # The others give these two in forms of their own, which are not worth converting.
            yield job.against(**calls) if args else job.beside(**calls)


def _grid_jobs(session: Session) -> Iterator[Job]:
    for shape in (365, 180, 360), (3650, 60, 90):
        grid = session.array(shape, pattern="some_missing")
        days = np.arange(len(grid)).astype("M8[D]")
        months = days.astype("M8[M]").astype(int) % 12
        job = Job("nanmedian", grid, axis=0, by=months).noted("by month")
        if bottleneck := library("bottleneck"):
            job.beside(bottleneck=partial(_loop, bottleneck.nanmedian, grid, months))
        yield job


def one_thread(session: Session) -> None:
    jobs = [*_table_jobs(session, (10, 1000, 30_000, 10**6)), *_grid_jobs(session)]
    session.compare("One thread: groups", jobs)


def sparse_ids(session: Session) -> None:
    session.compare("One thread: sparse ids", _table_jobs(session, (1000, 10**6), step=1_000_003))


def _own_jobs(session: Session, grouped: Callable[[Array], Any]) -> Iterator[Job]:
    values = session.array((3 * 10**6,), "float64")
    for count in 10, 1000, 10**6:
        by = grouped(np.random.default_rng(0).integers(count, size=values.size))
        for op in "median", "rankdata":
            yield Job(op, values, by=by).noted(f"in {count:,} groups")


def all_threads(session: Session) -> None:
    jobs = _own_jobs(session, np.asarray)
    session.compare("Groups by thread count", jobs, threads=(1, ALL_THREADS))


def resident(session: Session) -> None:
    jobs = _own_jobs(session, gpusort.groups)
    session.compare("Resident: groups that were found before", jobs, where="resident")


if __name__ == "__main__":
    main(__doc__, one_thread, sparse_ids, all_threads, resident)
