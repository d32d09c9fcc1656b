"""Arrays that stay on the GPU, beside torch, CuPy, JAX and CUB. Speed-ups are over the fastest."""

import math
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby, product

import numpy as np
from cub_peer import Rows, beside_cub
from session import Session, main, show

import gpusort
from gpusort._devices.opening import open_device
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds, warm_up
from gpusort._tuner.profile import profile
from gpusort.bench._cases import Case
from gpusort.bench._checks import check, expected
from gpusort.bench._contenders import Gpusort
from gpusort.bench._report import SpeedUp

ROW_LENGTHS = (8, 32, 100, 300, 5000, 50_000)
ROW_DTYPES = ("float32", "int32", "float64", "int64")
CUB_SHAPES = [(1, 10**7), (1, 10**8), (7, 9_000_001), (100, 10**6), (1000, 10**5), (10**4, 10**4)]
CUB_SHAPES += [(25_000, 4000), (10**5, 1000), (3 * 10**6, 32)]
PROFILED = [((10**4, 1000), 1), ((1000, 10**4), 0), ((100, 10**6), 1), ((10**8,), 0)]


def compare(session: Session, title: str, cases: list[Case], each_peer: bool = False) -> None:
    ours, peers = Gpusort(session.device, resident=True), session.peers(resident=True)
    speed_ups = [SpeedUp(f"over {it.name}", ours.name, [it.name]) for it in peers]
    report = session.run(cases, [*peers, ours])
    show(report.table(True, speed_ups if each_peer else None, f"Resident: {title}"))


def sort(session: Session) -> None:
    compare(session, "sort of the reference shapes", session.reference_cases("sort"))


def argsort(session: Session) -> None:
    compare(session, "argsort of the reference shapes", session.reference_cases("argsort"))


def row_cases(session: Session, op: str) -> list[Case]:
    return [
        session.case(op, shape, axis, dtype)
        for dtype, length in product(ROW_DTYPES, ROW_LENGTHS)
        for shape, axis in [((10**7 // length, length), 1), ((length, 10**7 // length), 0)]
    ]


def sort_rows(session: Session) -> None:
    compare(session, "sort by row length", row_cases(session, "sort"))


def argsort_rows(session: Session) -> None:
    compare(session, "argsort by row length", row_cases(session, "argsort"))


def one_row(session: Session) -> None:
    cases = [session.case("sort", (length,)) for length in (1000, 10**8)]
    compare(session, "one row", cases, each_peer=True)


def long_cases(session: Session) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    uniform = rng.random(session.case("sort", (10**8,)).size, "float32")
    for wanted in CUB_SHAPES:
        shape = session.case("sort", wanted).shape
        yield Rows(
            f"{shape[0]:,} x {shape[1]:,}", np.resize(uniform, math.prod(shape)).reshape(shape)
        )
    yield Rows(f"1 x {uniform.size:,}, float64", rng.random(uniform.size))
    normal = rng.standard_normal(session.case("sort", (6 * 10**7,)).size, "float32")
    yield Rows(f"1 x {normal.size:,}, exp(3 * normal)", np.exp(3 * normal))
    heavy_tail = np.floor((1 - rng.random(normal.size, "float32")) ** -3)
    yield Rows(f"1 x {normal.size:,}, floor(uniform ** -3)", heavy_tail)
    yield Rows(f"1 x {normal.size:,}, max(normal, 0)", np.maximum(normal, 0))


def cub(session: Session) -> None:
    beside_cub("Resident: beside CUB, with int32 indices", long_cases(session), session.device)


def fill(session: Session) -> None:
    cases = [session.case("fill", (4 * 10**8 // n,), 0, f"int{8 * n}") for n in (1, 2, 4, 8)]
    compare(session, "fill of 400 MB", cases, each_peer=True)


def patterns(session: Session) -> None:
    ours = Gpusort(session.device, resident=True)
    names = ("random", "sorted", "reversed", "constant", "few_values")
    groups = list(product(("sort", "argsort"), [(10**4, 1000), (100, 10**5)]))
    cases = {
        (op, shape, name): session.case(op, shape, pattern=name)
        for name, (op, shape) in product(names, groups)
    }
    times = session.run(list(cases.values()), [ours]).seconds(resident=True)
    rows = []
    for op, shape in groups:
        seconds = [times[cases[op, shape, name]][ours.name] for name in names]
        ratios = [f"{it / seconds[0]:.2f}" for it in seconds[1:]]
        rows.append([cases[op, shape, "random"].label, three_digits(1e3 * seconds[0]), *ratios])
    show(Table("Resident: time relative to random input", ["case", "random, ms", *names[1:]], rows))


def seconds_in_turn(arrays: list[gpusort.DeviceArray]) -> float:
    turns = cycle(arrays)

    def sort_next() -> object:
        return gpusort.sort(next(turns))

    warm_up(sort_next, 0.05)
    return median_seconds(sort_next)


def recording(session: Session) -> None:
    rows = []
    for case in (session.case("sort", (10**power,)) for power in (3, 5, 6)):
        # More arrays than a stream keeps recordings, so that each call must record its commands.
        arrays = [gpusort.to_device(case.input(), session.device) for _ in range(6)]
        check(case, gpusort.sort(arrays[0]).numpy(), expected(case))
        warm_up(partial(gpusort.sort, arrays[0]))
        rounds = [(seconds_in_turn(arrays[:1]), seconds_in_turn(arrays)) for _ in range(5)]
        medians = map(statistics.median, zip(*rounds, strict=True))
        rows.append([case.label, *(three_digits(1e3 * it) for it in medians)])
    show(Table("Resident: recording commands (ms)", ["case", "one array", "six in turn"], rows))


def memory(session: Session) -> None:
    device = open_device(session.device)
    rows = []
    for op, (shape, axis) in product(("sort", "argsort"), PROFILED):
        case = session.case(op, shape, axis)
        a = gpusort.full(case.shape, 1, case.dtype, device=device)
        gpusort.release_memory()  # This also resets the peak.
        result = getattr(gpusort, op)(a, axis)
        usage = device.usage()
        extra = usage.peak_bytes - usage.live_bytes
        one_copy = a.nbytes + (result.nbytes if op == "argsort" else 0)
        rows.append([case.label, f"{extra / 1e6:.1f}", f"{extra / one_copy:.2f}"])
        del a, result
    header = ["case", "MB", "copies of keys and indices"]
    show(Table("Resident: device memory beyond input and output", header, rows))


def fill_bandwidth(session: Session) -> float:
    target = gpusort.empty(session.case("fill", (2 * 10**8,)).shape, "int32", device=session.device)
    call = partial(gpusort.fill, target, 1)
    warm_up(call)
    return target.nbytes / median_seconds(call)


def kernels(session: Session) -> None:
    cases = [session.case(op, *it) for it, op in product(PROFILED, ("sort", "argsort"))]
    arrays = [gpusort.to_device(case.input(), session.device) for case in cases]
    for case, a in zip(cases, arrays, strict=True):
        profile(a, case.axis, case.op)  # Builds the pipelines before the clocks are warmed.
    bandwidth = fill_bandwidth(session)
    rows = []
    for case, a in zip(cases, arrays, strict=True):
        runs = [profile(a, case.axis, case.op) for _ in range(5)]
        median = sorted(runs, key=lambda steps: sum(step.seconds for step in steps))[2]
        for kernel, group in groupby(sorted(median), key=lambda step: step.kernel):
            steps = list(group)
            seconds = sum(step.seconds for step in steps)
            rate = sum(step.bytes for step in steps) / max(seconds, 1e-9)
            cells = [str(len(steps)), three_digits(1e3 * seconds), f"{rate / 1e9:,.0f}"]
            rows.append([case.label, kernel, *cells, f"{rate / bandwidth:.0%}"])
    title = f"Resident: kernels, against the {bandwidth / 1e9:,.0f} GB/s that a fill reaches"
    show(Table(title, ["case", "kernel", "dispatches", "ms", "GB/s", "of a fill's"], rows))


if __name__ == "__main__":
    beside_peers = (sort, argsort, sort_rows, argsort_rows, one_row, cub, fill)
    main(__doc__, *beside_peers, patterns, recording, memory, kernels)
