"""Which calls of SciPy's functions gpusort answers exactly as SciPy does."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._operations import filters
from .._operations.median_abs_deviation import median_abs_deviation
from .._operations.rankdata import rankdata
from .numpy_rules import is_plain, is_real
from .replacement import Rule


def _has_nan(a: Any) -> bool:
    return a.dtype.kind == "f" and bool(np.isnan(a.min()))


def _filter(
    function: Callable[..., Any],
    input: Any,
    ranks: tuple[Any, ...],
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Any:
    """SciPy has its own ways with NaN, with a cast of the output, and with axes out of order."""
    if not (is_real(input) or is_plain(input, "b")) or _has_nan(input) or np.isnan(cval):
        return NotImplemented
    if (size is None) == (footprint is None) or not isinstance(mode, str):
        return NotImplemented
    if axes is not None and (np.diff(np.ravel(axes) % input.ndim) <= 0).any():
        return NotImplemented
    if output is not None and (type(output) is not np.ndarray or output.dtype != input.dtype):
        return NotImplemented
    return function(input, *ranks, size, footprint, output, mode, cval, origin, axes=axes)


def _median_filter(input: Any, *args: Any, **options: Any) -> Any:
    return _filter(filters.median_filter, input, (), *args, **options)


def _percentile_filter(input: Any, percentile: Any, *args: Any, **options: Any) -> Any:
    return _filter(filters.percentile_filter, input, (percentile,), *args, **options)


def _rank_filter(input: Any, rank: Any, *args: Any, **options: Any) -> Any:
    return _filter(filters.rank_filter, input, (rank,), *args, **options)


def _rankdata(
    a: Any, method: Any = "average", *, axis: Any = None, nan_policy: Any = "propagate"
) -> Any:
    if not is_plain(a, "biuf"):
        return NotImplemented
    # The dtype depends on SciPy's release, on the method and on NaN, so SciPy is asked for it.
    sample = np.array([np.nan if _has_nan(a) else 0, 0], a.dtype)
    dtype = sys.modules["scipy.stats"].rankdata(sample, method, nan_policy=nan_policy).dtype
    length = a.size if axis is None else a.shape[axis]
    if dtype.kind == "f" and 2 * length > 2 ** np.finfo(dtype).nmant:  # SciPy rounds such ranks.
        return NotImplemented
    return rankdata(a, method, axis=axis, nan_policy=nan_policy).astype(dtype, copy=False)


def _median_abs_deviation(
    x: Any, axis: Any = 0, *, scale: Any = 1.0, nan_policy: Any = "propagate"
) -> Any:
    if not is_real(x) or type(scale) not in (int, float, str):
        return NotImplemented
    return median_abs_deviation(x, axis, scale=scale, nan_policy=nan_policy)


SCIPY_RULES = (
    Rule("scipy.ndimage", "median_filter", _median_filter),
    Rule("scipy.ndimage", "percentile_filter", _percentile_filter),
    Rule("scipy.ndimage", "rank_filter", _rank_filter),
    Rule("scipy.stats", "rankdata", _rankdata),
    Rule("scipy.stats", "median_abs_deviation", _median_abs_deviation),
)
