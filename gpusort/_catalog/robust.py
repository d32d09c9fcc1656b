"""Descriptions of the robust statistics."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from .._operations.median_abs_deviation import median_abs_deviation
from .._operations.sigma_clipping import sigma_clipped_stats
from .._testing.inputs import Array
from .description import Call, Description, as_tuple, pick
from .quantiles import sorted_rows


def _middle(ordered: Array, bounds: Array, counts: Array) -> Array:
    """The median of each row's first `counts`, in the array's dtype but without overflow."""
    padded = np.append(ordered.astype(np.float64), np.nan)  # The last is for rows that have none.
    low, high = (
        padded[np.where(counts > 0, bounds[:-1] + it // 2, -1)] for it in (counts - 1, counts)
    )
    mean: Array = np.where(np.isfinite(low + high), (low + high) / 2, low / 2 + high / 2)
    return mean.astype(ordered.dtype)


def _expected_mad(
    x: Array,
    axis: int | None = 0,
    scale: float = 1.0,
    nan_policy: str = "propagate",
    offsets: Array | None = None,
) -> Array:
    ordered, bounds, shape = sorted_rows(x, axis, offsets)
    ordered = ordered.astype(np.float64) if x.dtype.kind in "biu" else ordered
    lengths = np.diff(bounds)
    counts = np.diff(np.r_[0, np.cumsum(ordered == ordered)][bounds])
    counts = np.where((counts == lengths) | (nan_policy == "omit"), counts, 0)
    with np.errstate(all="ignore"):
        medians = _middle(ordered, bounds, counts)
        deviations, *_ = sorted_rows(abs(ordered - np.repeat(medians, lengths)), 0, bounds)
        mad = _middle(deviations, bounds, np.where(np.isfinite(medians), counts, 0))
        found: Array = mad / mad.dtype.type(scale)
    return np.where(found == found, found, found.dtype.type(np.nan)).reshape(shape)


def _draw_mad(a: Array, axis: int | None, rng: Generator) -> Call:
    policy = pick(rng, ("propagate", "omit", "omit"))
    return Call(a, axis=axis, scale=pick(rng, (1.0, 0.7)), nan_policy=policy)


def _clip_row(
    row: Array, sigmas: Array, maxiters: int | None, cenfunc: str, stdfunc: str, ddof: int
) -> tuple[Any, ...]:
    """The five results for finite float64s."""
    kept, rounds = row, 0
    low = high = np.nan
    while kept.size and rounds != maxiters:
        mean, median, std = _statistics(kept, 0)
        if stdfunc == "mad_std":
            std = _statistics(np.sort(abs(kept / 2 - median / 2)), 0)[1] * 2 * 1.482602218505602
        low, high = (mean if cenfunc == "mean" else median) + sigmas * std
        inside = kept[(low <= kept) & (kept <= high)]
        if inside.size == kept.size:
            break
        kept, rounds = inside, rounds + 1
    return (*_statistics(row[(low <= row) & (row <= high)], ddof), low, high)


def _statistics(row: Array, ddof: int) -> tuple[Any, Any, Any]:
    """The mean, median and standard deviation of sorted numbers, whose squares may overflow."""
    if not row.size:
        return np.nan, np.nan, np.nan
    exponent = np.frexp(max(-row[0], row[-1]))[1]
    pivot = np.ldexp(row[row.size // 2], -exponent)
    deviations = np.ldexp(row, -exponent) - pivot
    std = deviations.std(ddof=ddof) if row.size > ddof else np.nan
    [median] = _middle(row, np.array([0, row.size]), np.array([row.size]))
    return np.ldexp(pivot + deviations.mean(), exponent), median, np.ldexp(std, exponent)


def _expected_clipping(
    data: Array,
    sigma: float = 3.0,
    sigma_upper: float | None = None,
    maxiters: int | None = 5,
    cenfunc: str = "median",
    stdfunc: str = "std",
    std_ddof: int = 0,
    axis: int | None = None,
    return_bounds: bool = False,
    offsets: Array | None = None,
) -> tuple[Array, ...]:
    ordered, bounds, shape = sorted_rows(data, axis, offsets)
    rule = np.array([-sigma, sigma_upper or sigma]), maxiters, cenfunc, stdfunc, std_ddof
    dtype = np.float32 if data.dtype.kind not in "biu" and data.itemsize <= 4 else np.float64
    with np.errstate(all="ignore"):
        rows = (ordered[begin:end].astype(np.float64) for begin, end in pairwise(bounds))
        found = np.array([_clip_row(row[np.isfinite(row)], *rule) for row in rows])
        found[:, 3:] = found[:, 3:].clip(np.finfo(dtype).min, np.finfo(dtype).max)
        return tuple(it.astype(dtype).reshape(shape) for it in found.T[: 5 if return_bounds else 3])


def _agree_clipping(arguments: Call, got: Any, want: Any) -> None:
    """Rounding is relative to a row's centre or its spread, whichever is larger."""
    limits = np.finfo(want[0].dtype)
    size = np.fmax(abs(want[1]), want[2])
    slack = np.fmax(size * (100 * limits.eps), 4 * limits.smallest_subnormal)
    for got_one, want_one in zip(as_tuple(got), want, strict=True):
        with np.errstate(invalid="ignore", over="ignore"):
            is_close = abs(got_one - want_one) <= slack
        np.testing.assert_array_equal(np.where(is_close, want_one, got_one), want_one, strict=True)


def _draw_clipping(a: Array, axis: int | None, rng: Generator) -> Call:
    """The sigmas are not round numbers, with which a bound could fall exactly on an element."""
    return Call(
        a,
        sigma=rng.uniform(1.2, 3),
        sigma_upper=pick(rng, (None, rng.uniform(1.2, 3))),
        maxiters=pick(rng, (1, 5, None)),
        cenfunc=pick(rng, ("median", "mean")),
        stdfunc=pick(rng, ("std", "std", "mad_std")),
        std_ddof=pick(rng, (0, 1)),
        axis=axis,
    )


ROBUST = (
    Description(
        median_abs_deviation,
        example=lambda a, axis: Call(a, axis=axis),
        draw=_draw_mad,
        reference=_expected_mad,
        dtype_kinds="biuf",
    ),
    Description(
        sigma_clipped_stats,
        example=lambda a, axis: Call(a, axis=axis),
        draw=_draw_clipping,
        reference=_expected_clipping,
        agree=_agree_clipping,
        dtype_kinds="biuf",
        same_bits=False,
    ),
)
