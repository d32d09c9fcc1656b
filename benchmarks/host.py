"""NumPy array in, NumPy array out: round trips through the GPU, and the automatic choice."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from session import Session, main, show

import gpusort
from gpusort._devices.opening import open_device
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds
from gpusort.bench._contenders import Contender, Gpusort, Numpy
from gpusort.bench._report import SpeedUp


def round_trips(session: Session, op: str, baselines: list[Contender]) -> None:
    ours = Gpusort(session.device)
    peers = [peer for peer in session.peers(resident=False) if peer.name in ("torch", "cupy")]
    report = session.run(session.reference_cases(op, 10**7), [*baselines, *peers, ours])
    speed_ups = [
        SpeedUp("over the faster round trip", ours.name, [peer.name for peer in peers]),
        SpeedUp("over numpy", ours.name, ["numpy"]),
    ]
    show(report.table(False, speed_ups, f"Round trips: {op}"))


def sort(session: Session) -> None:
    round_trips(session, "sort", [Numpy()])


def argsort(session: Session) -> None:
    round_trips(session, "argsort", [])


def copies(session: Session) -> None:
    """Sets a sort against its floor: a copy into a kept buffer, then one into a new array."""
    threads = gpusort.get_num_threads()
    ours = Gpusort(session.device)
    cases = [session.case("sort", (10**8 // length, length)) for length in (1000, 10**4, 10**6)]
    times = session.run(cases, [ours]).seconds(resident=False)
    with ThreadPoolExecutor(threads) as pool:

        def copy(source: NDArray[Any], target: NDArray[Any]) -> NDArray[Any]:
            list(pool.map(np.copyto, *(np.array_split(it, threads) for it in (target, source))))
            return target

        a = cases[0].input().ravel()
        kept = a.copy()
        floor = median_seconds(partial(copy, a, kept), 0.1)
        floor += median_seconds(lambda: copy(kept, np.empty_like(a)), 0.1)
    rows = [
        [case.label, three_digits(1e3 * row[ours.name]), f"{row[ours.name] / floor:.2f}"]
        for case, row in times.items()
    ]
    pinned = open_device(session.device).usage().pinned_bytes
    title = (
        f"Copies in and out on {threads} threads take {three_digits(1e3 * floor)} ms; "
        f"{pinned / 2**20:.0f} MiB of pinned memory is kept"
    )
    show(Table(title, ["case", "ms", "relative to the copies"], rows))


def auto(session: Session) -> None:
    sizes = [10, *(10**power for power in range(3, 9))]
    rows_of_1000 = [(max(size // 1000, 1), min(size, 1000)) for size in sizes]
    cases = [session.case(op, shape) for shape in rows_of_1000 for op in ("sort", "argsort")]
    cases += [session.case("sort", (size,)) for size in sizes[3:]]
    cases.append(session.case("sort", (1000, 10**4), 0))
    contenders, speed_ups = [], []
    for threads in sorted({gpusort.get_num_threads(), 4, 1}, reverse=True):
        *named, chosen = (Gpusort(it, threads=threads) for it in ("cpu", session.device, "auto"))
        contenders += [*named, chosen]
        speed_ups.append(SpeedUp(f"auto on {threads}", chosen.name, [it.name for it in named]))
    title = '"auto" against the faster named device, by thread count'
    show(session.run(cases, contenders).table(False, speed_ups, title))


def growth(session: Session) -> None:
    """Shows that no pattern is quadratic: n log n takes about 12 times as long at 10 times n."""
    names = ("random", "organ_pipe", "sawtooth", "shared_high_bits", "shared_low_bits", "clusters")
    pairs = [
        [session.case(op, (size,), 0, "int64", name) for size in (200_000, 2_000_000)]
        for name, op in product(names, ("sort", "argsort"))
    ]
    ours = [Gpusort("cpu", threads=1), Gpusort(session.device)]
    times = session.run([case for pair in pairs for case in pair], ours).seconds(resident=False)
    rows = [
        [large.label, *(f"{times[large][it.name] / times[small][it.name]:.1f}" for it in ours)]
        for small, large in pairs
    ]
    header = ["case", *(it.name for it in ours)]
    show(Table("Time relative to that at a tenth of the size", header, rows))


if __name__ == "__main__":
    main(__doc__, sort, argsort, copies, auto, growth)
