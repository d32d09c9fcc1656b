"""Wall-clock timing of calls that return when their work is done."""

import statistics
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

# A call this long varies too little to be worth repeating.
SLOW_SECONDS = 0.15
# Shorter calls are timed in batches, so that reading the clock does not count.
_SHORTEST_SAMPLE_SECONDS = 20e-6


def time_once(call: Callable[[], T]) -> tuple[float, T]:
    """The seconds that one call takes, and its result, whose release is not timed."""
    start = perf_counter()
    result = call()
    return perf_counter() - start, result


def warm_up(call: Callable[[], object], seconds: float = 0.6) -> None:
    """Repeat a call for long enough to raise an idle GPU's clocks."""
    end = perf_counter() + seconds
    while perf_counter() < end:
        call()


def median_seconds(call: Callable[[], object], budget: float = 0.02) -> float:
    """The median time of a warm call: of about `budget` seconds of them, and of at least three."""
    first = time_once(call)[0]
    if first > SLOW_SECONDS:
        return first
    batch = range(1 + int(_SHORTEST_SAMPLE_SECONDS / max(first, 1e-7)))

    def call_batch() -> object:
        for _ in batch:
            result = call()
        return result

    samples = [first]
    end = perf_counter() + budget
    while len(samples) < 3 or perf_counter() < end:
        samples.append(time_once(call_batch)[0] / len(batch))
    return statistics.median(samples)
