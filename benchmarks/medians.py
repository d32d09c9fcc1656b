"""Medians and quantiles, beside Bottleneck, numbagg, NumPy, polars, torch and CuPy."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from beside import Call, Job, compare, label_of, sample, threads
from libraries import installed
from session import Session, main

import gpusort
from gpusort._testing.inputs import Array, make_offsets
from gpusort.bench._contenders import Peer

STACKS = [((25, 640, 640), 0), ((1460, 60, 90), 0)]
ROWS = [((10**7 // length, length), -1) for length in (30, 100, 300, 1000, 3000, 10**4)]
median = partial(gpusort.median, device="cpu")
nanmedian = partial(gpusort.nanmedian, device="cpu")


def short_rows(session: Session) -> None:
    # numbagg takes seconds to compile, which a quick run can do without.
    is_quick = sample(session, (10**6,)).size < 10**6
    libraries = installed("bottleneck", *["numbagg"] * (not is_quick))

    def jobs() -> Iterator[Job]:
        for (shape, axis), note in product(STACKS + ROWS, ("", "1% NaN")):
            a = sample(session, shape, pattern="some_missing" if note else "random")
            rivals: dict[str, Call] = {
                name: partial(
                    it.nanmedian if note or name == "numbagg" else it.median, a, axis=axis
                )
                for name, it in libraries.items()
            }
            ours = partial(nanmedian if note else median, a, axis)
            yield Job(label_of(a, axis, note), ours, rivals)

    with threads(1):
        compare("One thread: medians", jobs())


def variants(session: Session) -> None:
    def jobs(folder: Path) -> Iterator[Job]:
        for number, (shape, axis) in enumerate(STACKS + ROWS[::3] + ROWS[-1:]):
            a = sample(session, shape, pattern="some_missing")
            np.save(path := folder / f"{number}.npy", a)
            calls = {
                "mapped": partial(nanmedian, np.load(path, mmap_mode="r"), axis),
                "big-endian": partial(nanmedian, a.astype(">f4"), axis),
                "masked": partial(median, np.ma.masked_invalid(a), axis),
                "hazen": partial(gpusort.nanquantile, a, 0.5, axis, method="hazen", device="cpu"),
            }
            for note, call in calls.items():
                yield Job(label_of(a, axis, note), call, {"plain": partial(nanmedian, a, axis)})

    with tempfile.TemporaryDirectory() as folder, threads(1):
        compare("One thread: other arrays and methods", jobs(Path(folder)))


def one_row(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        for length, dtype in product((10**6, 10**7), ("float32", "float64")):
            a = sample(session, (length,), dtype)
            rivals = {"np.partition": partial(np.partition, a, a.size // 2)}
            yield Job(label_of(a), partial(median, a), rivals, agrees=False)

    with threads(1):
        compare("One thread: the median of one row", jobs())


def patterns(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        names = ("sorted", "nearly_sorted", "constant", "few_values")
        for pattern, length in product(names, (1000, 30_000, 3 * 10**6)):
            a = sample(session, (3 * 10**6 // length, length), pattern=pattern)
            rivals = {"np.median": partial(np.median, a, -1)}
            yield Job(label_of(a, -1, pattern), partial(median, a, -1), rivals)

    with threads(1):
        compare("One thread: rows that are easy for NumPy", jobs())


def groups(session: Session) -> None:
    a = sample(session, (3 * 10**6,))
    offsets = np.unique(make_offsets(a.size, "poisson"))
    rivals: dict[str, Call] = {}
    if len(libraries := installed("polars", "pyarrow")) == 2:
        polars, pyarrow = libraries.values()
        rivals["polars"] = polars.from_arrow(
            pyarrow.LargeListArray.from_arrays(offsets, a)
        ).list.median
    label = label_of(a, -1, f"{len(offsets) - 1:,} groups")
    with threads(1):
        compare(
            "One thread: ragged rows", [Job(label, partial(median, a, offsets=offsets), rivals)]
        )


def all_threads(session: Session) -> None:
    def on_one(a: Array, axis: int) -> Any:
        with threads(1):
            return median(a, axis)

    def jobs() -> Iterator[Job]:
        whole = sample(session, (10**8,))
        for shape, axis in [((-1,), -1), ((25, -1), 0), ((-1, 100), 0), ((-1, 1000), -1)]:
            a = whole[: whole.size // 1000 * 1000].reshape(shape)
            rivals = {"one thread": partial(on_one, a, axis)}
            yield Job(label_of(a, axis), partial(median, a, axis), rivals)

    compare(f"{gpusort.get_num_threads()} threads: medians", jobs())


def resident(session: Session) -> None:
    def median_by(peer: Peer, x: Any, axis: int) -> None:
        if peer.name == "torch":  # Of the two middle elements it takes the lower.
            peer.wait(x.median(axis) if x.ndim > 1 else x.median())
        else:  # NumPy hands the call to CuPy.
            peer.wait(np.median(x, axis if x.ndim > 1 else None))

    def jobs() -> Iterator[Job]:
        whole = sample(session, (3 * 10**7,))
        peers = [peer for peer in session.peers(resident=True) if peer.name != "jax"]
        for length, axis in [(25, 0), (1000, -1), (min(10**6, whole.size), -1), (whole.size, -1)]:
            a = whole[: whole.size // length * length]
            a = a.reshape((length, -1) if axis == 0 else (-1, length)).squeeze()
            rivals = {it.name: partial(median_by, it, it.upload(a), axis) for it in peers}
            ours = partial(gpusort.median, gpusort.to_device(a, session.device), axis)
            np.testing.assert_array_equal(ours().numpy(), median(a, axis))
            yield Job(label_of(a, axis), ours, rivals, agrees=False)

    compare("Resident: medians", jobs(), on_gpu=True)


if __name__ == "__main__":
    main(__doc__, short_rows, variants, one_row, patterns, groups, all_threads, resident)
