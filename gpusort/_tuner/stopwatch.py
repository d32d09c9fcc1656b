"""Times the tuner's jobs on one device, under any settings."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from time import perf_counter

import numpy as np

from .._arrays.device_array import DeviceArray
from .._devices.tuning.file import Value, to_parameters
from .._devices.vulkan import OpenDevice
from .._operations.creation import to_device
from .._operations.filters import median_filter
from .._operations.quantiles import median
from .._operations.sorting import argsort, fill, sort
from .._operations.top_k import top_k
from .._support.timing import time_once
from .profile import profile
from .space import TOP_K, UNPLANNED, Job

_SAMPLING_SECONDS = 0.0007


def _least_seconds(call: Callable[[], object]) -> float:
    # Disturbances only add time, and so does building a pipeline in the first call.
    least = time_once(call)[0]
    end = perf_counter() + _SAMPLING_SECONDS
    while True:
        least = min(least, time_once(call)[0])
        if perf_counter() > end:
            return least


class Stopwatch:
    """Times jobs on arrays of about `size` random elements, which it keeps.

    Settings that give a job the same kernels share its time. Most candidates change few jobs, so
    that spares most measurements, and their noise.
    """

    def __init__(self, device: OpenDevice, size: int) -> None:
        self.device = device
        self.size = size
        self._values = np.random.default_rng(0).random(size)
        self._resident: dict[tuple[str, int], DeviceArray] = {}
        self._keys: dict[Hashable, list[Hashable]] = {}
        self._least: dict[Hashable, float] = {}

    def seconds(self, settings: Mapping[str, Value], jobs: Sequence[Job]) -> list[float]:
        """The least time seen for each job. One that is new to these kernels is run."""
        keys = self._keys_for(settings, jobs)
        for key, job in zip(keys, jobs, strict=True):
            if key not in self._least:
                self._measure(key, settings, job)
        return [self._least[key] for key in keys]

    def race(self, rivals: Sequence[Mapping[str, Value]], jobs: Sequence[Job]) -> None:
        """Run each job again under all the rivals in turn, unless they agree on its kernels."""
        keys = [self._keys_for(settings, jobs) for settings in rivals]
        for job, job_keys in zip(jobs, zip(*keys, strict=True), strict=True):
            distinct = dict(zip(job_keys, rivals, strict=True))
            if len(distinct) > 1:
                for key, settings in distinct.items():
                    self._measure(key, settings, job)

    def call(self, job: Job) -> Callable[[], object]:
        """The job, ready to run under whatever tuning the device has."""
        a = self._array(job)
        if job.op == "round trip":
            return partial(sort, a.numpy(), job.axis, device=self.device)
        if job.op == "fill":
            return partial(fill, sort(a), 7)  # On a copy.
        return self._resident_call(job)

    def _resident_call(self, job: Job) -> Callable[[], object]:
        """The call whose kernels stand for the job's. For copies and fills that is a sort."""
        a = self._array(job)
        if job.op == "top_k":
            return partial(top_k, a, TOP_K, axis=job.axis)
        if job.op == "filter":
            return partial(median_filter, a, job.side)
        if job.op == "median":
            return partial(median, a, job.axis)
        return partial(argsort if job.op == "argsort" else sort, a, job.axis)

    def _measure(self, key: Hashable, settings: Mapping[str, Value], job: Job) -> None:
        self.device.set_tuning(to_parameters(settings))
        self._least[key] = min(_least_seconds(self.call(job)), self._least.get(key, math.inf))

    def _keys_for(self, settings: Mapping[str, Value], jobs: Sequence[Job]) -> list[Hashable]:
        """For each job, all that decides its time."""
        question = (*settings.values(), *jobs)
        if question not in self._keys:
            self.device.set_tuning(to_parameters(settings))
            unplanned = [settings[name] for name in UNPLANNED]
            self._keys[question] = [(job, *unplanned, self._plan(job)) for job in jobs]
        return self._keys[question]

    def _plan(self, job: Job) -> int:
        return hash(tuple(profile(self._resident_call(job), dry_run=True)))

    def _array(self, job: Job) -> DeviceArray:
        size = self.size * job.scale
        length = min(job.length, size)
        rows = min(job.rows, size // length)
        key = (job.dtype, rows * length)
        if key not in self._resident:
            values = np.resize(self._values[: rows * length].astype(job.dtype), rows * length)
            self._resident[key] = to_device(values, self.device)
        return self._resident[key].reshape((rows, length) if job.axis == 1 else (length, rows))
