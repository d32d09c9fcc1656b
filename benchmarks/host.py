"""NumPy array in, NumPy array out: round trips through the GPU, and the automatic choice."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, product
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from session import Session, main, show

import gpusort
from gpusort._devices.opening import open_device
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import SLOW_SECONDS, median_seconds, time_once
from gpusort.bench._contenders import Contender, Gpusort
from gpusort.bench._numpy import Numpy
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


def interleaved_medians(*calls: Callable[[], object]) -> list[float]:
    """The median times of three calls, which take turns for at least 5 rounds.

    Each follows each other equally often. A brief call is made five times a turn, since the first
    pays for what its predecessor did to the caches. Only the last call is kept on when it is slow
    and far behind.
    """
    samples: list[list[float]] = [[] for _ in calls]
    end = perf_counter() + 0.2
    for done, order in enumerate(cycle([(0, 1, 2), (0, 2, 1)])):
        if done >= 5 and perf_counter() > end:
            break
        best = [min(it, default=0) for it in samples]
        for number in order:
            if number == 2 or best[number] < max(2 * min(best), SLOW_SECONDS):
                repeats = 5 if 0 < best[number] < 0.005 else 1
                samples[number] += [time_once(calls[number])[0] for _ in range(repeats)]
    return list(map(statistics.median, samples))


def auto(session: Session) -> None:
    """Every call of "auto" counts, also those with which it learns."""
    sizes = [10**4, 3 * 10**4, *(10**power for power in range(5, 9))]
    shapes = [shape for size in sizes for shape in [(1, size), (size // 300, 300)]]
    before = gpusort.get_num_threads()
    counts = sorted({min(it, before) for it in (1, 2, 4, 16)})
    rows, speeds = [], []
    for shape, op in product(shapes, ("sort", "argsort")):
        case = session.case(op, shape)
        function = partial(getattr(gpusort, op), case.input())
        calls = [partial(function, device=it) for it in ("cpu", session.device, "auto")]
        calls[1]()  # Opens the GPU, and compiles.
        rows.append([case.label])
        for threads in counts:
            gpusort.set_num_threads(threads)
            cpu, gpu, chosen = interleaved_medians(*calls)
            speeds.append(min(cpu, gpu) / chosen)
            rows[-1].append(f"{speeds[-1]:.2f} of {'CPU' if cpu < gpu else 'GPU'}")
    gpusort.set_num_threads(before)
    title = (
        'Speed of "auto" relative to the faster named device, by thread count: '
        f"mean {statistics.mean(speeds):.3f}, worst {min(speeds):.2f}"
    )
    show(Table(title, ["case", *map(str, counts)], rows))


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
