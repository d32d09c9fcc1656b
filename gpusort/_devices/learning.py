"""Corrects the cost model by the calls that "auto" times, and says when to time the other device.

Calls of one kind, size and row length form a class. A device's correction in a class is the median
ratio of its latest times to the model's. Nothing here needs a lock: a race loses one timing.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from .costs import Costs, Work

_Ratios: TypeAlias = tuple[float, ...]

# How many times faster than expected a device may be, by how often a class has timed it. Giving it
# that benefit makes "auto" time each device that could win until it is clear which does.
_DOUBT = (3.0, 1.5, 1.25, 1.1, 1.05, 1.0)
_KEPT = len(_DOUBT) - 1
# The slower device is retried once the faster has worked this many times as long as a retry takes.
_PATIENCE = 64
# A GPU's time hardly depends on the data, so if it is this much slower lately, it is for all work.
_COLLAPSE = 10


def _middle(ratios: _Ratios) -> float:
    return sorted(ratios)[(len(ratios) - 1) // 2]  # The lower of two, as noise only adds time.


class _Class:
    """Like every pair here, `ratios` has the CPU's first."""

    def __init__(self) -> None:
        self.ratios: list[_Ratios] = [(), ()]
        self.unchallenged_seconds = 0.0  # Since the other device last had a call.
        self.was_on_gpu = False


class Forecast(NamedTuple):
    """The seconds that a call is expected to take, and the device to take it."""

    cpu_seconds: float
    gpu_seconds: float
    on_gpu: bool
    is_retry: bool
    is_settled: bool  # Whether the device has been timed enough.


class Learner:
    """What has been learnt about one set of costs."""

    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        self._classes: dict[tuple[object, ...], _Class] = {}
        # Over all classes, for those with no times of their own.
        self._latest: list[_Ratios] = [(1.0,), (1.0,)]
        self._look_up = lru_cache(1024)(self._model)

    def _model(self, work: Work, threads: int, isa: str) -> tuple[_Class, tuple[float, float]]:
        sizes = (int(it).bit_length() for it in (work.elements, work.length, work.kept))
        layout = work.itemsize, work.with_indices, work.outputs, work.strided
        kind = work.operation, threads, isa, *layout
        seconds = self.costs.cpu_seconds(work, threads, isa), self.costs.gpu_seconds(work, threads)
        return self._classes.setdefault((*kind, *sizes), _Class()), seconds

    def _correction(self, own: _Ratios, on_gpu: bool) -> float:
        overall = _middle(self._latest[on_gpu])
        if len(own) < 2:
            return min((*own, overall))  # One slow call may be an accident.
        correction = _middle(own)
        return overall if on_gpu and overall > _COLLAPSE * correction else correction

    def forecast(self, work: Work, threads: int, isa: str) -> Forecast:
        """Price a call, and change no later forecast."""
        group, (cpu, gpu) = self._look_up(work, threads, isa)
        of_cpu, of_gpu = group.ratios
        cpu *= self._correction(of_cpu, False)
        gpu *= self._correction(of_gpu, True)
        on_gpu = gpu / _DOUBT[len(of_gpu)] < cpu / _DOUBT[len(of_cpu)]
        is_retry = on_gpu == group.was_on_gpu and group.unchallenged_seconds > _PATIENCE * (
            cpu if on_gpu else gpu
        )
        is_settled = not is_retry and len(group.ratios[on_gpu]) == _KEPT
        return Forecast(cpu, gpu, on_gpu != is_retry, is_retry, is_settled)

    def record(
        self,
        work: Work,
        threads: int,
        isa: str,
        on_gpu: bool,
        seconds: float,
        is_retry: bool,
        untimed: int,
    ) -> None:
        """Learn from a call that followed `untimed` like it. A retry's time replaces old ones."""
        group, modelled = self._look_up(work, threads, isa)
        ratio = seconds / modelled[on_gpu]
        for ratios in (group.ratios, self._latest):
            ratios[on_gpu] = (ratio,) if is_retry else (*ratios[on_gpu], ratio)[-_KEPT:]
        group.unchallenged_seconds += untimed * seconds
        if on_gpu != group.was_on_gpu:
            group.was_on_gpu, group.unchallenged_seconds = on_gpu, 0.0
        group.unchallenged_seconds += seconds
