"""What a case's result has to be."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from .._catalog import OPERATIONS
from .._catalog.quantiles import STATISTICS
from .._testing import oracle
from .._testing.inputs import Array
from ._cases import FILL_VALUE, QUANTILES, Case

# The relative error that a quantile may have, and the absolute one among subnormals.
_ROUNDING = {
    "bfloat16": (2e-2, 1e-40),
    "float16": (2e-3, 1e-7),
    "float32": (1e-5, 2e-45),
    "float64": (1e-9, 1e-323),
}


def expected(case: Case) -> Any:
    """The result; for an operation that reorders several arrays, the order."""
    a = case.input()
    if case.op == "fill":
        filled = np.empty_like(a)
        filled.fill(FILL_VALUE)
        return filled
    if case.op in STATISTICS:
        return _quantiles(case)
    if case.op == "rankdata":
        return OPERATIONS["rankdata"].reference(
            a, "average", case.axis, case.offsets, False, "omit"
        )
    if case.op == "lexsort":
        return np.lexsort((a, case.labels()), case.axis)
    if case.op == "unique":
        return np.unique(a, return_inverse=True)
    if case.op == "sort":
        return _sorted(case)
    descending = case.op == "top_k"
    if case.offsets is not None:
        order = oracle.ragged_order(a, case.offsets, descending)
        return order[oracle.kept_places(case.offsets, case.k)] if descending else order
    order = _by_row_blocks(partial(oracle.stable_order, descending=descending), case, np.intp)
    return order.take(np.arange(case.k), case.axis) if descending else order


def check(case: Case, got: Any, want: Any, exact_ties: bool = True) -> None:
    """Raise AssertionError unless `got` agrees with `want`, the result of `expected`."""
    take = partial(np.take_along_axis, axis=case.axis)
    if case.op in STATISTICS:
        _assert_close(case, got, *want)
    elif case.op == "unique":
        _assert_equal(got[0], want[0])
        _assert_equal(got[1], want[1])
    elif case.op in ("sort_with_indices", "sort_by_key", "top_k"):
        _assert_equal(got[0], take(case.input(), want))
        if exact_ties:
            _assert_equal(got[1], take(case.labels(), want) if case.op == "sort_by_key" else want)
    elif case.op in ("argsort", "lexsort") and not exact_ties:
        for key in [case.input(), case.labels()] if case.op == "lexsort" else [case.input()]:
            _assert_equal(take(key, got), take(key, want))
    else:
        _assert_equal(got, want)


def _assert_equal(got: Array, want: Array) -> None:
    if not np.array_equal(got, want):  # Far quicker than the next line, but blind to NaN.
        np.testing.assert_array_equal(got, want)


def _assert_close(case: Case, got: Any, want: Array, neighbours: Array) -> None:
    """Rounding is relative to a quantile's neighbours, which may be far larger than it is."""
    precision, least = _ROUNDING.get(case.dtype, _ROUNDING["float64"])
    slack = np.maximum(precision * neighbours, 1 if case.input().dtype.kind in "mM" else least)
    found = _as_float64(got)
    np.testing.assert_equal(found.shape, want.shape)
    with np.errstate(invalid="ignore"):
        _assert_equal(np.where(np.isfinite(want) & (abs(found - want) <= slack), want, found), want)


def _as_float64(values: Any) -> Array:
    a = np.asarray(values)
    return np.where(a == a, a.astype(np.float64), np.nan)  # NaT is NaN too.


def _quantiles(case: Case) -> tuple[Array, Array]:
    """The quantiles and the size of their neighbours. NumPy's wrap, and refuse some dtypes."""
    rows = np.moveaxis(_as_float64(_sorted(case)), case.axis, -1)
    keys = np.append(rows, np.nan)  # For rows that have no result.
    bounds = np.arange(0, rows.size + 1, rows.shape[-1]) if case.offsets is None else case.offsets
    counts = np.diff(np.r_[0, np.cumsum(keys == keys)][bounds])
    has_result = (counts > 0) & (case.op.startswith("nan") | (counts == np.diff(bounds)))
    places = np.multiply.outer(QUANTILES if case.arguments else 0.5, counts - 1)
    low, high = (
        keys[np.where(has_result, bounds[:-1] + rounding(places).astype(np.intp), -1)]
        for rounding in (np.floor, np.ceil)
    )
    with np.errstate(invalid="ignore"):
        found = np.where(places % 1 == 0, low, low * (1 - places % 1) + high * (places % 1))
    shape = places.shape[:-1] + rows.shape[:-1] if case.offsets is None else places.shape
    return found.reshape(shape), np.maximum(abs(low), abs(high)).reshape(shape)


def _sorted(case: Case) -> Array:
    a = case.input()
    if case.offsets is None:
        return _by_row_blocks(np.sort, case, a.dtype)
    return a[oracle.ragged_order(a, case.offsets)]


def _by_row_blocks(function: Callable[[Array, int], Array], case: Case, dtype: Any) -> Array:
    """`function(input, axis)`, which keeps the shape, on blocks of rows in parallel."""
    outer = math.prod(case.shape[: case.axis])
    rows = case.input().reshape(outer, case.shape[case.axis], -1)
    result = np.empty(rows.shape, dtype)
    across = 0 if outer >= rows.shape[2] else 2
    count = min(os.cpu_count() or 1, rows.shape[across])

    def run(block: Array, target: Array) -> None:
        target[...] = function(block, 1)

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(run, *(np.array_split(whole, count, across) for whole in (rows, result))))
    return result.reshape(case.shape)
