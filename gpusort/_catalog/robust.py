"""Descriptions of the robust statistics."""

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


def _statistics(ordered: Array, bounds: Array, kept: Array, ddof: int = 0) -> tuple[Array, ...]:
    """The mean, median and standard deviation of what each sorted row has kept."""
    ordered, bounds = ordered[kept], np.r_[0, np.cumsum(kept)][bounds]
    counts = np.diff(bounds)

    def sums(terms: Array) -> Array:
        totals = np.zeros(counts.size)
        totals[counts > 0] = np.add.reduceat(terms, bounds[:-1][counts > 0])
        return totals

    # The squares might overflow, so each row is scaled down, and measured from its median.
    ends = np.append(abs(ordered), 0)
    exponents = np.frexp(np.maximum(ends[bounds[:-1]], ends[bounds[1:] - 1]))[1]
    medians = _middle(ordered, bounds, counts)
    pivots = np.ldexp(medians, -exponents)
    deviations = np.ldexp(ordered, -exponents.repeat(counts)) - pivots.repeat(counts)
    shifts = sums(deviations) / counts
    squares = sums((deviations - shifts.repeat(counts)) ** 2)
    stds = np.sqrt(squares / np.where(counts > ddof, counts - ddof, np.nan))
    return np.ldexp(pivots + shifts, exponents), medians, np.ldexp(stds, exponents)


def _mad_stds(ordered: Array, bounds: Array, kept: Array, medians: Array) -> Array:
    halves = abs(ordered / 2 - medians.repeat(np.diff(bounds)) / 2)
    halves, *_ = sorted_rows(np.where(kept, halves, np.nan), 0, bounds)
    stds: Array = _statistics(halves, bounds, halves == halves)[1] * 2 * 1.482602218505602
    return stds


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
    dtype = np.float32 if data.dtype.kind not in "biu" and data.itemsize <= 4 else np.float64
    with np.errstate(all="ignore"):
        ordered, lengths = ordered.astype(np.float64), np.diff(bounds)
        kept = finite = inside = np.isfinite(ordered)
        limits = np.full((2, lengths.size), np.nan)
        for _ in range(maxiters or ordered.size):
            means, medians, stds = _statistics(ordered, bounds, kept)
            stds = stds if stdfunc == "std" else _mad_stds(ordered, bounds, kept, medians)
            centres = means if cenfunc == "mean" else medians
            latest = centres + np.multiply.outer([-sigma, sigma_upper or sigma], stds)
            limits = np.where(medians == medians, latest, limits)  # An emptied row keeps its last.
            low, high = limits.repeat(lengths, 1)
            inside = finite & (low <= ordered) & (ordered <= high)
            if inside[kept].all():
                break
            kept = kept & inside
        limits = limits.clip(np.finfo(dtype).min, np.finfo(dtype).max)
        found = (*_statistics(ordered, bounds, inside, std_ddof), *limits)
        return tuple(it.astype(dtype).reshape(shape) for it in found[: 5 if return_bounds else 3])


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
