"""The tuner: one setting at a time, it keeps the candidate that is fastest."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from .._devices.costs import Work
from .._devices.listing import DeviceLike, device_name, find_device
from .._devices.opening import retune
from .._devices.threads import get_num_threads
from .._devices.tuning import file
from .._devices.tuning.file import Entry, Value
from .._devices.tuning.lookup import apply_shipped
from .._devices.tuning.target import key_of
from .._devices.vulkan import DeviceInfo, OpenDevice
from .._operations.creation import to_device
from .._operations.sorting import sort
from .._support.progress import Progress
from .._support.table import Table, three_digits
from .._support.timing import median_seconds, warm_up
from . import space, trials
from .space import Choice, Job
from .stopwatch import Stopwatch

_BENCHMARK = Job("sort", "float32", 1000)
_SMALLEST_SIZE, _LARGEST_SIZE = 10_000, 10_000_000
_LONGEST_JOB_SECONDS = 0.002
_FINALISTS = 4
_LEAST_GAIN = 1.003  # Below this a difference is noise, and the setting stays.
_LOSS_WEIGHT = 3  # Users mind a case that tuning slows more than they thank it for a faster one.
_MOST_SCOUTS = 12


def tune(device: DeviceLike = "vulkan", *, seconds: float = 120.0) -> Path:
    """Measure the fastest kernel parameters for a Vulkan device, save them, and start using them.

    The search starts from the global default. Each candidate is checked against NumPy before it is
    timed. Times before and after are printed.

    Parameters
    ----------
    device : str or Device
        ``"vulkan"``, ``"vulkan:N"`` or a Vulkan `Device`.
    seconds : float
        About how long the search may take. With less time it tries fewer candidates.

    Returns
    -------
    pathlib.Path
        The user's tuning file. It is replaced atomically, and other devices' entries are kept.

    Examples
    --------
    >>> path = gpusort.tune(seconds=600)  # doctest: +SKIP
    """
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be above 0, not {seconds!r}")
    name = device_name(device)
    if name == "cpu":
        raise ValueError("only Vulkan devices have tuning, not 'cpu'")
    info = find_device("vulkan" if name == "auto" else name)
    path = file.user_file()
    if path.exists():
        file.read(path)  # Refuse now, not after the search, to replace what cannot be read.

    end = perf_counter() + seconds
    search = _Search(info)
    search.run(end)
    entry = Entry(info.name, search.settings, search.measure_costs(), search.times)
    print(search.before_and_after())
    file.write(path, (file.read(path) if path.exists() else {}) | {key_of(info): entry})
    retune(info)
    print(f"\nSaved to {path}")
    return path


def _distance(a: Value, b: Value) -> float:
    numbers = zip(str(a).split("x"), str(b).split("x"), strict=True)
    return sum(abs(math.log((int(x) + 1) / (int(y) + 1))) for x, y in numbers)


class _Search:
    def __init__(self, info: DeviceInfo) -> None:
        self._device = OpenDevice(info, cached=False)
        apply_shipped(self._device, tiers=("global",))
        self._defaults = file.to_settings(self._device.get_tuning())
        self.settings = dict(self._defaults)
        self.times: dict[str, dict[str, float]] = {}
        self._stopwatch = self._size_the_jobs()
        self._scouts = trials.Scouts(info)

    def _size_the_jobs(self) -> Stopwatch:
        # Arrays of several shapes and dtypes stay on the device, and argsort needs room too.
        largest = min(_LARGEST_SIZE, self._device.memory_limit // (60 * space.LARGEST_SCALE))
        stopwatch = Stopwatch(self._device, _SMALLEST_SIZE)
        warm_up(stopwatch.call(_BENCHMARK))
        while stopwatch.size * 10 <= largest:
            if stopwatch.seconds(self._defaults, [_BENCHMARK])[0] * 10 > _LONGEST_JOB_SECONDS:
                break
            stopwatch = Stopwatch(self._device, stopwatch.size * 10)
        return stopwatch

    def _benchmark_seconds(self) -> float:
        return self._stopwatch.seconds(self.settings, [_BENCHMARK])[0]

    def run(self, end: float) -> None:
        """Make every choice. Each has a share of the time, and passes on what it leaves."""
        choices = space.choices(self._stopwatch.size / self._benchmark_seconds())
        total = sum(len(choice.candidates) for choice in choices)
        done = 0
        threads = min(get_num_threads(), _MOST_SCOUTS)
        with Progress() as progress, ThreadPoolExecutor(threads) as pool:
            progress.show(0, "the global default")
            self.before_and_after()  # Builds its pipelines within the time allowed.
            start = perf_counter()
            for choice in choices:
                progress.show(done / total, choice.setting)
                done += len(choice.candidates)
                # The first choices compile the kernels that the later ones try again.
                deadline = start + (end - start) * math.sqrt(done / total)
                self._choose(choice, self._right_candidates(choice, deadline, pool, 2 * threads))

    def _right_candidates(
        self, choice: Choice, deadline: float, pool: ThreadPoolExecutor, batch_size: int
    ) -> Iterator[Value]:
        """Yields the candidates that fit and are right, the likeliest first."""
        current = self.settings[choice.setting]
        waiting = [
            value
            for value in sorted(choice.candidates, key=partial(_distance, current))
            if value != current and trials.fits(self._device, {choice.setting: value})
        ]
        for first in range(0, len(waiting), batch_size):
            started = perf_counter()
            if started > deadline:
                return
            batch = waiting[first : first + batch_size]
            verdicts = list(pool.map(partial(self._scouts.is_right, self.settings, choice), batch))
            # The GPU idled while the batch compiled, and may have lowered its clocks.
            trials.fits(self._device, self.settings)
            warm_up(self._stopwatch.call(_BENCHMARK), min(perf_counter() - started, 0.6))
            yield from (value for value, is_right in zip(batch, verdicts, strict=True) if is_right)

    def _score(self, jobs: Sequence[Job], settings: Mapping[str, Value]) -> float:
        """The geometric mean of the jobs' times relative to the default's. Losses weigh more."""
        after, before = (self._stopwatch.seconds(it, jobs) for it in (settings, self._defaults))
        ratios = [new / old for new, old in zip(after, before, strict=True)]
        return statistics.geometric_mean(max(it, it**_LOSS_WEIGHT) for it in ratios)

    def _choose(self, choice: Choice, candidates: Iterator[Value]) -> None:
        score = partial(self._score, choice.jobs)
        rivals = {
            value: min(
                ({**self.settings, choice.setting: value, **it} for it in choice.companions),
                key=score,
            )
            for value in candidates
        }
        if not rivals:
            return
        finalists = sorted(rivals.values(), key=score)[:_FINALISTS]
        for _ in range(choice.rounds):
            self._stopwatch.race([self._defaults, self.settings, *finalists], choice.jobs)

        best = min(finalists, key=score)
        rivals[self.settings[choice.setting]] = self.settings
        if len(choice.candidates) == 1 or score(best) * _LEAST_GAIN < score(self.settings):
            self.settings = best
        chosen = score(self.settings)
        self.times[choice.setting] = {
            str(value): round(score(settings) / chosen, 3) for value, settings in rivals.items()
        }

    def measure_costs(self) -> dict[str, float]:
        """The device's constants in the model that device="auto" uses."""
        device, size = self._device, self._stopwatch.size
        trials.fits(device, self.settings)
        a = np.ones((size // _BENCHMARK.length, _BENCHMARK.length), _BENCHMARK.dtype)
        work = Work.of(a, 1, with_indices=False)
        upload, tiny = partial(to_device, a, device), partial(sort, a[0, :16], device=device)
        tiny()  # Builds its pipeline.
        warm_up(upload, 0.2)
        per_byte = median_seconds(upload) / a.nbytes
        # The model counts the host's copy apart. That part is only estimated, hence the floor.
        host_copy = device.costs.host_copy_per_byte(a.size, get_num_threads())
        costs = {
            "gpu_per_call": median_seconds(tiny),
            "gpu_per_byte_level": self._benchmark_seconds()
            / (work.elements * work.key_bytes * work.levels),
            "link_per_byte": max(per_byte - host_copy, per_byte / 2),
        }
        return {name: float(f"{cost:.3g}") for name, cost in costs.items()}

    def before_and_after(self) -> Table:
        """Each kind of item's time under the global default and under the result."""
        rows = []
        for item_class, (op, dtype) in space.ITEM_CLASSES.items():
            jobs = space.every_kind_of_row(item_class)
            self._stopwatch.race([self._defaults, self.settings], jobs)
            before, after = (
                statistics.geometric_mean(self._stopwatch.seconds(it, jobs))
                for it in (self._defaults, self.settings)
            )
            cells = [three_digits(1e3 * before), three_digits(1e3 * after), f"{before / after:.2f}"]
            rows.append([f"{op} {dtype}", *cells])
        title = f"{self._device.info.name}: mean ms over rows of many lengths"
        return Table(title, ["work", "global default", "tuned", "speed-up"], rows)
