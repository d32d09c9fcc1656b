"""Which calls of SciPy's functions gpusort answers exactly as SciPy does."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._operations import filters
from .._operations.median_abs_deviation import median_abs_deviation
from .._operations.rankdata import rankdata
from .numpy_rules import is_plain, is_real, keeps_c_order
from .replacement import Rule


def _has_nan(a: Any) -> bool:
    return a.dtype.kind == "f" and bool(np.isnan(a.min()))


def _are_integers(*arguments: Any) -> bool:
    """Whether each is None, an integer or a list of them. SciPy refuses some of their likes."""
    lists = (it if type(it) in (tuple, list) else [it] for it in arguments if it is not None)
    return all(type(item) in (int, np.intp) for items in lists for item in items)


def _is_like(output: Any, input: Any) -> bool:
    return type(output) is np.ndarray and output.dtype == input.dtype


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
    # SciPy has its own ways with NaN, with aliases such as longlong, and with axes out of order.
    if not (is_real(input) or is_plain(input, "b")) or _has_nan(input):
        return NotImplemented
    if np.dtype(input.dtype.name).type is not input.dtype.type:
        return NotImplemented
    if not _are_integers(size, origin, axes) or (size is None) == (footprint is None):
        return NotImplemented
    if axes is not None and (np.diff(np.ravel(axes) % input.ndim) <= 0).any():
        return NotImplemented
    if not isinstance(mode, str) or not isinstance(cval, int | float) or not math.isfinite(cval):
        return NotImplemented
    if output is None:
        output = np.empty(input.shape, input.dtype)  # In C order, whatever the order of the input.
    elif not _is_like(output, input) or np.may_share_memory(output, input):
        return NotImplemented  # If gpusort failed midway, SciPy would need the input intact.
    footprint = None if footprint is None else np.asarray(footprint, bool)
    return function(input, *ranks, size, footprint, output, mode, cval, origin, axes=axes)


def _median_filter(input: Any, *args: Any, **options: Any) -> Any:
    return _filter(filters.median_filter, input, (), *args, **options)


def _percentile_filter(input: Any, percentile: Any, *args: Any, **options: Any) -> Any:
    if not isinstance(percentile, int | float):  # SciPy finds the rank in a float32's precision.
        return NotImplemented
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
    # SciPy stores the ranks of a row side by side.
    rows, axis = (a.reshape(-1), 0) if axis is None else (a.swapaxes(axis, -1), axis)
    ranks = rankdata(rows, method, axis=-1, nan_policy=nan_policy)
    return np.ascontiguousarray(ranks, dtype).swapaxes(axis, -1)


def _median_abs_deviation(
    x: Any, axis: Any = 0, *, scale: Any = 1.0, nan_policy: Any = "propagate"
) -> Any:
    if not is_real(x) or type(scale) not in (int, float, str):
        return NotImplemented
    if axis == () or not _are_integers(axis) or not keeps_c_order(x, axis):
        return NotImplemented
    result = median_abs_deviation(x, axis, scale=scale, nan_policy=nan_policy)
    return result if np.isfinite(result).all() else NotImplemented  # SciPy may then warn.


SCIPY_RULES = (
    Rule("scipy.ndimage", "median_filter", _median_filter),
    Rule("scipy.ndimage", "percentile_filter", _percentile_filter),
    Rule("scipy.ndimage", "rank_filter", _rank_filter),
    Rule("scipy.stats", "rankdata", _rankdata),
    Rule("scipy.stats", "median_abs_deviation", _median_abs_deviation),
)
