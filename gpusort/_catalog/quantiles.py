"""Descriptions of the medians, quantiles and percentiles."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from .._operations import quantiles
from .._testing.inputs import Array
from .._testing.oracle import in_native_order, ragged_order
from .description import Call, Description, pick

_TYPICAL_Q = np.array([0.1, 0.5, 0.9])
# By dtype: the relative error that interpolating may make, and the absolute one among subnormals.
_ROUNDING = {
    "bfloat16": (2e-2, 1e-40),
    "float16": (2e-3, 1e-7),
    "float32": (1e-5, 2e-45),
    "float64": (1e-9, 1e-323),
}


def sorted_rows(a: Array, axis: int | None, offsets: Array | None) -> tuple[Array, Array, Any]:
    """The rows sorted and end to end, their offsets, and the shape of one number for each."""
    a = in_native_order(a)
    if offsets is not None:
        return a[ragged_order(a, offsets)], offsets.astype(np.intp), (len(offsets) - 1,)
    rows = a.reshape(-1) if axis is None else np.moveaxis(a, axis, -1)
    return np.sort(rows).reshape(-1), np.arange(0, a.size + 1, rows.shape[-1]), rows.shape[:-1]


def _as_float64(values: Any) -> Array:
    a = np.asarray(values)
    return np.where(a == a, a.astype(np.float64), np.nan)  # NaT becomes NaN too.


def _neighbours(
    name: str,
    a: Array,
    q: Any = 0.5,
    axis: int | None = None,
    method: str = "linear",
    offsets: Array | None = None,
) -> tuple[Array, Array, Array]:
    """The elements on either side of each quantile as float64, and the upper one's weight.

    NumPy's own functions would not do as a reference: they wrap integers, and refuse some dtypes.
    """
    ordered, bounds, shape = sorted_rows(a, axis, offsets)
    keys = np.append(_as_float64(ordered), np.nan)  # The last is for rows that have no result.
    counts = np.diff(np.r_[0, np.cumsum(keys == keys)][bounds])
    has_result = (counts > 0) & (name.startswith("nan") | (counts == np.diff(bounds)))
    places = np.multiply.outer(np.divide(q, 100 if "percentile" in name else 1), counts - 1)
    if method != "linear":
        places = {"lower": np.floor, "higher": np.ceil}[method](places)
    low, high = (
        keys[np.where(has_result, bounds[:-1] + rounding(places).astype(np.intp), -1)]
        for rounding in (np.floor, np.ceil)
    )
    shape = np.shape(q) + shape
    return low.reshape(shape), high.reshape(shape), (places % 1).reshape(shape)


def _expected(name: str, *args: Any, **options: Any) -> Array:
    low, high, weight = _neighbours(name, *args, **options)
    with np.errstate(invalid="ignore"):
        return np.where(weight == 0, low, low * (1 - weight) + high * weight)


def _agree(name: str, arguments: Call, got: Any, want: Array) -> None:
    """Rounding is relative to a quantile's neighbours, which may be far larger than it is."""
    found, dtype = _as_float64(got), arguments.args[0].dtype
    np.testing.assert_equal(found.shape, want.shape)
    low, high, weight = _neighbours(name, *arguments.args, **arguments.options)
    precision, least = _ROUNDING.get(dtype.name, _ROUNDING["float64"])
    slack = np.maximum(precision * np.fmax(abs(low), abs(high)), 1 if dtype.kind in "mM" else least)
    with np.errstate(invalid="ignore", over="ignore"):
        is_close = (weight > 0) & np.isfinite(want) & (abs(found - want) <= slack)
    np.testing.assert_array_equal(np.where(is_close, want, found), want)


def _draw_quantiles(whole: int, a: Array, axis: int | None, rng: Generator) -> Call:
    q = rng.integers(33, size=rng.integers(1, 4)) * (whole / 32)  # Exact in every float dtype.
    # A method that picks refuses an integer that a float64 result would round.
    may_round = a.dtype.kind in "iu" and a.itemsize == 8
    method = "linear" if may_round else pick(rng, ("linear", "lower", "higher"))
    return Call(a, tuple(q.tolist()), axis=axis, method=method)


def _describe_median(function: Callable[..., Any]) -> Description:
    return Description(
        function,
        example=lambda a, axis: Call(a, axis=axis),
        draw=lambda a, axis, rng: Call(a, axis=axis),
        reference=partial(_expected, function.__name__),
        agree=partial(_agree, function.__name__),
    )


def _describe_quantile(function: Callable[..., Any], whole: int) -> Description:
    return Description(
        function,
        example=lambda a, axis: Call(a, tuple((_TYPICAL_Q * whole).tolist()), axis=axis),
        draw=partial(_draw_quantiles, whole),
        reference=partial(_expected, function.__name__),
        agree=partial(_agree, function.__name__),
        rehearse=partial(function, q=whole / 2),
    )


QUANTILES = (
    *map(_describe_median, (quantiles.median, quantiles.nanmedian)),
    *(_describe_quantile(it, 1) for it in (quantiles.quantile, quantiles.nanquantile)),
    *(_describe_quantile(it, 100) for it in (quantiles.percentile, quantiles.nanpercentile)),
)
