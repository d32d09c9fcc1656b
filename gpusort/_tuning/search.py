"""The tuner: one setting at a time, it keeps the candidate that is fastest."""

import math
import queue
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from .._costs import Work
from .._device_array import to_device
from .._devices import DeviceLike, device_name, find_device, retune
from .._progress import Progress
from .._sorting import sort
from .._table import Table, three_digits
from .._threads import get_num_threads
from .._timing import median_seconds, warm_up
from .._vulkan import DeviceInfo, OpenDevice
from . import file, space, trials
from .file import Entry, Value
from .lookup import apply_shipped
from .space import Choice, Job

_BENCHMARK = Job("sort", "float32", 1000)
_SMALLEST_SIZE, _LARGEST_SIZE = 30_000, 30_000_000
_LONGEST_JOB_SECONDS = 0.002
_FINALISTS = 3
_LEAST_GAIN = 1.005  # Below this a difference is noise, and the setting stays.
_MOST_SCOUTS = 12


def tune(device: DeviceLike = "vulkan", *, seconds: float = 120.0) -> Path:
    """Measure the fastest kernel parameters for a Vulkan device, save them, and start using them.

    The search starts from the global default. Each candidate is checked against NumPy before it is
    timed. Times before and after are printed; that output is provisional.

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
    file.write(path, (file.read(path) if path.exists() else {}) | {file.target_of(info): entry})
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
        self._idle_scouts: queue.SimpleQueue[OpenDevice] = queue.SimpleQueue()
        self._verdicts: dict[tuple[str, Value], bool] = {}

    def _size_the_jobs(self) -> trials.Stopwatch:
        # Arrays of several shapes and dtypes stay on the device, and argsort needs room too.
        largest = min(_LARGEST_SIZE, self._device.memory_limit // 160)
        stopwatch = trials.Stopwatch(self._device, _SMALLEST_SIZE)
        warm_up(stopwatch.call(_BENCHMARK))
        while stopwatch.size * 10 <= largest:
            if stopwatch.seconds([_BENCHMARK], 0.01) * 10 > _LONGEST_JOB_SECONDS:
                break
            stopwatch = trials.Stopwatch(self._device, stopwatch.size * 10)
        return stopwatch

    def run(self, end: float) -> None:
        """Make every choice. Each has a share of the time, and passes on what it leaves."""
        choices = space.choices(self._stopwatch.size / self._stopwatch.seconds([_BENCHMARK], 0.01))
        total = sum(len(choice.candidates) for choice in choices)
        done = 0
        scouts = min(get_num_threads(), _MOST_SCOUTS)
        with Progress() as progress, ThreadPoolExecutor(scouts) as pool:
            progress.show(0, "the global default")
            self.before_and_after()  # Builds its pipelines within the time allowed.
            start = perf_counter()
            for choice in choices:
                progress.show(done / total, choice.setting)
                done += len(choice.candidates)
                # The first choices compile the kernels that the later ones try again.
                deadline = start + (end - start) * math.sqrt(done / total)
                self._choose(choice, self._right_candidates(choice, deadline, pool, scouts))

    def _right_candidates(
        self, choice: Choice, deadline: float, pool: ThreadPoolExecutor, scouts: int
    ) -> Iterator[list[Value]]:
        """Yields batches of candidates that fit and are right, the likeliest first."""
        current = self.settings[choice.setting]
        waiting = [
            value
            for value in sorted(choice.candidates, key=partial(_distance, current))
            if value != current and self._apply(choice, value)
        ]
        for first in range(0, len(waiting), 2 * scouts):
            if perf_counter() > deadline:
                return
            batch = waiting[first : first + 2 * scouts]
            verdicts = pool.map(partial(self._is_right, choice), batch)
            yield [value for value, is_right in zip(batch, verdicts, strict=True) if is_right]

    def _is_right(self, choice: Choice, value: Value) -> bool:
        """Checks on a logical device of its own, so that threads compile at the same time.

        That also leaves the kernel in the driver's cache, for the device that is timed.
        """
        key = (choice.setting.rstrip("0123456789"), value)  # Size classes share their kernels.
        if key not in self._verdicts:
            try:
                scout = self._idle_scouts.get_nowait()
            except queue.Empty:
                scout = OpenDevice(self._device.info, cached=False)
            try:
                trials.check(scout, self.settings | {choice.setting: value}, choice)
                self._verdicts[key] = True
            except AssertionError:
                warnings.warn(f"{choice.setting} = {value} gives wrong results", stacklevel=1)
                self._verdicts[key] = False
            self._idle_scouts.put(scout)
        return self._verdicts[key]

    def _apply(self, choice: Choice, value: Value) -> bool:
        return trials.fits(self._device, self.settings | {choice.setting: value})

    def _time(self, choice: Choice, value: Value, budget: float) -> float:
        self._apply(choice, value)
        return self._stopwatch.seconds(choice.jobs, budget / len(choice.jobs))

    def _choose(self, choice: Choice, batches: Iterator[list[Value]]) -> None:
        current = self.settings[choice.setting]
        times: dict[Value, float] = {}
        started = perf_counter()
        for batch in batches:
            self._apply(choice, current)
            # The GPU idled while the batch compiled, and may have lowered its clocks.
            warm_up(self._stopwatch.call(_BENCHMARK), min(perf_counter() - started, 0.6))
            times |= {value: self._time(choice, value, 0.012) for value in batch}
            started = perf_counter()
        if not times:
            return

        finalists = [current, *sorted(times, key=times.__getitem__)[:_FINALISTS]]
        rounds = [[self._time(choice, value, 0.012) for value in finalists] for _ in range(3)]
        times |= zip(finalists, map(min, zip(*rounds, strict=True)), strict=True)
        best = min(finalists, key=times.__getitem__)
        if len(choice.candidates) == 1:
            best = choice.candidates[0]
        elif times[current] < times[best] * _LEAST_GAIN:
            best = current
        self.settings[choice.setting] = best
        self.times[choice.setting] = {
            str(value): round(seconds / times[best], 3) for value, seconds in times.items()
        }

    def measure_costs(self) -> dict[str, float]:
        """The device's constants in the model that device="auto" uses."""
        device, size = self._device, self._stopwatch.size
        trials.fits(device, self.settings)
        a = np.ones((size // _BENCHMARK.length, _BENCHMARK.length), _BENCHMARK.dtype)
        work = Work.of(a, 1, with_indices=False)
        upload = partial(to_device, a, device)
        warm_up(upload, 0.2)
        costs = {
            "gpu_per_call": median_seconds(partial(sort, a[0, :16], device=device)),
            "gpu_per_byte_level": self._stopwatch.seconds([_BENCHMARK], 0.02)
            / (work.elements * work.key_bytes * work.levels),
            "link_per_byte": median_seconds(upload) / a.nbytes,
        }
        return {name: float(f"{cost:.3g}") for name, cost in costs.items()}

    def before_and_after(self) -> Table:
        """Each kind of item's time under the global default and under the result."""
        rows = []
        for item_class, (op, dtype) in space.ITEM_CLASSES.items():
            jobs = space.every_kind_of_row(item_class)
            before, after = (self._time_with(it, jobs) for it in (self._defaults, self.settings))
            cells = [three_digits(1e3 * before), three_digits(1e3 * after), f"{before / after:.2f}"]
            rows.append([f"{op} {dtype}", *cells])
        title = f"{self._device.info.name}: mean ms over rows of many lengths"
        return Table(title, ["work", "global default", "tuned", "speed-up"], rows)

    def _time_with(self, settings: Mapping[str, Value], jobs: list[Job]) -> float:
        trials.fits(self._device, settings)
        return self._stopwatch.seconds(jobs, 0.005)
