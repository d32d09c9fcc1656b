"""rankdata, lexsort and unique, beside Bottleneck, SciPy, polars, NumPy, pyarrow and CuPy."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from beside import Call, Job, compare, label_of, sample, threads
from libraries import installed
from session import Session, main

import gpusort
from gpusort._testing.inputs import Array, make_offsets

rankdata = partial(gpusort.rankdata, nan_policy="omit", device="cpu")


def integers(session: Session, size: int, distinct: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).integers(distinct, size=session.case("sort", (size,)).size)


def to_rank(session: Session) -> Iterator[tuple[Array, int, str]]:
    yield sample(session, (1250, 3000), "float64", "some_missing"), -1, "1% NaN"
    yield sample(session, (1460, 60, 90)), 0, ""
    for distinct in 1000, 10**6:
        yield integers(session, 3 * 10**6, distinct) / distinct, -1, f"{distinct:,} values"


def ranks(session: Session) -> None:
    def jobs(name: str) -> Iterator[Job]:
        for a, axis, note in to_rank(session):
            rival: Call = partial(gpusort.sort_with_indices, a, axis, device="cpu")
            if name == "bottleneck":
                rival = partial(libraries[name].nanrankdata, a, axis)
            elif name == "scipy.stats":
                rival = partial(libraries[name].rankdata, a, axis=axis, nan_policy="omit")
            ours = partial(rankdata, a, axis=axis)
            yield Job(label_of(a, axis, note), ours, {name: rival}, name in libraries)

    libraries = installed("bottleneck", "scipy.stats")
    with threads(1):
        for name in *libraries, "sort_with_indices":
            compare("One thread: average ranks", jobs(name))


def groups(session: Session) -> None:
    a = sample(session, (3 * 10**6,))
    offsets = np.unique(make_offsets(a.size, "poisson"))
    rivals: dict[str, Call] = {}
    if polars := installed("polars").get("polars"):
        group = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        frame = polars.DataFrame({"a": a, "group": group})
        rivals["polars"] = lambda: frame.select(polars.col("a").rank().over("group"))["a"]
    label = label_of(a, -1, f"{len(offsets) - 1:,} groups")
    with threads(1):
        compare(
            "One thread: ragged rows", [Job(label, partial(rankdata, a, offsets=offsets), rivals)]
        )


def lexsort(session: Session) -> None:
    small = [integers(session, 3 * 10**6, most, most) for most in (20, 500)]
    tables = {
        "two small integers and a float64": [sample(session, (3 * 10**6,), "float64"), *small],
        "edges by two ids": [integers(session, 4 * 10**6, 10**6, seed) for seed in (0, 1)],
    }

    def jobs() -> Iterator[Job]:
        for label, keys in tables.items():
            rivals: dict[str, Call] = {"numpy": partial(np.lexsort, keys)}
            if libraries := installed("pyarrow", "pyarrow.compute"):
                arrow, compute = libraries.values()
                table = arrow.table({str(number): key for number, key in enumerate(keys[::-1])})
                order = [(name, "ascending") for name in table.column_names]
                rivals["pyarrow"] = partial(compute.sort_indices, table, order)
            yield Job(
                f"{keys[0].size:,}, {label}", partial(gpusort.lexsort, keys, device="cpu"), rivals
            )

    with threads(1):
        compare("One thread: lexsort", jobs())


def unique_with(
    session: Session, title: str, each: list[tuple[bool, ...]], counts: list[int]
) -> None:
    def jobs() -> Iterator[Job]:
        for distinct, wanted in product(counts, each):
            ids = np.random.default_rng(0).integers(2**62, size=distinct)
            a = ids[integers(session, 4 * 10**6, distinct)]
            names = [
                name for name, it in zip(("index", "inverse", "counts"), wanted, strict=True) if it
            ]
            numpys: Any = np.unique
            ours = partial(gpusort.unique, a, *wanted, device="cpu")
            yield Job(
                label_of(a, -1, f"{distinct:,} ids", *names),
                ours,
                {"numpy": partial(numpys, a, *wanted)},
            )

    with threads(1):
        compare(f"One thread: unique {title}", jobs())


def inverse(session: Session) -> None:
    unique_with(session, "with the inverse", [(False, True, False)], [10**n for n in range(1, 7)])


def options(session: Session) -> None:
    each: list[tuple[bool, ...]] = [
        (False, False, False),
        (False, False, True),
        (True, False, False),
    ]
    unique_with(session, "with other options", each, [10, 1000, 10**6])


def resident(session: Session) -> None:
    upload = partial(gpusort.to_device, device=session.device)

    def by_peer(peer: Any, keys: Any) -> None:
        peer.wait(np.lexsort(keys))  # NumPy hands the call to CuPy.

    def lexsorts() -> Iterator[Job]:
        for distinct in 10**6, 2**63 - 1:
            keys = np.stack([integers(session, 3 * 10**7, distinct, seed) for seed in (0, 1)])
            peers = [it for it in session.peers(resident=True) if it.name == "cupy"]
            rivals = {it.name: partial(by_peer, it, it.upload(keys)) for it in peers}
            ours = partial(gpusort.lexsort, list(map(upload, keys)))
            np.testing.assert_array_equal(ours().numpy(), gpusort.lexsort(keys, device="cpu"))
            yield Job(label_of(keys, -1, f"below {distinct:.0e}"), ours, rivals, agrees=False)

    def rankings() -> Iterator[Job]:
        for pattern, method in product(("random", "few_values"), ("average", "dense")):
            a = sample(session, (10**4, 3000), pattern=pattern)
            d = upload(a)
            ours = partial(gpusort.rankdata, d, method, axis=-1)
            np.testing.assert_array_equal(ours().numpy(), rankdata(a, method, axis=-1))
            rivals = {"argsort": partial(gpusort.argsort, d)}
            yield Job(label_of(a, -1, pattern, method), ours, rivals, agrees=False)

    compare("Resident: lexsort", lexsorts(), on_gpu=True)
    compare("Resident: rankdata", rankings(), on_gpu=True)


if __name__ == "__main__":
    main(__doc__, ranks, groups, lexsort, inverse, options, resident)
