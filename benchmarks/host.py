"""NumPy array in, NumPy array out: round trips through the GPU, and the automatic choice."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product, zip_longest

import numpy as np
from support import ALL_THREADS, Job, Session, main, show
from support.reference_shapes import reference_shapes

from gpusort._devices.opening import open_device
from gpusort._support.table import Table
from gpusort._testing.inputs import Array
from gpusort.bench._contenders import Gpusort
from gpusort.bench._report import SpeedUp

LARGE = 10**7


def reference(session: Session) -> None:
    contenders = [*session.peers("numpy"), Gpusort("cpu"), Gpusort(session.device)]
    for title, shapes in ("small", reference_shapes(0, LARGE)), ("large", reference_shapes(LARGE)):
        jobs = (session.example("sort", it.shape, it.axis) for it in shapes)
        table = session.run(jobs, contenders).table(False, title=f"The {title} reference shapes")
        rows = [[*row, it.tvm_ms if it else ""] for row, it in zip_longest(table.rows, shapes)]
        show(replace(table, header=[*table.header, "TVM, on an unstated GPU"], rows=rows))


def round_trips(session: Session) -> None:
    for op in "sort", "argsort":
        jobs = (session.example(op, it.shape, it.axis) for it in reference_shapes(LARGE))
        session.compare(f"Round trips: {op}", jobs, ["torch", "cupy"], where="gpu")


def copies(session: Session) -> None:
    """Sets a sort against its floor: a copy into a kept buffer, then one into a new array."""

    def copy_twice(a: Array, kept: Array) -> None:
        for pair in (kept, a), (np.empty_like(a), kept):
            list(pool.map(np.copyto, *(np.array_split(it.ravel(), ALL_THREADS) for it in pair)))

    arrays = (session.array((10**8 // length, length)) for length in (1000, 10**4, 10**6))
    with ThreadPoolExecutor(ALL_THREADS) as pool:
        jobs = (Job("sort", a).against(copies=partial(copy_twice, a, a.copy())) for a in arrays)
        session.compare("Beside copies in and out, on all threads", jobs, where="gpu")
    pinned = open_device(session.device).usage().pinned_bytes
    print(f"{pinned / 2**20:.0f} MiB of pinned memory is kept\n")


def auto(session: Session) -> None:
    sizes = [10**4, 3 * 10**4, *(10**power for power in range(5, 9))]
    shapes = [shape for size in sizes for shape in [(1, size), (size // 300, 300)]]
    for threads in sorted({min(it, ALL_THREADS) for it in (1, 2, 4, 16)}):
        *named, chosen = (Gpusort(it, threads=threads) for it in ("cpu", session.device, "auto"))
        jobs = (session.example(op, shape) for shape, op in product(shapes, ("sort", "argsort")))
        speed = SpeedUp("over the faster device", chosen.name, [it.name for it in named])
        show(session.run(jobs, [*named, chosen]).table(False, [speed], 'The choices of "auto"'))


def growth(session: Session) -> None:
    """Shows that no pattern is quadratic: n log n takes about 12 times as long at 10 times n."""
    names = ("random", "organ_pipe", "sawtooth", "shared_high_bits", "shared_low_bits", "clusters")
    ours = [Gpusort("cpu", threads=1), Gpusort(session.device)]
    rows = []
    for name, op in product(names, ("sort", "argsort")):
        jobs = [session.example(op, (size,), 0, "int64", name) for size in (200_000, 2_000_000)]
        small, large = session.run(jobs, ours).seconds(resident=False).values()
        rows.append([jobs[1].case.label, *(f"{large[it] / small[it]:.1f}" for it in large)])
    header = ["case", *(it.name for it in ours)]
    show(Table("Time relative to that at a tenth of the size", header, rows))


if __name__ == "__main__":
    main(__doc__, reference, round_trips, copies, auto, growth)
