"""Checks of the functions that are last steps of a sort. They raise AssertionError."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays.ranks import METHODS
from .._devices.listing import DeviceLike
from .._operations.quantiles import nanmedian, nanquantile, quantile
from .._operations.ranks import lexsort, rankdata, unique
from .inputs import Array
from .oracle import Resident, assert_identical, call, in_native_order, ragged_order, stable_order


def _sorted_rows(a: Array, axis: int | None, offsets: Array | None) -> tuple[Array, Array]:
    """The rows sorted and end to end, and their offsets."""
    a = in_native_order(a)
    if offsets is not None:
        return a[ragged_order(a, offsets)], offsets.astype(np.intp)
    rows = a.reshape(1, -1) if axis is None else np.moveaxis(a, axis, -1)
    return np.sort(rows).reshape(-1), np.arange(0, a.size + 1, rows.shape[-1])


def check_statistics(
    a: Array,
    where: DeviceLike | Resident,
    axis: int | None = -1,
    offsets: Array | None = None,
    q: tuple[float, ...] = (0.3,),
) -> None:
    """Require that quantiles take the right elements, and interpolate as the CPU does.

    `a` is not empty.
    """
    ordered, bounds = _sorted_rows(a, axis, offsets)
    lengths = np.diff(bounds)
    counts = np.diff(np.r_[0, np.cumsum(ordered == ordered)][bounds])
    options: dict[str, Any] = {"axis": axis, "offsets": offsets}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for function, method, rounding, has_none in (
            (nanquantile, "lower", np.floor, counts == 0),
            (quantile, "higher", np.ceil, (counts == 0) | (counts < lengths)),
        ):
            got = call(function, where, a, q, method=method, **options).reshape(len(q), -1)
            places = bounds[:-1] + rounding(np.outer(q, counts - 1)).astype(np.intp)
            want = ordered[places[:, ~has_none]].astype(got.dtype)
            np.testing.assert_array_equal(got[:, ~has_none], want)
            np.testing.assert_array_equal(got[:, has_none] == got[:, has_none], False)
        for between, arguments in (nanmedian, [a]), (nanquantile, [a, q]):
            got, want = (call(between, it, *arguments, **options) for it in (where, "cpu"))
            assert_identical(np.asarray(got), np.asarray(want))


def expected_ranks(
    a: Array,
    method: str = "average",
    axis: int | None = -1,
    offsets: Array | None = None,
    descending: bool = False,
    omits: bool = False,
) -> Array:
    """What `rankdata` has to give for an array that is not empty."""
    rows = a.reshape(-1) if axis is None else np.moveaxis(a, axis, -1)
    flat = in_native_order(rows).reshape(-1)
    bounds = (
        np.arange(0, a.size + 1, rows.shape[-1]) if offsets is None else offsets.astype(np.intp)
    )
    order = ragged_order(flat, bounds, descending)
    ordered, lengths = flat[order], np.diff(bounds)
    row_start, places = np.repeat(bounds[:-1], lengths), np.arange(a.size)
    with np.errstate(invalid="ignore"):
        starts_run = (places == row_start) | (ordered != np.roll(ordered, 1))
        missing = ordered != ordered
    run, edges = starts_run.cumsum() - 1, np.r_[places[starts_run], a.size]
    least, greatest = edges[run] - row_start + 1, edges[run + 1] - row_start
    found = (
        (least + greatest) / 2,
        least,
        greatest,
        run - run[row_start] + 1,
        places - row_start + 1,
    )
    has_none = missing if omits else missing[np.repeat(bounds[1:], lengths) - 1]
    ranks = np.empty(a.size)
    ranks[order] = np.where(has_none, np.nan, found[METHODS.index(method)])
    return ranks if axis is None else np.moveaxis(ranks.reshape(rows.shape), -1, axis)


def check_ranks(
    a: Array,
    where: DeviceLike | Resident,
    method: str = "average",
    axis: int | None = -1,
    offsets: Array | None = None,
    descending: bool = False,
    omits: bool = True,
) -> None:
    """Require that `rankdata` is right."""
    options: dict[str, Any] = {"axis": axis, "offsets": offsets, "descending": descending}
    got = call(rankdata, where, a, method, nan_policy="omit" if omits else "propagate", **options)
    assert_identical(got, expected_ranks(a, method, omits=omits, **options))


def check_lexsort(
    keys: Sequence[Array], where: DeviceLike | Resident, axis: int, descending: Sequence[bool]
) -> None:
    """Require that `lexsort` is right."""
    want = stable_order(keys[0], axis, descending[0])
    for key, falls in zip(keys[1:], descending[1:], strict=True):
        moves = stable_order(np.take_along_axis(key, want, axis), axis, falls)
        want = np.take_along_axis(want, moves, axis)
    options = {"axis": axis, "descending": descending}
    assert_identical(
        call(lambda *each, **rest: lexsort(each, **rest), where, *keys, **options), want
    )


def check_unique(a: Array, device: DeviceLike) -> None:
    """Require that `unique` is right, both with and without the sort's indices."""
    with np.errstate(invalid="ignore"):
        _, index, inverse, counts = np.unique(in_native_order(a), True, True, True)
    want = a.reshape(-1)[index], index, inverse.reshape(a.shape), counts
    for got, wanted in zip(unique(a, True, True, True, device=device), want, strict=True):
        assert_identical(got, wanted)
    for got, wanted in zip(unique(a, return_counts=True, device=device), want[::3], strict=True):
        assert_identical(got, wanted)
