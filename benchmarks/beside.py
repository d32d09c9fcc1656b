"""Times a job beside other libraries' ways to do it, after checking that the results agree."""

import statistics
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from session import Session, show

import gpusort
from gpusort._support.table import Table, three_digits
from gpusort._support.timing import median_seconds, warm_up
from gpusort._testing.inputs import Array, make

Call: TypeAlias = Callable[[], Any]


class Job(NamedTuple):
    """One line of a table. A rival's result is compared with ours unless `agrees` is false."""

    label: str
    ours: Call
    rivals: Mapping[str, Call]
    agrees: bool = True


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = gpusort.get_num_threads()
    gpusort.set_num_threads(count)
    try:
        yield
    finally:
        gpusort.set_num_threads(before)


def sample(
    session: Session, shape: tuple[int, ...], dtype: str = "float32", pattern: str = "random"
) -> Array:
    return make(session.case("sort", shape).shape, dtype, pattern)


def label_of(a: Array, axis: int = -1, *notes: str) -> str:
    shape = " x ".join(f"{length:,}" for length in a.shape)
    return ", ".join([f"{a.dtype.name} {shape}", *["axis 0"] * (axis == 0), *filter(None, notes)])


def _joined(result: Any) -> Any:
    if isinstance(result, tuple):
        return np.concatenate([np.ravel(it) for it in result])
    return np.asarray(result)


def _least_times(calls: list[Call]) -> list[float]:
    """The calls take turns for five rounds, but each stops once it has had half a second."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(5):
        for call, own in zip(calls, samples, strict=True):
            if sum(own) < 0.5:
                own.append(median_seconds(call, 0))
    return [min(own) for own in samples]


def compare(title: str, jobs: Iterable[Job], on_gpu: bool = False) -> None:
    """Show a table of milliseconds, whose last column is the fastest rival's time over ours."""
    rows: list[list[str]] = []
    ratios, names = [], []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for job in jobs:
            names = list(job.rivals)
            got = job.ours()
            for rival in job.rivals.values() if job.agrees else ():
                np.testing.assert_allclose(_joined(got), _joined(rival()), rtol=1e-5)
            warm_up(job.ours, 0.6 if on_gpu and not rows else 0)
            *times, seconds = _least_times([*job.rivals.values(), job.ours])
            ratios.append(min(times, default=seconds) / seconds)
            cells = (three_digits(1e3 * it) for it in (*times, seconds))
            rows.append([job.label, *cells, f"{ratios[-1]:.2f}"])
    if names:
        mean = statistics.geometric_mean(ratios)
        rows.append(["geometric mean", *[""] * len(names), "", f"{mean:.2f}"])
        show(Table(title, ["ms", *names, "gpusort", "speed-up"], rows))
    else:
        show(Table(title, ["ms", "gpusort"], [row[:2] for row in rows]))
