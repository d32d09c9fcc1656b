"""Checks, then times, every contender on every case."""

import warnings
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from .._devices.info import describe_system
from .._support.progress import Progress
from .._support.timing import SLOW_SECONDS, median_seconds, time_once, warm_up
from ._cases import Case, forget_inputs
from ._checks import check, expected
from ._contenders import Contender, Gpusort
from ._numpy import Numpy
from ._report import Measurement, Report

# A GPU may lower its clocks this long after it was last kept busy. The brief calls that are timed
# do not put that off, unless they go through CUDA.
_WARM_SECONDS = 1.5


class Runner:
    """Runs cases, and keeps the GPU's clocks up between them.

    A wrong result from gpusort raises AssertionError. Another library that is wrong or fails is
    left out, with a note; its results are checked only up to `peer_check_limit` elements.
    """

    def __init__(self, progress: bool = True, peer_check_limit: float = float("inf")) -> None:
        self._progress = progress
        self._peer_check_limit = peer_check_limit
        self._last_warm = -_WARM_SECONDS
        self._expected: Any = None  # For the current case, once known.

    def run(self, cases: Sequence[Case], contenders: Sequence[Contender]) -> Report:
        """Measure each case with each contender that offers its operation."""
        versions = {contender.name: contender.version for contender in contenders}
        system = describe_system() | {name: text for name, text in versions.items() if text}
        gpus = dict.fromkeys(contender.gpu_name for contender in contenders if contender.gpu_name)
        report = Report([], system | {"timed on": "; ".join([*gpus, system["cpu"]])}, [])
        for contender in contenders:
            contender.prepare(cases)
        with Progress(self._progress) as progress:
            for done, case in enumerate(cases):
                progress.show(done / len(cases), case.label)
                # A contender whose result is the reference goes first, and saves computing one.
                for contender in sorted(contenders, key=lambda it: not it.is_reference(case)):
                    self._add(report, case, contender)
                self._expected = None
        forget_inputs()
        return report

    def _add(self, report: Report, case: Case, contender: Contender) -> None:
        try:
            with contender.settings(case), warnings.catch_warnings():
                if not isinstance(contender, Gpusort):
                    warnings.simplefilter("ignore")
                seconds = self._measure(case, contender)
        except Exception as error:
            if isinstance(contender, Gpusort):
                error.add_note(f"while running {contender.name} on {case.label}")
                raise
            reason = str(error).strip().partition("\n")[0]
            report.notes.append(f"{contender.name} fails {case.label}: {reason}")
        else:
            if seconds is not None:
                report.measurements.append(
                    Measurement(case, contender.name, contender.resident, seconds)
                )

    def _measure(self, case: Case, contender: Contender) -> float | None:
        call = contender.bind(case)
        if call is None:
            return None
        first_seconds, result = time_once(call)
        self._check(case, contender, result)
        del result
        if isinstance(contender, Numpy) and first_seconds > SLOW_SECONDS:
            return first_seconds  # NumPy compiles nothing and keeps nothing for a second call.
        if contender.on_gpu and perf_counter() - self._last_warm > _WARM_SECONDS:
            warm_up(call)
            self._last_warm = perf_counter()
        seconds = median_seconds(call)
        if contender.on_gpu and not isinstance(contender, Gpusort):
            self._last_warm = perf_counter()
        return seconds

    def _check(self, case: Case, contender: Contender, result: Any) -> None:
        ours = isinstance(contender, Gpusort)
        if contender.is_reference(case):
            self._expected = result
        elif ours or case.size <= self._peer_check_limit:
            if self._expected is None:
                self._expected = expected(case)
            got = contender.fetch(result) if contender.resident else result
            check(case, got, self._expected, exact_ties=ours)
