"""What the tuner searches: each setting's candidates, and the work on which they are timed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple

from .._devices.tuning.file import Value

ITEM_CLASSES: dict[str, tuple[Literal["sort", "argsort"], str]] = {
    "key32": ("sort", "float32"),
    "key32_index": ("argsort", "float32"),
    "key64": ("sort", "float64"),
    "key64_index": ("argsort", "float64"),
}


# The settings that change a job's time without changing the plan of a sort.
UNPLANNED = (
    "submission_items",
    "spin_microseconds",
    "lanes",
    "fill",
    "slot_bytes",
    "window.network",
)
LARGEST_SCALE = 10
SIZE_CLASSES = 8
WINDOW_TILES = 6
TOP_K = 10  # The k of top_k's jobs.


class Job(NamedTuple):
    """A call to time. It has as many rows as make up `scale` of the tuner's size, up to `rows`."""

    op: Literal["sort", "argsort", "top_k", "median", "filter", "fill", "round trip"]
    dtype: str
    length: int
    axis: int = 1
    rows: int = 2**32
    scale: int = 1
    side: int = 0  # Of a filter's square window.


class Choice(NamedTuple):
    """A setting, the values to try, and the jobs whose times decide.

    Each value is judged together with whichever of `companions` suits it best. The fastest few then
    race for `rounds`.
    """

    setting: str
    candidates: Sequence[Value]
    jobs: Sequence[Job]
    companions: Sequence[Mapping[str, Value]] = ({},)
    rounds: int = 2


def _shapes(threads: Sequence[int], items: Sequence[int]) -> list[Value]:
    return [f"{count}x{each}" for count, each in product(threads, items)]


def _powers_of_two(first: int, last: int) -> list[Value]:
    return [1 << power for power in range(first, last + 1)]


# The cost model's "core" is whatever sorts rows of 1,000 keys at this rate.
_ITEMS_PER_CORE_SECOND = 1e9

_SWEEPS = 2

# 32 items a thread sort long rows faster on an H200, but take its driver seconds to compile, which
# a first call would have to wait for.
TILES = _shapes((64, 128, 256, 512, 1024), (4, 8, 16, 7, 11, 19, 23))
MERGES = _shapes((64, 128, 256, 512), (11, 15, 19, 23, 27))
SPLITS = _shapes((256, 384, 512), (7, 8, 11, 13))
FINISHES = _shapes((256, 384, 512), (7, 9, 11, 15))


def _jobs(item_class: str, lengths: Sequence[int], **options: int) -> list[Job]:
    op, dtype = ITEM_CLASSES[item_class]
    return [Job(op, dtype, length, **options) for length in lengths]


def _small_arrays(item_class: str) -> list[Job]:
    return [
        *_jobs(item_class, (1000, 5000, 10_000, 30_000, 100_000, 10**6), rows=1),
        *_jobs(item_class, (1000, 10_000), rows=100),
        *_jobs(item_class, (1000, 10_000), rows=100, axis=0),
    ]


def _long_rows(item_class: str) -> list[Job]:
    return [
        *_jobs(item_class, [10**6], rows=1),
        *_jobs(item_class, (100_000, 10**7)),
        *_jobs(item_class, (10_000, 10**6, 10**8), scale=LARGEST_SCALE),
    ]


def every_kind_of_row(item_class: str) -> list[Job]:
    return [
        *_small_arrays(item_class),
        *_jobs(item_class, (8, 32, 100, 300, 1000, 5000, 10_000, 100_000, 10**6)),
        *_jobs(item_class, (32, 1000, 10_000), axis=0),
    ]


def _kernel_choices(item_class: str) -> Iterator[Choice]:
    # The plan may use any tile for any row, so each is judged on all of them. The default's last
    # ones repeat its first, so nothing is lost by replacing those.
    for size_class in reversed(range(SIZE_CLASSES)):
        yield Choice(f"{item_class}.tile{size_class}", TILES, every_kind_of_row(item_class))
    # More ways pay only with larger tiles, so neither would move alone.
    ways = f"{item_class}.merge_ways"
    yield Choice(f"{item_class}.merge", MERGES, _long_rows(item_class), [{ways: 4}, {ways: 8}])
    yield Choice(ways, (2, 4, 8), _long_rows(item_class))
    yield Choice(f"{item_class}.rank_work", [0, *_powers_of_two(16, 23)], _small_arrays(item_class))


def _sample_sort_choices(item_class: str) -> Iterator[Choice]:
    # The default merges every row, so a shape is judged together with turning the sample sort on.
    row = f"{item_class}.sampled_row"
    longest = _jobs(item_class, (10**6, 10**8), scale=LARGEST_SCALE)
    yield Choice(f"{item_class}.finish", FINISHES, longest, [{row: 1 << 16}])
    yield Choice(f"{item_class}.split", SPLITS, longest, [{row: 1 << 16}])
    rows = _jobs(item_class, (20_000, 40_000, 80_000, 160_000, 320_000), scale=LARGEST_SCALE)
    yield Choice(row, [0, *_powers_of_two(14, 18)], [*rows, *longest])
    arrays = _jobs(item_class, [300_000 << power for power in range(5)], rows=1)
    for count in 8, 32, 128, 512:
        arrays += _jobs(item_class, (20_000, 40_000, 100_000), rows=count, scale=LARGEST_SCALE)
    yield Choice(f"{item_class}.sampled_work", _powers_of_two(20, 28), arrays)


def _selection_choices() -> Iterator[Choice]:
    def jobs(op: Literal["top_k", "median"], lengths: Sequence[int]) -> list[Job]:
        return [Job(op, "float32", length, scale=LARGEST_SCALE) for length in lengths]

    short = jobs("top_k", (100, 200, 400, 1000, 3000, 10_000))
    long = jobs("top_k", (10**5, 10**8))
    medians = jobs("median", (1000, 2000, 4000, 10_000, 10**5, 10**8))
    yield Choice("select.row", _shapes((128, 256, 512), (16, 32)), [*short, *long])
    yield Choice("select.minima", _shapes((64, 128, 256), (8, 16, 32)), long)
    yield Choice("select.stream", _shapes((128, 256, 512), (8, 16, 32)), medians)
    yield Choice("select.top_k_row", _powers_of_two(6, 10), short)
    yield Choice("select.cell_row", _powers_of_two(9, 14), short)
    yield Choice("select.quantile_row", _powers_of_two(10, 13), medians)


def _window_choices() -> Iterator[Choice]:
    def jobs(*sides: int) -> list[Job]:
        return [Job("filter", "float32", 2048, side=side) for side in sides]

    yield Choice("window.network", _shapes((64, 128, 256), (8, 16)), jobs(3, 5))
    yield Choice("window.network_words", (16, 32, 48, 64), jobs(5, 6, 7))
    # The first tile is for windows along one axis, and smaller than any of these.
    shapes = _shapes((128, 256, 512), (7, 8, 15, 16))
    for number in range(1, WINDOW_TILES):
        yield Choice(f"window.tile{number}", shapes, jobs(9, 15, 21, 31))
    yield Choice("window.band_cost", (50, 100, 200), jobs(31, 41, 51))


def _sweep() -> Iterator[Choice]:
    jobs = every_kind_of_row("key32")
    transposed = _jobs("key32", (10_000, 10**6), axis=0, scale=LARGEST_SCALE)
    yield Choice("transpose", _shapes((128, 256, 512), (4, 8, 16)), transposed)
    yield Choice("search_work", _powers_of_two(13, 20), _long_rows("key32"))
    yield Choice("strided_cost", (3, 6, 10, 20, 30, 50), jobs)
    yield Choice("dispatch_cost", (6000, 12_000, 25_000, 35_000, 50_000, 100_000), jobs)
    yield Choice("memory_cost", (15, 25, 35, 50, 80), jobs)
    for item_class in ITEM_CLASSES:
        yield from _kernel_choices(item_class)
        yield from _sample_sort_choices(item_class)


def choices(items_per_second: float) -> list[Choice]:
    """Every choice, in the order in which to make them. Those that interact come up again.

    A choice with one candidate follows from the device's speed, and is not searched.
    """
    # A submission must stay short, for the system's watchdog and for Ctrl-C.
    submissions = [it for it in _powers_of_two(12, 31) if int(it) <= items_per_second / 20]
    cores = 1 << max(round(math.log2(items_per_second / _ITEMS_PER_CORE_SECOND)), 0)
    longest = _jobs("key32", (10**6, 10**8), scale=LARGEST_SCALE)
    round_trips = [Job("round trip", "float32", 1000, scale=it) for it in (1, LARGEST_SCALE)]
    fills = [Job("fill", "float32", 1000, scale=LARGEST_SCALE)]
    return [
        Choice("submission_items", submissions[-1:], longest),
        Choice("cores", [cores], _small_arrays("key32")),
        Choice("lanes", (8, 16, 32, 64), _jobs("key32", (100, 1000, 10**6))),
        Choice("spin_microseconds", (0, 2000, 20_000), longest),
        # These two have too few jobs for their noise to average out.
        Choice("fill", _shapes((128, 256, 1024), (2, 4, 8)), fills, rounds=20),
        Choice("slot_bytes", _powers_of_two(20, 23), round_trips, rounds=8),
        *(list(_sweep()) * _SWEEPS),
        *_selection_choices(),
        *_window_choices(),
    ]
