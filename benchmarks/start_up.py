"""What a cold start costs: the first sort in a process, and the first after the GPU has idled.

No other GPU library is loaded, because one would keep the GPU's clocks up.
"""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest import mock

import numpy as np
from support import Session, main, show

import gpusort
from gpusort._devices.opening import open_device
from gpusort._devices.self_check import passes_self_check
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import time_once
from gpusort._testing.inputs import Array


def time_first_sort(a: Array, axis: int, device: str) -> float:
    seconds, result = time_once(partial(gpusort.sort, a, axis, device=device))
    np.testing.assert_array_equal(result, np.sort(a, axis))
    return seconds


def first_sort(session: Session) -> None:
    spawn = multiprocessing.get_context("spawn")
    rows = []
    for shape, axis in ((1000, 1000), 1), ((10**5, 100), 0):
        job = session.example("sort", shape, axis)
        with (
            tempfile.TemporaryDirectory() as empty,
            # The second variable moves NVIDIA's own cache; Mesa's follows the first.
            mock.patch.dict(os.environ, XDG_CACHE_HOME=empty, __GL_SHADER_DISK_CACHE_PATH=empty),
            ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as processes,
        ):
            seconds = processes.map(
                partial(time_first_sort, job.args[0], axis), [session.device] * 2
            )
            rows.append([job.case.label, *map(three_digits, seconds)])
    show(Table("The first sort in a new process (s)", ["case", "no cache", "cached"], rows))


def time_check(device: str) -> tuple[float, float]:
    opening, opened = time_once(partial(open_device, device))
    return opening, time_once(partial(passes_self_check, opened))[0]


def check(session: Session) -> None:
    """The sort with which "auto" checks a GPU. The first process fills the cache."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:
        _, *times = new.map(time_check, [session.device] * 3)
    rows = [list(map(three_digits, seconds)) for seconds in times]
    show(Table("In new processes, with a warm cache (s)", ["opening", "the check"], rows))


def idle(session: Session) -> None:
    job = session.example("sort", (10**4, 10**4))
    rows = []
    for placement, a in [
        ("host", job.args[0]),
        ("resident", gpusort.to_device(job.args[0], session.device)),
    ]:
        call = partial(gpusort.sort, a, device=session.device)
        [warm] = session.seconds(call, on_gpu=True)
        time.sleep(0 if session.is_quick else 3)
        cold = time_once(call)[0]
        rows.append(
            [f"{job.case.label}, {placement}", *(three_digits(1e3 * it) for it in (warm, cold))]
        )
    show(Table("Warm, and after 3 s of idling (ms)", ["case", "warm", "after idling"], rows))


if __name__ == "__main__":
    main(__doc__, first_sort, check, idle)
