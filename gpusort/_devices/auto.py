"""device="auto": the choice between the CPU and a GPU, and what follows when the GPU fails."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .._extension import DeviceError, core
from .._support.warn import warn_caller
from .costs import Costs, Work
from .learning import Learner
from .listing import find_device
from .opening import open_device, opened_device
from .self_check import passes_self_check
from .tuning.lookup import apply_tuning
from .vulkan import ListedDevice, OpenDevice

SortOn: TypeAlias = Callable[[core.Device | None], None]  # None is the CPU.

_PAUSE_SECONDS = 30  # How long the GPU is left alone after it has run out of memory.
_DEFAULT_COSTS = Costs()
_SOFTWARE = "the only Vulkan driver is a software one"


class _Choice(NamedTuple):
    on_gpu: bool
    reason: str
    is_retry: bool = False  # Whether the slower device was chosen, in order to time it again.
    missed_saving: float = 0.0  # The seconds that a GPU would save, if one were open.


@dataclass
class _History:
    """What "auto" remembers of this process's calls."""

    learner: Learner = field(default_factory=lambda: Learner(_DEFAULT_COSTS))
    missed_saving: float = 0.0  # Summed over the calls so far.
    obstacle: str = ""  # Why this process is to use no GPU.
    pause_ends: float = 0.0
    is_checked: bool = False  # Whether the GPU has passed the self-check.
    ignored_allocation: bool = False  # Whether the GPU's last time was ignored, as it allocated.
    warned: dict[type, Warning] = field(default_factory=dict)  # The first warning of each kind.


_history = _History()


def is_small(work: Work) -> bool:
    """Whether a call is so small that no GPU could be faster, so that it is not even priced."""
    return work.elements < (1 << 14 if work.with_indices else 1 << 15)


def _learner_for(gpu: ListedDevice | None) -> Learner:
    learner = _history.learner
    return learner if not gpu or gpu.costs is learner.costs else Learner(gpu.costs)


def _choose(work: Work, gpu: ListedDevice | None) -> _Choice:
    """Where the work should run. If `gpu` is None, choosing the GPU means: open one now."""
    if _history.obstacle:
        return _Choice(False, _history.obstacle)
    if _history.pause_ends and time.monotonic() < _history.pause_ends:
        return _Choice(False, "the GPU has just run out of memory")
    if gpu and gpu.info.kind == "software":
        return _Choice(False, _SOFTWARE)
    learner = _learner_for(gpu)
    forecast = learner.forecast(work, core.get_thread_count(), core.get_cpu_isa())
    saving = forecast.cpu_seconds - forecast.gpu_seconds
    if gpu:
        name = "GPU" if forecast.on_gpu else "CPU"
        why = "expected to be faster" if forecast.on_gpu == (saving > 0) else "due to be timed"
        return _Choice(forecast.on_gpu, f"the {name} is {why}", forecast.is_retry)
    if saving <= 0:
        return _Choice(False, "the CPU is expected to be faster")
    if _history.missed_saving + saving < learner.costs.start_up:
        return _Choice(False, "a GPU would not yet have saved its start-up time", False, saving)
    return _Choice(True, "a GPU would have saved its start-up time")


def _why_no_gpu() -> str:
    try:
        return _SOFTWARE if find_device("vulkan").kind == "software" else ""
    except DeviceError as error:
        return f"no GPU is usable: {error}"


def foresee(work: Work) -> tuple[ListedDevice | None, str]:
    """The GPU that `run` would use now, if any, and why. It opens none and changes no choice."""
    if is_small(work):
        return None, "the array is small"
    gpu: ListedDevice | None = opened_device()
    choice = _choose(work, gpu)
    if choice.on_gpu and not gpu:
        if obstacle := _why_no_gpu():
            return None, obstacle
        gpu = ListedDevice(find_device("vulkan"))
        apply_tuning(gpu)
        choice = _choose(work, gpu)
    return gpu if choice.on_gpu else None, choice.reason


def run(work: Work, sort_on: SortOn) -> None:
    """Call `sort_on` with the chosen device, and again with the CPU if a GPU fails.

    It must not write to its own input, which the CPU would then need.
    """
    try:
        gpu, choice = _choose_and_open(work)
        if gpu and choice.on_gpu:
            return _time_on_gpu(work, sort_on, gpu, choice)
    except (DeviceError, MemoryError) as error:
        _give_up(error)
        return sort_on(None)
    start = time.perf_counter()
    sort_on(None)
    return _record(work, gpu, choice, time.perf_counter() - start)


def _choose_and_open(work: Work) -> tuple[OpenDevice | None, _Choice]:
    gpu = opened_device()
    choice = _choose(work, gpu)
    if choice.on_gpu and not gpu:
        if obstacle := _why_no_gpu():
            _history.obstacle = obstacle
        else:
            gpu = open_device("vulkan")
        choice = _choose(work, gpu)
    if gpu and choice.on_gpu and not _history.is_checked:
        if not passes_self_check(gpu):
            raise DeviceError(
                f"{gpu.info.name} sorted a test array wrongly. Please run `gpusort selftest`, and "
                "paste its report into a bug report for gpusort"
            )
        _history.is_checked = True
    return gpu, choice


def _time_on_gpu(work: Work, sort_on: SortOn, gpu: OpenDevice, choice: _Choice) -> None:
    before = gpu.handle.usage()
    start = time.perf_counter()
    sort_on(gpu.handle)
    seconds = time.perf_counter() - start
    after = gpu.handle.usage()
    # The first call of its kind compiles and allocates, so its time says little about the next.
    # But if two calls in a row allocate, that is a recurring cost, and the second one counts.
    _history.ignored_allocation = after != before and not _history.ignored_allocation
    if after["pipelines"] == before["pipelines"] and not _history.ignored_allocation:
        _record(work, gpu, choice, seconds)


def _record(work: Work, gpu: OpenDevice | None, choice: _Choice, seconds: float) -> None:
    learner = _history.learner = _learner_for(gpu)
    threads, isa = core.get_thread_count(), core.get_cpu_isa()
    learner.record(work, threads, isa, choice.on_gpu, seconds, choice.is_retry)
    _history.missed_saving += min(choice.missed_saving, seconds)


def _give_up(error: Exception) -> None:
    is_shortage = isinstance(error, MemoryError)
    if is_shortage:
        _history.pause_ends = time.monotonic() + _PAUSE_SECONDS
    else:
        _history.obstacle = f"the GPU failed: {error}"
    span = f"for the next {_PAUSE_SECONDS} s" if is_shortage else "from now on"
    warning = RuntimeWarning(f"gpusort uses the CPU {span}, as the GPU failed: {error}")
    # setdefault is atomic, so of several threads that fail together only one warns.
    if _history.warned.setdefault(MemoryError if is_shortage else DeviceError, warning) is warning:
        warn_caller(warning)
