"""What nulls, masks, zones, categories and units cost, and keys of several words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from support import Job, Session, library, main, show

import gpusort
from gpusort._support.table import Table
from gpusort._testing.inputs import Array

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sort": gpusort.sort,
    "argsort": gpusort.argsort,
    "top_k": lambda a, device: gpusort.top_k(a, 10, device=device),
    "unique": partial(gpusort.unique, return_inverse=True),
    "rankdata": partial(gpusort.rankdata, nan_policy="omit"),
    "nanquantile": partial(gpusort.nanquantile, q=0.5, method="lower"),
}


def columns(length: int) -> Iterator[tuple[str, Any, Array]]:
    """A name, a column of which a tenth is missing, and the plain numbers beneath it."""
    rng = np.random.default_rng(0)
    pandas, polars, pyarrow, units = map(library, ("pandas", "polars", "pyarrow", "astropy.units"))
    missing, integers = rng.random(length) < 0.1, rng.integers(10**12, size=length)
    floats, times = rng.normal(size=length).astype("float32"), integers.astype("M8[ms]")
    codes, labels = rng.integers(1000, size=length, dtype="int16"), list(map(str, range(1000)))
    yield "masked int64", np.ma.array(integers, mask=missing), integers
    yield "masked float32", np.ma.array(floats, mask=missing), floats
    if units:
        yield "Quantity", floats * units.m, floats
    if pandas:
        yield "pandas Int64", pandas.Series(integers, dtype="Int64").mask(missing), integers
        yield "pandas zoned", pandas.Series(times).mask(missing).dt.tz_localize("UTC"), times
        grades = pandas.Categorical.from_codes(codes, labels, ordered=True)
        yield "pandas categories", pandas.Series(grades).mask(missing), codes
    if polars:
        nulls = polars.Series(missing)
        yield "polars Int64", polars.Series(integers).set(nulls, None), integers
        enum = polars.Series(labels, dtype=polars.Enum(labels)).gather(codes)
        yield "polars Enum", enum.set(nulls, None), codes
    if pyarrow:
        yield "Arrow int64", pyarrow.array(integers, mask=missing), integers
        yield "Arrow zoned", pyarrow.array(times, pyarrow.timestamp("ms", "UTC"), missing), times


def missing_values(session: Session) -> None:
    threads, rows = gpusort.get_num_threads(), []
    gpusort.set_num_threads(1)
    for name, column, plain in columns(session.size(10**6)):
        cells = []
        for function in FUNCTIONS.values():
            calls = (partial(function, it, device="cpu") for it in (column, plain))
            of_column, of_plain = session.seconds(*calls)
            cells.append(f"{1e3 * of_column:.2f} ({of_column / of_plain:.1f}x)")
        rows.append([name, *cells])
    gpusort.set_num_threads(threads)
    title = "One thread: ms for a column, and how many times its plain numbers' time that is"
    show(Table(title, ["column", *FUNCTIONS], rows))


def texts(length: int) -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)
    letters = rng.integers(ord("a"), ord("z") + 1, (length, 10), "uint8").view("S10")[:, 0]
    yield "10 letters, U", letters.astype("U")
    yield "10 letters, S", letters
    numbers = rng.integers(10**9, size=length).astype("U9")
    yield "a shared prefix, U", np.strings.add("https://example.org/items/", numbers)
    yield "1,000 distinct, U", letters[rng.integers(1000, size=length)].astype("U")


def strings(session: Session) -> None:
    """The peers' columns are made before the clock starts."""
    polars, pyarrow, compute = map(library, ("polars", "pyarrow", "pyarrow.compute"))

    def jobs() -> Iterator[Job]:
        for name, a in texts(session.size(10**6)):
            job = Job("argsort", a).named(name)
            if polars:  # Its arg_sort is not stable, so its ties are not checked.
                job.against(polars=polars.Series(a).arg_sort)
            if pyarrow:
                job.beside(pyarrow=partial(compute.sort_indices, pyarrow.array(a)))
            yield job

    session.compare("One thread: argsort of strings", jobs(), ["numpy"])


def tables(length: int) -> Iterator[tuple[str, Array]]:
    rng = np.random.default_rng(0)
    yield "3 small integers", rng.integers(-50, 50, (length, 3))
    yield "3 large integers", rng.integers(10**9, size=(length, 3))
    points = rng.normal(size=(length // 6, 3)).astype("float32")
    yield "a mesh's vertices", points[rng.integers(len(points), size=length)]
    yield "colours", rng.integers(256, size=(length, 3), dtype="uint8")


def distinct_rows(session: Session) -> None:
    """np.unique takes several seconds here, so it is left out."""
    pandas, polars = map(library, ("pandas", "polars"))

    def with_pandas(frame: Any) -> Any:
        return frame.drop_duplicates().sort_values(list(frame)).to_numpy()

    def with_polars(frame: Any) -> Any:
        return frame.unique().sort(frame.columns).to_numpy()

    def jobs() -> Iterator[Job]:
        for name, a in tables(session.size(2 * 10**6)):
            job = Job("unique", a, axis=0).named(name)
            if pandas:
                job.beside(pandas=partial(with_pandas, pandas.DataFrame(a)))
            if polars:
                job.beside(polars=partial(with_polars, polars.DataFrame(a, orient="row")))
            yield job

    session.compare("One thread: distinct rows, in order", jobs())


if __name__ == "__main__":
    main(__doc__, missing_values, strings, distinct_rows)
