"""Sorts of arrays that stay on the GPU, beside torch, CuPy, JAX and CUB."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle, groupby, product

import numpy as np
from support import Job, Session, main, show
from support.cub_peer import Rows, beside_cub
from support.reference_shapes import reference_shapes

import gpusort
from gpusort._devices.opening import open_device
from gpusort._support.table import Table, three_digits
from gpusort._tuner.profile import profile

ROW_LENGTHS = (8, 32, 100, 300, 5000, 50_000)
ROW_DTYPES = ("float32", "int32", "float64", "int64")
CUB_SHAPES = [(1, 10**7), (1, 10**8), (7, 9_000_001), (100, 10**6), (1000, 10**5), (10**4, 10**4)]
CUB_SHAPES += [(25_000, 4000), (10**5, 1000), (3 * 10**6, 32)]
OTHER_AXES = [((10**5, 1000), 0), ((10**6, 100), 0), ((10**7, 10), 0), ((10, 10**6, 10), 1)]
PROFILED = [((10**4, 1000), 1), ((1000, 10**4), 0), ((100, 10**6), 1), ((10**8,), 0)]


def compare(session: Session, title: str, jobs: Iterable[Job], each_peer: bool = False) -> None:
    peers = ["torch", "cupy", "jax"]
    session.compare(f"Resident: {title}", jobs, peers, where="resident", each_peer=each_peer)


def reference_jobs(session: Session, op: str) -> Iterator[Job]:
    return (session.example(op, it.shape, it.axis) for it in reference_shapes())


def sort(session: Session) -> None:
    compare(session, "sort of the reference shapes", reference_jobs(session, "sort"))


def argsort(session: Session) -> None:
    compare(session, "argsort of the reference shapes", reference_jobs(session, "argsort"))


def row_jobs(session: Session, op: str) -> Iterator[Job]:
    for dtype, length in product(ROW_DTYPES, ROW_LENGTHS):
        yield session.example(op, (10**7 // length, length), 1, dtype)
        yield session.example(op, (length, 10**7 // length), 0, dtype)


def sort_rows(session: Session) -> None:
    compare(session, "sort by row length", row_jobs(session, "sort"))


def argsort_rows(session: Session) -> None:
    compare(session, "argsort by row length", row_jobs(session, "argsort"))


def with_indices(session: Session) -> None:
    shapes = [(10 ** (7 - power), 10**power) for power in range(3, 7)]
    jobs = (session.example("sort_with_indices", shape) for shape in shapes)
    compare(session, "values with indices", jobs)


def one_row(session: Session) -> None:
    jobs = (session.example("sort", (length,)) for length in (1000, 10**8))
    compare(session, "one row", jobs, each_peer=True)


def long_cases(session: Session) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    uniform = rng.random(session.size(10**8), "float32")
    for wanted in CUB_SHAPES:
        shape = session.shape(*wanted)
        yield Rows(
            f"{shape[0]:,} x {shape[1]:,}", np.resize(uniform, math.prod(shape)).reshape(shape)
        )
    yield Rows(f"1 x {uniform.size:,}, float64", rng.random(uniform.size))
    normal = rng.standard_normal(session.size(6 * 10**7), "float32")
    yield Rows(f"1 x {normal.size:,}, exp(3 * normal)", np.exp(3 * normal))
    heavy_tail = np.floor((1 - rng.random(normal.size, "float32")) ** -3)
    yield Rows(f"1 x {normal.size:,}, floor(uniform ** -3)", heavy_tail)
    yield Rows(f"1 x {normal.size:,}, max(normal, 0)", np.maximum(normal, 0))


def other_axes(session: Session) -> None:
    def jobs(op: str) -> Iterator[Job]:
        for shape, axis in OTHER_AXES:
            job = session.example(op, shape, axis)
            moved = gpusort.to_device(np.moveaxis(job.args[0], axis, -1), session.device)
            yield job.against(last_axis=partial(job.function, moved))

    for op in "sort", "argsort":
        session.compare(f"Resident: {op}, beside the last axis", jobs(op), where="resident")


def cub(session: Session) -> None:
    beside_cub(session, "Resident rows", long_cases)


def fill(session: Session) -> None:
    jobs = (session.example("fill", (4 * 10**8 // n,), 0, f"int{8 * n}") for n in (1, 2, 4, 8))
    compare(session, "fill of 400 MB", jobs, each_peer=True)


def patterns(session: Session) -> None:
    def jobs() -> Iterator[Job]:
        for op, shape in product(("sort", "argsort"), [(10**4, 1000), (100, 10**5)]):
            random = gpusort.to_device(session.array(shape), session.device)
            for pattern in "sorted", "reversed", "constant", "few_values":
                job = session.example(op, shape, pattern=pattern)
                yield job.against(random=partial(job.function, random))

    session.compare("Resident: patterns, beside random input", jobs(), where="resident")


def recording(session: Session) -> None:
    def sort_next(turns: Iterator[gpusort.DeviceArray]) -> object:
        return gpusort.sort(next(turns))

    def jobs() -> Iterator[Job]:
        for power in 3, 5, 6:
            a = session.array((10**power,))
            # With more arrays than a stream keeps recordings, each call must record its commands.
            arrays = [gpusort.to_device(a, session.device) for _ in range(6)]
            yield Job("sort", a).beside(recording=partial(sort_next, cycle(arrays)))

    session.compare("Resident: a repeated call, beside one that records", jobs(), where="resident")


def memory(session: Session) -> None:
    device = open_device(session.device)
    rows = []
    for op, (shape, axis) in product(("sort", "argsort"), PROFILED):
        case = session.example(op, shape, axis).case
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
    target = gpusort.empty(session.size(2 * 10**8), "int32", device=session.device)
    return target.nbytes / session.seconds(partial(gpusort.fill, target, 1), on_gpu=True)[0]


def kernels(session: Session) -> None:
    jobs = [session.example(op, *it) for it, op in product(PROFILED, ("sort", "argsort"))]
    cases = [job.case for job in jobs]
    arrays = [gpusort.to_device(job.args[0], session.device) for job in jobs]
    calls = [
        partial(job.function, a, job.case.axis or 0) for job, a in zip(jobs, arrays, strict=True)
    ]
    for call in calls:
        call()  # Builds the pipelines before the clocks are warmed.
    bandwidth = fill_bandwidth(session)
    rows = []
    for case, call in zip(cases, calls, strict=True):
        runs = [profile(call) for _ in range(5)]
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
    beside_peers = (sort, argsort, sort_rows, argsort_rows, with_indices, one_row, cub, fill)
    main(__doc__, *beside_peers, other_axes, patterns, recording, memory, kernels)
