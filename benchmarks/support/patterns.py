"""Patterns of values within each row of a matrix, chosen to be hard or easy for some sort."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from gpusort._testing.inputs import Array, make

Pattern: TypeAlias = Callable[[tuple[int, int], str], Array]


def random(shape: tuple[int, int], dtype: str) -> Array:
    if np.dtype(dtype).kind == "f":
        return np.random.default_rng(0).normal(size=shape).astype(dtype)
    return make(shape, dtype, "random")


def few(distinct: int, shape: tuple[int, int], dtype: str) -> Array:
    return np.random.default_rng(1).choice(random((1, distinct), dtype)[0], shape)


def zipf(shape: tuple[int, int], dtype: str) -> Array:
    return np.minimum(np.random.default_rng(0).zipf(1.3, shape), 2**31 - 1).astype(dtype)


def mostly_zeros(shape: tuple[int, int], dtype: str) -> Array:
    return np.where(np.random.default_rng(1).random(shape) < 0.99, 0, random(shape, dtype))


def rising(shape: tuple[int, int], dtype: str) -> Array:
    return np.sort(random(shape, dtype))


def in_runs(share: float, shape: tuple[int, int], dtype: str, sorts_rest: bool) -> Array:
    a = random(shape, dtype)
    first, rest = np.split(a, [int(share * shape[1])], axis=1)
    first.sort()
    if sorts_rest:
        rest.sort()
    return a


def organ_pipe(shape: tuple[int, int], dtype: str) -> Array:
    a = rising(shape, dtype)
    return np.concatenate([a[:, ::2], a[:, 1::2][:, ::-1]], axis=1)


def nearly_sorted(shape: tuple[int, int], dtype: str) -> Array:
    is_stray = np.random.default_rng(1).random(shape) < 0.01
    return np.where(is_stray, random(shape, dtype), rising(shape, dtype))


def clustered(shape: tuple[int, int], dtype: str) -> Array:
    """Eight clusters, whose keys differ only in their lowest bits."""
    bits = f"u{np.dtype(dtype).itemsize}"
    low = np.random.default_rng(2).integers(2**16, size=shape, dtype=bits)
    return np.asarray(few(8, shape, dtype).view(bits) ^ low).view(dtype)


TIED: dict[str, Pattern] = {
    "Zipf": zipf,
    **{f"{count} values": partial(few, count) for count in (2, 4, 16, 50, 200)},
    "99% zeros": mostly_zeros,
    "constant": partial(few, 1),
}
IN_RUNS: dict[str, Pattern] = {
    "reversed": lambda shape, dtype: rising(shape, dtype)[:, ::-1].copy(),
    "two runs": partial(in_runs, 0.5, sorts_rest=True),
    "organ pipe": organ_pipe,
    "a few appended": partial(in_runs, 0.999, sorts_rest=False),
}
PATTERNS: dict[str, Pattern] = {
    "random": random,
    "rising": rising,
    "nearly sorted": nearly_sorted,
    "clustered": clustered,
    **TIED,
    **IN_RUNS,
}
