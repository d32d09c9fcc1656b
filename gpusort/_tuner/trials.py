"""Checks the tuner's candidates: against the device's limits, and against NumPy."""

import queue
import warnings
from collections.abc import Mapping

import numpy as np

from .._devices.tuning.file import Value, kernel_of, to_parameters
from .._devices.vulkan import DeviceInfo, OpenDevice
from .._operations.creation import to_device
from .._operations.filters import median_filter
from .._operations.quantiles import median
from .._operations.sorting import argsort, fill, sort
from .._operations.top_k import top_k
from .._testing.inputs import make
from .._testing.oracle import assert_equivalent, assert_identical, stable_order
from .space import SIZE_CLASSES, TOP_K, WINDOW_TILES, Choice


def fits(device: OpenDevice, settings: Mapping[str, Value]) -> bool:
    """Apply the settings if the device's limits allow them."""
    try:
        device.set_tuning(to_parameters(settings))
    except ValueError:
        return False
    return True


def _check_selection(device: OpenDevice, settings: Mapping[str, Value], choice: Choice) -> None:
    # These few rows must take the routes that the jobs' many do.
    forced = {"select.top_k_work": 0, "select.cell_work": 0}
    device.set_tuning(to_parameters({**settings, **forced}))
    for job in choice.jobs:
        a = make((2, min(job.length, 100_000)), job.dtype, "random")
        resident = to_device(a, device)
        if job.op == "median":
            assert_identical(median(resident, 1).numpy(), np.median(a, 1))
        else:
            indices = top_k(resident, TOP_K, mode="smallest")[1]
            assert_identical(indices.numpy(), stable_order(a, 1)[:, :TOP_K])


def _check_windows(device: OpenDevice, settings: Mapping[str, Value], choice: Choice) -> None:
    forced: dict[str, Value] = {"window.specialized_outputs": 0}
    if choice.setting.startswith("window.tile"):
        forced |= {f"window.tile{it}": settings[choice.setting] for it in range(WINDOW_TILES)}
    device.set_tuning(to_parameters({**settings, **forced}))
    a = make((100, 120), "float32", "random")
    for job in choice.jobs:
        filtered = median_filter(to_device(a, device), job.side).numpy()
        assert_identical(filtered, median_filter(a, job.side, device="cpu"))


def check(device: OpenDevice, settings: Mapping[str, Value], choice: Choice) -> None:
    """Raise AssertionError unless the kernel that `choice` is about agrees with NumPy."""
    if choice.setting.startswith("select."):
        _check_selection(device, settings, choice)
        return
    if choice.setting.startswith("window."):
        _check_windows(device, settings, choice)
        return
    op, dtype = choice.jobs[0].op, choice.jobs[0].dtype
    item_class, _, kernel = choice.setting.rpartition(".")
    item_class = item_class or "key32"
    # Leave the plan no way round the candidate.
    tile: Value = "64x4"
    forced: dict[str, Value] = {}
    lengths = [30_011]
    if kernel.startswith("tile"):
        tile, lengths = settings[choice.setting], [300]
    elif kernel.startswith("merge") or kernel == "search_work":
        forced = {f"{item_class}.rank_work": 0}
        if kernel == "merge":  # Each number of ways has a pipeline of its own.
            forced[f"{item_class}.merge_ways"] = 8
            lengths += [500, 1000]
    elif kernel in ("split", "finish", "sampled_row"):
        forced = {f"{item_class}.sampled_row": 1, f"{item_class}.sampled_work": 0}
        if kernel == "split":  # Each depth of its tree has a pipeline of its own.
            lengths += [100_003, 200_003, 400_009]
        else:
            forced["bucket_ways"] = 8
    elif kernel == "transpose":
        forced = {"strided_cost": 1000, "dispatch_cost": 0}
    forced |= {f"{item_class}.tile{number}": tile for number in range(SIZE_CLASSES)}
    device.set_tuning(to_parameters({**settings, **forced}))

    for length in lengths:
        for a, axis in [(make((2, length), dtype), 1), (make((length, 3), dtype), 0)]:
            resident = to_device(a, device)
            order = stable_order(a, axis)
            if op == "fill":
                fill(resident, 7)
                assert_identical(resident.numpy(), np.full_like(a, 7))
            elif op == "argsort":
                assert_identical(argsort(resident, axis).numpy(), order)
            else:
                expected = np.take_along_axis(a, order, axis)
                assert_equivalent(sort(resident, axis).numpy(), expected, axis)


class Scouts:
    """Checks each candidate once, on a logical device for each thread, so all compile at once.

    That also leaves the kernel in the driver's cache, for the device that is timed.
    """

    def __init__(self, info: DeviceInfo) -> None:
        self._info = info
        self._idle: queue.SimpleQueue[OpenDevice] = queue.SimpleQueue()
        self._verdicts: dict[tuple[str, Value], bool] = {}

    def is_right(self, settings: Mapping[str, Value], choice: Choice, value: Value) -> bool:
        """Whether results are right with that value. If not, it warns."""
        key = (kernel_of(choice.setting), value)
        if key not in self._verdicts:
            try:
                scout = self._idle.get_nowait()
            except queue.Empty:
                scout = OpenDevice(self._info, cached=False)
            try:
                check(scout, {**settings, choice.setting: value}, choice)
                self._verdicts[key] = True
            except AssertionError:
                warnings.warn(f"{choice.setting} = {value} gives wrong results", stacklevel=1)
                self._verdicts[key] = False
            self._idle.put(scout)
        return self._verdicts[key]
