"""Corrects the cost model by the calls that "auto" times, and says when to time the other device.

Calls of one operation, dtype and layout, with about the same size and row length, form a class. In
each class, a device's modelled time is multiplied by a correction: the median ratio of its latest
measured times to the modelled ones. Nothing here needs a lock, as a race only loses one timing.

Every pair in this file has the CPU's entry first, so that it can be indexed by `on_gpu`.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from .costs import Costs, Work

_Ratios: TypeAlias = tuple[float, ...]

# A device that a class has timed n times is assumed to be up to _OPTIMISM[n] times faster than
# expected. So "auto" keeps trying each device that could win, until it is clear which does.
_OPTIMISM = (3.0, 1.5, 1.25, 1.1, 1.05, 1.0)
_TIMINGS_KEPT = len(_OPTIMISM) - 1
# The slower device is retried once the faster has worked this many times as long as a retry takes.
_RETRY_INTERVAL = 64
# A GPU's time hardly depends on the data. If its latest calls of any class were this many times
# slower than one class remembers, then it has become slower for that class too.
_GENERAL_SLOWDOWN = 10


def _median(ratios: _Ratios) -> float:
    return sorted(ratios)[(len(ratios) - 1) // 2]  # The lower of two, as noise only adds time.


class _CallClass:
    def __init__(self) -> None:
        self.ratios: list[_Ratios] = [(), ()]
        self.was_on_gpu = False  # Where the latest call ran.
        self.seconds_since_switch = 0.0  # Worked by that device since the other had a call.


class Forecast(NamedTuple):
    """The seconds that a call is expected to take, and the device to take it."""

    cpu_seconds: float
    gpu_seconds: float
    on_gpu: bool
    is_retry: bool  # Whether that is the slower device, which is due to be timed again.


class Learner:
    """What has been learnt about one set of costs."""

    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self._classes: dict[tuple[object, ...], _CallClass] = {}
        # The latest ratios over all classes, for those that have no times of their own yet.
        self._latest: list[_Ratios] = [(1.0,), (1.0,)]
        self._look_up = lru_cache(1024)(self._model)

    def _model(self, work: Work, threads: int, isa: str) -> tuple[_CallClass, tuple[float, float]]:
        counts = work.elements, work.length, work.kept, work.window_steps
        sizes = (int(it).bit_length() for it in counts)
        layout = work.itemsize, work.with_indices, work.outputs, work.strided
        kind = work.operation, threads, isa, *layout
        seconds = self.costs.cpu_seconds(work, threads, isa), self.costs.gpu_seconds(work, threads)
        return self._classes.setdefault((*kind, *sizes), _CallClass()), seconds

    def _correction(self, own: _Ratios, on_gpu: bool) -> float:
        overall = _median(self._latest[on_gpu])
        if len(own) < 2:
            return min((*own, overall))  # One slow call may be an accident.
        correction = _median(own)
        return overall if on_gpu and overall > _GENERAL_SLOWDOWN * correction else correction

    def forecast(self, work: Work, threads: int, isa: str) -> Forecast:
        """Price a call. This changes no later forecast."""
        calls, (cpu, gpu) = self._look_up(work, threads, isa)
        of_cpu, of_gpu = calls.ratios
        cpu *= self._correction(of_cpu, False)
        gpu *= self._correction(of_gpu, True)
        on_gpu = gpu / _OPTIMISM[len(of_gpu)] < cpu / _OPTIMISM[len(of_cpu)]
        retry_is_due = calls.seconds_since_switch > _RETRY_INTERVAL * (cpu if on_gpu else gpu)
        is_retry = on_gpu == calls.was_on_gpu and retry_is_due
        return Forecast(cpu, gpu, on_gpu != is_retry, is_retry)

    def record(
        self, work: Work, threads: int, isa: str, on_gpu: bool, seconds: float, is_retry: bool
    ) -> None:
        """Learn from a call's time. A retry's time replaces that device's older ones."""
        calls, modelled = self._look_up(work, threads, isa)
        ratio = seconds / modelled[on_gpu]
        for ratios in (calls.ratios, self._latest):
            ratios[on_gpu] = (ratio,) if is_retry else (*ratios[on_gpu], ratio)[-_TIMINGS_KEPT:]
        if on_gpu != calls.was_on_gpu:
            calls.was_on_gpu, calls.seconds_since_switch = on_gpu, 0.0
        calls.seconds_since_switch += seconds
