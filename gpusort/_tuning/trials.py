"""Runs the tuner's jobs on one device: to check a tuning, or to time it."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from time import perf_counter

import numpy as np

from .._device_array import DeviceArray, to_device
from .._sorting import argsort, fill, sort
from .._testing.inputs import make
from .._testing.oracle import assert_equivalent, assert_identical, stable_order
from .._timing import time_once
from .._vulkan import OpenDevice
from .file import Value, to_parameters
from .space import Choice, Job


def fits(device: OpenDevice, settings: Mapping[str, Value]) -> bool:
    """Apply the settings if the device's limits allow them."""
    try:
        device.set_tuning(to_parameters(settings))
    except ValueError:
        return False
    return True


def check(device: OpenDevice, settings: Mapping[str, Value], choice: Choice) -> None:
    """Raise AssertionError unless the kernel that `choice` is about agrees with NumPy."""
    op, dtype = choice.jobs[0].op, choice.jobs[0].dtype
    item_class, _, kernel = choice.setting.rpartition(".")
    # Leave the plan no way round the candidate.
    forced: dict[str, Value] = {}
    if kernel.startswith("tile"):
        forced = {f"{item_class}.tile{number}": settings[choice.setting] for number in range(4)}
    elif kernel.startswith("merge") or kernel == "search_work":
        forced = {f"{item_class or 'key32'}.rank_work": 0}
    elif kernel == "transpose":
        forced = {"strided_cost": 1000, "dispatch_cost": 0}
    device.set_tuning(to_parameters({**settings, **forced}))

    length = 300 if kernel.startswith("tile") else 30_011
    for a, axis in [(make((2, length), dtype), 1), (make((length, 3), dtype), 0)]:
        resident = to_device(a, device)
        order = stable_order(a, axis)
        if op == "fill":
            fill(resident, 7)
            assert_identical(resident.numpy(), np.full_like(a, 7))
        elif op == "argsort":
            assert_identical(argsort(resident, axis).numpy(), order)
        else:
            assert_equivalent(
                sort(resident, axis).numpy(), np.take_along_axis(a, order, axis), axis
            )


def _least_seconds(call: Callable[[], object], budget: float) -> float:
    # Disturbances only add time, so the minimum tells close candidates apart soonest.
    call()  # Builds the pipelines.
    end = perf_counter() + budget
    least = min(time_once(call)[0], time_once(call)[0])
    while perf_counter() < end:
        least = min(least, time_once(call)[0])
    return least


class Stopwatch:
    """Times jobs on arrays of about `size` random elements, which it keeps."""

    def __init__(self, device: OpenDevice, size: int) -> None:
        self.device = device
        self.size = size
        self._values = np.random.default_rng(0).random(size)
        self._calls: dict[Job, Callable[[], object]] = {}
        self._resident: dict[tuple[str, int], DeviceArray] = {}

    def call(self, job: Job) -> Callable[[], object]:
        """The job, ready to run under whatever tuning the device has."""
        if job not in self._calls:
            self._calls[job] = self._prepare(job)
        return self._calls[job]

    def seconds(self, jobs: Sequence[Job], budget: float) -> float:
        """The geometric mean of the jobs' times, taking about `budget` seconds over each."""
        return statistics.geometric_mean(_least_seconds(self.call(job), budget) for job in jobs)

    def _prepare(self, job: Job) -> Callable[[], object]:
        length = min(job.length, self.size)
        rows = min(job.rows, self.size // length)
        shape = (rows, length) if job.axis == 1 else (length, rows)
        if job.op == "round trip":
            a = self._values[: rows * length].astype(job.dtype).reshape(shape)
            return partial(sort, a, job.axis, out=np.empty_like(a), device=self.device)
        key = (job.dtype, rows * length)
        if key not in self._resident:
            a = self._values[: rows * length].astype(job.dtype)
            self._resident[key] = to_device(a, self.device)
        resident = self._resident[key].reshape(shape)
        if job.op == "fill":
            return partial(fill, sort(resident), 7)  # On a copy.
        return partial(sort if job.op == "sort" else argsort, resident, job.axis)
