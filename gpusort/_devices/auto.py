"""device="auto": the choice between the CPU and a GPU, the retry, and its one warning."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .._extension import DeviceError, core
from .costs import Costs, Work
from .listing import find_device
from .opening import open_device, opened_device

# Below this no GPU repays a call, so the model is not even consulted.
_SMALL_ELEMENTS = 1 << 15

_DEFAULT_COSTS = Costs()
_SOFTWARE = "the only Vulkan driver is a software one"


@dataclass
class _History:
    forgone_seconds: float = 0.0  # What an open GPU would have saved so far.
    obstacle: str = ""  # Why this process is to use no GPU.


_history = _History()


class Choice(NamedTuple):
    """Whether to use the GPU, why, and what it costs that none is open."""

    on_gpu: bool
    reason: str
    forgone_seconds: float = 0.0


def choose(work: Work) -> Choice:
    """Decide where `work` should run, and open the GPU once a fast one would have paid."""
    if work.elements < _SMALL_ELEMENTS:
        return Choice(False, "the array is small")
    if _history.obstacle:
        return Choice(False, _history.obstacle)
    gpu = opened_device()
    if gpu and gpu.info.kind == "software":
        return Choice(False, _SOFTWARE)
    costs = gpu.costs if gpu else _DEFAULT_COSTS
    threads = core.get_thread_count()
    saving = costs.cpu_seconds(work, threads, core.get_cpu_isa()) - costs.gpu_seconds(work, threads)
    if saving <= 0:
        return Choice(False, "the CPU is expected to be faster")
    if gpu:
        return Choice(True, "the GPU is expected to be faster")
    if _history.forgone_seconds + saving < costs.start_up:
        return Choice(False, "a GPU would not yet have saved its start-up time", saving)
    _open_gpu()
    return choose(work)  # Now with an obstacle, or with the device's own costs.


def _open_gpu() -> None:
    try:
        kind = find_device("vulkan").kind
    except DeviceError as error:
        _history.obstacle = f"no GPU is usable: {error}"
        return
    if kind == "software":
        _history.obstacle = _SOFTWARE
        return
    try:
        open_device("vulkan")
    except (DeviceError, MemoryError) as error:
        _give_up(error)


def _give_up(error: Exception) -> None:
    is_first = not _history.obstacle
    _history.obstacle = f"the GPU failed: {error}"
    if isinstance(error, core.InputLostError):
        raise error
    if is_first:
        message = f"gpusort uses the CPU from now on, as {_history.obstacle}"
        warnings.warn(message, RuntimeWarning, stacklevel=7)


def selection_is_faster(work: Work, ignore_nan: bool, device: str) -> bool:
    """Whether NumPy, on its one thread, finds a quantile sooner than `device` would sort."""
    if work.elements < _SMALL_ELEMENTS or device.startswith("vulkan"):
        return False
    sorting = _DEFAULT_COSTS.cpu_seconds(work, core.get_thread_count(), core.get_cpu_isa())
    selecting = _DEFAULT_COSTS.selection_seconds(work, ignore_nan)
    return selecting < sorting and (device == "cpu" or not choose(work).on_gpu)


def run(work: Work, sort_on: Callable[[core.Device | None], None]) -> None:
    """Call `sort_on` with the chosen device, and again with None, the CPU, if a GPU fails."""
    choice = choose(work)
    _history.forgone_seconds += choice.forgone_seconds
    if choice.on_gpu:
        try:
            return sort_on(open_device("vulkan").handle)
        except (DeviceError, MemoryError) as error:
            _give_up(error)
    return sort_on(None)
