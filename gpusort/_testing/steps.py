"""Checks of the functions that are last steps of a sort. They raise AssertionError."""

import warnings
from typing import Any

import numpy as np

from .._devices.listing import DeviceLike
from .._functions.quantiles import nanmedian, nanquantile, quantile
from .inputs import Array
from .oracle import Resident, assert_identical, call, in_native_order, ragged_order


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
