"""Descriptions of the functions that look for values among others."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._operations.isin import isin
from .._operations.searchsorted import digitize, searchsorted
from .._testing.inputs import Array
from .._testing.oracle import in_native_order, stable_order
from .description import Call, Description, pick


def _comparable(a: Array) -> Array:
    """The same values in a dtype whose NaN NumPy knows of. The references take one dtype."""
    with np.errstate(invalid="ignore"):
        return a.astype(np.float32) if a.dtype.name == "bfloat16" else in_native_order(a)


def _in_order(a: Array, axis: int = -1) -> Array:
    return np.take_along_axis(a, stable_order(a, axis), axis)


def _some_of(a: Array, count: int) -> Array:
    """At most `count` elements, from all over the array."""
    return a.flat[:: -(-a.size // count)]


def _expected_positions(
    a: Array, v: Array, side: Any = "left", sorter: Array | None = None, *, axis: int = -1
) -> Any:
    a, v = _comparable(a if sorter is None else np.take_along_axis(a, sorter, axis)), _comparable(v)
    if a.ndim == 1:
        return np.searchsorted(a, v, side)
    a, v = np.moveaxis(a, axis, -1), np.moveaxis(v, axis, -1)
    rows = np.broadcast_shapes(a.shape[:-1], v.shape[:-1])
    a, v = np.broadcast_to(a, (*rows, a.shape[-1])), np.broadcast_to(v, (*rows, v.shape[-1]))
    positions = np.empty(v.shape, np.intp)
    for row in np.ndindex(rows):
        positions[row] = np.searchsorted(a[row], v[row], side)
    return np.moveaxis(positions, -1, axis)


def _draw_search(a: Array, axis: int | None, rng: Generator) -> Call:
    side = pick(rng, ("left", "right"))
    if axis is None:
        return Call(_in_order(_some_of(a, 1000)), a, side)
    keys = a.take(rng.integers(a.shape[axis], size=1 + a.shape[axis] // 2), axis)
    if rng.random() < 0.3:
        return Call(keys, a, side, stable_order(keys, axis), axis=axis)
    return Call(_in_order(keys, axis), a, side, axis=axis)


def _expected_bins(x: Array, bins: Array, right: bool = False) -> Any:
    side = "left" if right else "right"
    if np.array_equal(stable_order(bins), np.arange(bins.size)):
        return _expected_positions(bins, x, side)
    return bins.size - _expected_positions(bins[::-1], x, side)


def _draw_bins(a: Array, axis: int | None, rng: Generator) -> Call:
    bins = _in_order(_some_of(a, pick(rng, (3, 100))))
    return Call(a, bins[:: pick(rng, (1, -1))], pick(rng, (False, True)))


def _expected_membership(element: Array, test_elements: Array, invert: bool = False) -> Array:
    # With its table, NumPy 2.0 overflows on large integers.
    with np.errstate(invalid="ignore"):
        return np.isin(_comparable(element), _comparable(test_elements), False, invert, kind="sort")


SEARCHING = (
    Description(
        searchsorted,
        example=lambda a, axis: Call(_in_order(a.reshape(-1)), a.reshape(-1)),
        draw=_draw_search,
        reference=_expected_positions,
        rehearse=lambda a, v=None, **options: searchsorted(a, a if v is None else v, **options),
    ),
    Description(
        digitize,
        example=lambda a, axis: Call(a, _in_order(_some_of(a, 100))),
        draw=_draw_bins,
        reference=_expected_bins,
        rehearse=lambda a, bins=(), **options: digitize(a, bins, **options),
    ),
    Description(
        isin,
        example=lambda a, axis: Call(a, _some_of(a, 1000)),
        draw=lambda a, axis, rng: Call(a, _some_of(a, 70), invert=pick(rng, (False, True))),
        reference=_expected_membership,
        rehearse=lambda a, test_elements=(), **options: isin(a, test_elements, **options),
        takes_resident=False,
    ),
)
