"""What the tuner searches: each setting's candidates, and the work on which they are timed."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from .file import Value

ITEM_CLASSES: dict[str, tuple[Literal["sort", "argsort"], str]] = {
    "key32": ("sort", "float32"),
    "key32_index": ("argsort", "float32"),
    "key64": ("sort", "float64"),
    "key64_index": ("argsort", "float64"),
}


class Job(NamedTuple):
    """A call to time. It has as many rows as make up the tuner's size of array, up to `rows`."""

    op: Literal["sort", "argsort", "fill", "round trip"]
    dtype: str
    length: int
    axis: int = 1
    rows: int = 2**32


class Choice(NamedTuple):
    """A setting, the values to try, and the jobs whose geometric mean time decides."""

    setting: str
    candidates: Sequence[Value]
    jobs: Sequence[Job]


def _shapes(threads: Sequence[int], items: Sequence[int]) -> list[Value]:
    return [f"{count}x{each}" for count, each in product(threads, items)]


def _powers_of_two(first: int, last: int) -> list[Value]:
    return [1 << power for power in range(first, last + 1)]


# The cost model's "core" is whatever sorts rows of 1,000 keys at this rate.
_ITEMS_PER_CORE_SECOND = 1e9

# More items per thread gain a few per cent, but take NVIDIA's driver three seconds to compile.
TILES = _shapes((64, 128, 256, 512), (4, 8, 16, 7, 11, 15, 23, 31))
MERGES = _shapes((64, 128, 256), (7, 11, 15, 19, 27))


def _jobs(item_class: str, lengths: Sequence[int], axis: int = 1) -> list[Job]:
    return [Job(*ITEM_CLASSES[item_class], length, axis) for length in lengths]


def _single_rows(item_class: str) -> list[Job]:
    lengths = (1000, 10_000, 30_000, 100_000, 10**6)
    return [Job(*ITEM_CLASSES[item_class], length, rows=1) for length in lengths]


def every_kind_of_row(item_class: str) -> list[Job]:
    return [
        *_single_rows(item_class),
        *_jobs(item_class, (8, 100, 300, 1000, 5000, 10_000, 100_000, 10**6)),
        *(Job(*ITEM_CLASSES[item_class], length, rows=100) for length in (1000, 10_000)),
        *_jobs(item_class, (32, 1000, 10_000), axis=0),
    ]


def _kernel_choices(item_class: str) -> Iterator[Choice]:
    # The plan may use any tile for any row, so each is judged on all of them.
    for size_class in (3, 1, 0, 2):
        yield Choice(f"{item_class}.tile{size_class}", TILES, every_kind_of_row(item_class))
    long_rows = _jobs(item_class, (100_000, 10**6, 10**7))
    yield Choice(f"{item_class}.merge", MERGES, long_rows)
    yield Choice(f"{item_class}.merge_ways", (2, 4, 8), long_rows)
    yield Choice(f"{item_class}.rank_work", [0, *_powers_of_two(16, 23)], _single_rows(item_class))


def _plan_choices() -> Iterator[Choice]:
    jobs = every_kind_of_row("key32")
    yield Choice("dispatch_cost", (6000, 12_000, 25_000, 50_000, 100_000), jobs)
    yield Choice("memory_cost", (15, 25, 35, 50, 80), jobs)
    yield Choice("strided_cost", (3, 6, 10, 20, 40), jobs)


def choices(items_per_second: float) -> list[Choice]:
    """Every choice, in the order in which to make them. Those that interact come up again.

    A choice with one candidate follows from the device's speed, and is not searched.
    """
    # A submission must stay short, for the system's watchdog and for Ctrl-C.
    submissions = [it for it in _powers_of_two(12, 29) if int(it) <= items_per_second / 10]
    cores = 1 << max(round(math.log2(items_per_second / _ITEMS_PER_CORE_SECOND)), 0)
    long_rows = _jobs("key32", (100_000, 10**7))
    round_trips = [Job("round trip", "float32", 1000)]
    return [
        Choice("submission_items", submissions[-1:], long_rows),
        Choice("cores", [cores], _single_rows("key32")),
        Choice("transpose", _shapes((128, 256, 512), (4, 8, 16)), _jobs("key32", (10_000,), 0)),
        *_kernel_choices("key32"),
        Choice("search_work", _powers_of_two(13, 20), long_rows + _single_rows("key32")[-1:]),
        *_plan_choices(),
        *(choice for item_class in ITEM_CLASSES for choice in _kernel_choices(item_class)),
        Choice("fill", _shapes((128, 256, 1024), (2, 4, 8)), [Job("fill", "float64", 1000)]),
        Choice("slot_bytes", _powers_of_two(20, 23), round_trips),
    ]
