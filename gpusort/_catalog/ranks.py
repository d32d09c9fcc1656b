"""Descriptions of the functions that read runs of equal elements."""

from itertools import compress

import numpy as np
from numpy.random import Generator

from .._operations.rankdata import METHODS, rankdata
from .._operations.unique import unique
from .._testing.inputs import Array
from .._testing.oracle import in_native_order, ragged_order
from .description import Call, Description, pick


def _expected_ranks(
    a: Array,
    method: str = "average",
    axis: int | None = None,
    offsets: Array | None = None,
    descending: bool = False,
    nan_policy: str = "propagate",
) -> Array:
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
    has_none = missing if nan_policy == "omit" else missing[np.repeat(bounds[1:], lengths) - 1]
    ranks = np.empty(a.size)
    ranks[order] = np.where(has_none, np.nan, found[METHODS.index(method)])
    return ranks if axis is None else np.moveaxis(ranks.reshape(rows.shape), -1, axis)


def _draw_ranks(a: Array, axis: int | None, rng: Generator) -> Call:
    policy, descending = pick(rng, ("omit", "propagate")), pick(rng, (False, True))
    return Call(a, pick(rng, METHODS), axis=axis, nan_policy=policy, descending=descending)


def _expected_unique(
    a: Array, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> tuple[Array, ...]:
    """NumPy's, but the first occurrence stands for each value, which tells among zeros and NaNs."""
    with np.errstate(invalid="ignore"):
        _, index, inverse, counts = np.unique(in_native_order(a), True, True, True)
    found = a.reshape(-1)[index], index, inverse.reshape(a.shape), counts
    return tuple(compress(found, (True, return_index, return_inverse, return_counts)))


RANKS = (
    Description(
        rankdata,
        example=lambda a, axis: Call(a, axis=axis, nan_policy="omit"),
        draw=_draw_ranks,
        reference=_expected_ranks,
    ),
    Description(
        unique,
        example=lambda a, axis: Call(a, return_inverse=True),
        draw=lambda a, axis, rng: Call(a, *(rng.random(3) < 0.5).tolist()),
        reference=_expected_unique,
        takes_resident=False,
    ),
)
