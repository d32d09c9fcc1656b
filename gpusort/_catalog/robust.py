"""Descriptions of the robust statistics."""


import numpy as np
from numpy.random import Generator

from .._operations.median_abs_deviation import median_abs_deviation
from .._testing.inputs import Array
from .description import Call, Description, pick
from .quantiles import sorted_rows


def _middle(ordered: Array, bounds: Array, counts: Array) -> Array:
    """The median of each row's first `counts`, in the array's dtype but without overflow."""
    padded = np.append(ordered.astype(np.float64), np.nan)  # The last is for rows that have none.
    low, high = (
        padded[np.where(counts > 0, bounds[:-1] + it // 2, -1)] for it in (counts - 1, counts)
    )
    mean = np.where(np.isfinite(low + high), (low + high) / 2, low / 2 + high / 2)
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


ROBUST = (
    Description(
        median_abs_deviation,
        example=lambda a, axis: Call(a, axis=axis),
        draw=_draw_mad,
        reference=_expected_mad,
        dtype_kinds="biuf",
    ),
)
