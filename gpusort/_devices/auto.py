"""device="auto": the choice between the CPU and a GPU, and what follows when the GPU fails."""

import math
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
from .self_check import sorts_rightly
from .tuning.lookup import apply_tuning
from .vulkan import ListedDevice, OpenDevice

SortOn: TypeAlias = Callable[[core.Device | None], None]  # None is the CPU.

_SHORTAGE_SECONDS = 30  # For which the GPU is left alone.
# Choosing and timing take some 10 microseconds, so a settled choice stands for this long untimed.
_STANDING_SECONDS = 0.01
_MOST_STANDING = 256
_DEFAULT_COSTS = Costs()
_SOFTWARE = "the only Vulkan driver is a software one"


class _Choice(NamedTuple):
    on_gpu: bool
    reason: str
    is_retry: bool = False
    is_settled: bool = False
    forgone_seconds: float = 0.0  # What it costs that no GPU is open.


@dataclass(slots=True)
class _Standing:
    until: float
    threads: int
    handle: core.Device | None
    forgone_seconds: float
    calls: int = 0


@dataclass
class _History:
    learner: Learner = field(default_factory=lambda: Learner(_DEFAULT_COSTS))
    standing: dict[Work, _Standing] = field(default_factory=dict)
    forgone_seconds: float = 0.0  # What an open GPU would have saved so far.
    obstacle: str = ""  # Why this process is to use no GPU.
    shortage_ends: float = 0.0
    is_checked: bool = False
    excused_allocation: bool = False  # Whether the GPU's last call went untimed for that.
    warned: dict[type, Warning] = field(default_factory=dict)


_history = _History()
_NONE_STANDING = _Standing(-math.inf, 0, None, 0.0)


def is_small(work: Work) -> bool:
    """Whether no GPU repays a call, so that it is not even priced."""
    return work.elements < (1 << 14 if work.with_indices else 1 << 15)


def _learner_for(gpu: ListedDevice | None) -> Learner:
    learner = _history.learner
    return learner if not gpu or gpu.costs is learner.costs else Learner(gpu.costs)


def _choose(work: Work, gpu: ListedDevice | None) -> _Choice:
    """With no `gpu`, a choice of the GPU means that a fast one would by now have paid."""
    if _history.obstacle:
        return _Choice(False, _history.obstacle, is_settled=True)
    if _history.shortage_ends and time.monotonic() < _history.shortage_ends:
        return _Choice(False, "the GPU has just run out of memory")
    if gpu and gpu.info.kind == "software":
        return _Choice(False, _SOFTWARE, is_settled=True)
    learner = _learner_for(gpu)
    forecast = learner.forecast(work, core.get_thread_count(), core.get_cpu_isa())
    saving = forecast.cpu_seconds - forecast.gpu_seconds
    if gpu:
        name = "GPU" if forecast.on_gpu else "CPU"
        why = "expected to be faster" if forecast.on_gpu == (saving > 0) else "due to be timed"
        return _Choice(
            forecast.on_gpu, f"the {name} is {why}", forecast.is_retry, forecast.is_settled
        )
    if saving <= 0:
        return _Choice(False, "the CPU is expected to be faster", is_settled=True)
    if _history.forgone_seconds + saving < learner.costs.start_up:
        reason = "a GPU would not yet have saved its start-up time"
        return _Choice(False, reason, is_settled=True, forgone_seconds=saving)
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
    """Call `sort_on` with the chosen device, and again with the CPU if a GPU fails."""
    standing = _history.standing.get(work, _NONE_STANDING)
    stands = time.perf_counter() < standing.until and standing.threads == core.get_thread_count()
    standing.calls += stands
    if stands and not standing.handle:
        _history.forgone_seconds += standing.forgone_seconds
        return sort_on(None)
    try:
        if stands:
            return sort_on(standing.handle)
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
        if not sorts_rightly(gpu):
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
    # A first call of its kind compiles and allocates. Allocation that recurs is a real cost.
    _history.excused_allocation = after != before and not _history.excused_allocation
    if after["pipelines"] == before["pipelines"] and not _history.excused_allocation:
        _record(work, gpu, choice, seconds)


def _record(work: Work, gpu: OpenDevice | None, choice: _Choice, seconds: float) -> None:
    learner = _history.learner = _learner_for(gpu)
    threads, isa = core.get_thread_count(), core.get_cpu_isa()
    untimed = _history.standing.pop(work, _NONE_STANDING).calls
    learner.record(work, threads, isa, choice.on_gpu, seconds, choice.is_retry, untimed)
    forgone_seconds = min(choice.forgone_seconds, seconds)
    _history.forgone_seconds += forgone_seconds
    if choice.is_settled and seconds < _STANDING_SECONDS:
        if len(_history.standing) >= _MOST_STANDING:
            _history.standing.clear()
        handle = gpu.handle if gpu and choice.on_gpu else None
        until = time.perf_counter() + _STANDING_SECONDS
        _history.standing[work] = _Standing(until, threads, handle, forgone_seconds)


def _give_up(error: Exception) -> None:
    _history.standing.clear()
    is_shortage = isinstance(error, MemoryError)
    if is_shortage:
        _history.shortage_ends = time.monotonic() + _SHORTAGE_SECONDS
    else:
        _history.obstacle = f"the GPU failed: {error}"
    if isinstance(error, core.InputLostError):
        raise error
    span = f"for the next {_SHORTAGE_SECONDS} s" if is_shortage else "from now on"
    warning = RuntimeWarning(f"gpusort uses the CPU {span}, as the GPU failed: {error}")
    if _history.warned.setdefault(MemoryError if is_shortage else DeviceError, warning) is warning:
        warn_caller(warning)
