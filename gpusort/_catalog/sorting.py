"""Descriptions of the functions that reorder rows, and of `fill`."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from .._operations.lexsort import lexsort
from .._operations.sort_by_key import sort_by_key, sort_with_indices
from .._operations.sorting import argsort, fill, sort
from .._operations.top_k import top_k
from .._testing.inputs import Array, bits_of, make
from .._testing.oracle import (
    assert_equivalent,
    assert_identical,
    in_native_order,
    kept_places,
    ragged_order,
    stable_order,
)
from .description import Call, Description, pick

_FILL_VALUE = 3
_TYPICAL_K = 10


def _order(
    a: Array, axis: int | None = -1, descending: bool = False, offsets: Array | None = None
) -> Array:
    if offsets is None:
        return stable_order(a, axis, descending)
    return ragged_order(a, offsets, descending)


def _sorted_by_key(*arrays: Array, axis: int | None = -1, **options: Any) -> tuple[Array, ...]:
    order = _order(arrays[0], axis, **options)
    return tuple(np.take_along_axis(it, order, axis) for it in arrays)


def _sorted(a: Array, stable: bool = False, **options: Any) -> Array:
    if not stable and options.keys() <= {"axis"} and a.dtype.kind in "iu":
        return np.sort(a, **options)  # Far quicker than by indices.
    return _sorted_by_key(a, **options)[0]


def _with_indices(a: Array, axis: int | None = -1, **options: Any) -> tuple[Array, Array]:
    order = _order(a, axis, **options)
    return np.take_along_axis(a, order, axis), order


def _top_k(
    a: Array, k: int, axis: int | None = -1, mode: str = "largest", offsets: Array | None = None
) -> tuple[Array, ...]:
    whole = _with_indices(a, axis, descending=mode == "largest", offsets=offsets)
    if offsets is not None:
        return tuple(it[kept_places(offsets, k)] for it in whole)
    return tuple(it.take(np.arange(k), axis) for it in whole)


def _lexical_order(keys: tuple[Array, ...], axis: int = -1, descending: Any = False) -> Array:
    directions = np.broadcast_to(descending, len(keys))
    order = stable_order(keys[0], axis, directions[0])
    for key, falls in zip(keys[1:], directions[1:], strict=True):
        moves = stable_order(np.take_along_axis(key, order, axis), axis, falls)
        order = np.take_along_axis(order, moves, axis)
    return order


def _filled(a: Array, value: Any) -> Array:
    result = np.empty_like(a)
    result.fill(value)
    return result


def _agree_but_for_ties(arguments: Call, got: Array, want: Array) -> None:
    """An unstable sort may exchange zeros of either sign, and NaNs, within a row."""
    got, want, options = in_native_order(got), in_native_order(want), arguments.options
    if options.get("stable"):
        assert_identical(got, want)
    elif (offsets := options.get("offsets")) is None:
        assert_equivalent(got, want, options["axis"])
    else:
        np.testing.assert_array_equal(got, want, strict=True)
        assert_identical(*(it[ragged_order(it, offsets)] for it in map(bits_of, (got, want))))


def _labels_like(a: Array, seed: int = 0) -> Array:
    return make(a.shape, "int32", "few_values", seed=seed)


def _along(a: Array, axis: int) -> Call:
    return Call(a, axis=axis)


def _either_way(rng: Generator, *args: Any, **options: Any) -> Call:
    return Call(*args, descending=pick(rng, (False, True)), **options)


def _draw_top_k(a: Array, axis: int | None, rng: Generator) -> Call:
    length = a.size if axis is None else a.shape[axis]
    k = math.floor(length ** rng.random())
    return Call(a, k, axis=axis, mode=pick(rng, ("largest", "smallest")))


def _draw_lexsort(a: Array, axis: int | None, rng: Generator) -> Call:
    keys = a, _labels_like(a, int(rng.integers(100)))
    return Call(keys, axis=axis or 0, descending=(rng.random(2) < 0.5).tolist())


def _rehearse_top_k(a: Any, k: int | None = None, **options: Any) -> Any:
    return sort_with_indices(a, **options) if k is None else top_k(a, k, **options)


SORTING = (
    Description(
        sort,
        example=_along,
        draw=lambda a, axis, rng: _either_way(rng, a, axis=axis, stable=pick(rng, (False, True))),
        reference=_sorted,
        agree=_agree_but_for_ties,
    ),
    Description(
        argsort,
        example=_along,
        draw=lambda a, axis, rng: _either_way(rng, a, axis=axis),
        reference=_order,
    ),
    Description(
        sort_with_indices,
        example=_along,
        draw=lambda a, axis, rng: _either_way(rng, a, axis=axis),
        reference=_with_indices,
    ),
    Description(
        sort_by_key,
        example=lambda a, axis: Call(a, _labels_like(a), axis=axis),
        draw=lambda a, axis, rng: _either_way(rng, a, _labels_like(a), a, axis=axis),
        reference=_sorted_by_key,
        rehearse=lambda a, **options: sort_by_key(a, a, **options),
    ),
    Description(
        top_k,
        example=lambda a, axis: Call(a, min(_TYPICAL_K, a.shape[axis]), axis=axis),
        draw=_draw_top_k,
        reference=_top_k,
        rehearse=_rehearse_top_k,
    ),
    Description(
        lexsort,
        example=lambda a, axis: Call((a, _labels_like(a)), axis=axis),
        draw=_draw_lexsort,
        reference=_lexical_order,
        rehearse=lambda a, **options: lexsort([a], **options),
    ),
    Description(
        fill,
        example=lambda a, axis: Call(a, _FILL_VALUE),
        draw=lambda a, axis, rng: Call(a, a.flat[rng.integers(a.size)]),
        reference=_filled,
        rehearse=partial(fill, value=0),
        in_place=True,
    ),
)
