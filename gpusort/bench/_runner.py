"""The one benchmark harness: it checks every contender's answer to a job, and then times them."""

import statistics
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any

from .._devices.info import describe_system
from .._support.timing import median_seconds, time_once, warm_up
from ._agreement import require_agreement
from ._contenders import Contender, GivenCall, Gpusort
from ._jobs import Call, Job
from ._report import Measurement, Report

# A GPU may lower its clocks this long after it was last kept busy.
_WARM_SECONDS = 1.5
# A call gets no more turns once it has had this long, since long times vary little.
_ENOUGH_SECONDS = 0.3
# If the call whose result is checked takes this long, it is not repeated, unless it had to
# compile or import something.
_ONCE_SECONDS = 1.0
# The references are slow, so beyond this many elements they only settle disputes.
_MOST_VERIFIED = 10**5


@dataclass
class Timed:
    """A call that takes turns with others, and its times so far."""

    call: Call
    on_gpu: bool = False
    settings: Callable[[], AbstractContextManager[Any]] = nullcontext
    samples: list[float] = field(default_factory=list)
    spent: float = 0

    @property
    def seconds(self) -> float:
        """The median of its turns."""
        return statistics.median_low(self.samples)


class Runner:
    """Runs jobs, and keeps the GPU's clocks up between them.

    Every answer is compared with that of gpusort's CPU backend. If another of gpusort's devices
    differs, that is an AssertionError. A peer that differs or fails is left out, with a note.
    If no peer confirms the CPU's answer, the operation's reference decides whether it is right.
    """

    def __init__(self, turns: int = 3, turn_seconds: float = 0.005) -> None:
        self._turns = turns
        self._turn_seconds = turn_seconds
        self._last_warm = -_WARM_SECONDS

    def run(self, jobs: Iterable[Job], contenders: Sequence[Contender]) -> Report:
        """Measure each job with each contender that can do it, and with the job's own rivals."""
        versions = {it.name: it.version for it in contenders if not it.name.startswith("numpy")}
        system = describe_system() | {name: text for name, text in versions.items() if text}
        gpus = dict.fromkeys(contender.gpu_name for contender in contenders if contender.gpu_name)
        report = Report([], system | {"timed on": "; ".join([*gpus, system["cpu"]])}, [])
        ours = next(it for it in contenders if isinstance(it, Gpusort))
        for job in jobs:
            rivals = [GivenCall(job, name, ours) for name in job.rivals]
            others = [it for it in contenders if it.name not in job.rivals]
            with warnings.catch_warnings(action="ignore"):
                entries = self._checked(job, [*rivals, *others], report.notes)
                self.take_turns(list(entries.values()))
            report.measurements += [
                Measurement(job.case, contender.name, contender.resident, timed.seconds)
                for contender, timed in entries.items()
            ]
        return report

    def take_turns(self, entries: Sequence[Timed]) -> None:
        """Time the calls in turns, so that a busy machine slows them alike."""
        for _ in range(self._turns):
            for timed in entries:
                if timed.spent < _ENOUGH_SECONDS:
                    with timed.settings():
                        self._keep_warm(timed)
                        spent, seconds = time_once(
                            partial(median_seconds, timed.call, self._turn_seconds)
                        )
                    timed.samples.append(seconds)
                    timed.spent += spent

    def _keep_warm(self, timed: Timed) -> None:
        if timed.on_gpu and perf_counter() - self._last_warm > _WARM_SECONDS:
            warm_up(timed.call)
            self._last_warm = perf_counter()

    def _checked(
        self, job: Job, contenders: Sequence[Contender], notes: list[str]
    ) -> dict[Contender, Timed]:
        """The calls of the contenders that give the right answer."""
        on_cpu = Gpusort("cpu").bind(job)
        assert on_cpu
        expected = on_cpu()
        entries, is_disputed = {}, False
        for contender in contenders:
            try:
                if timed := _first_call(job, contender, expected):
                    entries[contender] = timed
            except Exception as error:
                if isinstance(contender, Gpusort):
                    error.add_note(f"while running {contender.name} on {job.case.label}")
                    raise
                if type(error) is not NotImplementedError:
                    reason = str(error).strip().partition("\n")[0]
                    notes.append(f"{contender.name} fails {job.case.label}: {reason}")
                    is_disputed = True
        is_confirmed = any(it.is_checked and not isinstance(it, Gpusort) for it in entries)
        if job.verify and not is_confirmed and (is_disputed or job.case.size <= _MOST_VERIFIED):
            try:
                job.verify(expected)
            except AssertionError as error:
                error.add_note(f"while running gpusort cpu on {job.case.label}")
                raise
        return entries


def _first_call(job: Job, contender: Contender, expected: Any) -> Timed | None:
    with contender.settings(job):
        call = contender.bind(job)
        if call is None:
            return None
        modules = len(sys.modules)
        seconds, result = time_once(call)
        starts_up = contender.compiles or len(sys.modules) > modules
    if contender.is_checked:
        require_agreement(job, result, expected)
    timed = Timed(call, contender.on_gpu, partial(contender.settings, job))
    if seconds > _ONCE_SECONDS and not starts_up:
        timed.samples, timed.spent = [seconds], seconds
    return timed
