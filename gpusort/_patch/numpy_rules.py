"""Which calls of NumPy's functions gpusort answers exactly as NumPy does.

That includes the result's order in memory, on which compiled code may insist.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._extension import core
from .._operations import quantiles
from .._operations.isin import isin
from .._operations.lexsort import lexsort
from .._operations.searchsorted import digitize, searchsorted
from .._operations.sorting import argsort, sort
from .._operations.unique import unique
from .replacement import Rule

_NUMBERS = "biuf"
_NUMBERS_AND_TIMES = "biufmM"
_SORTABLE = "biufmMSU"
_RELEASE = np.lib.NumpyVersion(np.__version__)
_ROUNDS_Q_TO_FLOAT32 = _RELEASE < "2.4.0"  # For an array of float32.
_HAS_OLD_CLOSEST_OBSERVATION = _RELEASE < "2.1.0"
_FEWEST_TO_SEARCH = 16  # For a smaller set, NumPy's isin is about as fast, or faster.


def is_plain(a: Any, dtype_kinds: str) -> bool:
    """Whether `a` is an ndarray of no subclass, with an axis and elements, that has a kernel."""
    if type(a) is not np.ndarray or not a.ndim or not a.size or a.dtype.kind not in dtype_kinds:
        return False
    return a.dtype.isnative if a.dtype.kind in "SU" else core.has_kernel(a.dtype)


def is_real(a: Any) -> bool:
    """Whether it is plain, and of a dtype whose arithmetic NumPy and SciPy do as gpusort does."""
    return is_plain(a, "iuf") and a.dtype.isnative and a.dtype != np.float16


def keeps_c_order(a: Any, axis: Any) -> bool:
    """Whether the axes that a reduction leaves are in C order. NumPy's result follows them."""
    if axis is None or a.flags.c_contiguous:
        return True
    reduced = normalize_axis_tuple(axis, a.ndim)
    strides = [abs(a.strides[it]) for it in range(a.ndim) if it not in reduced]
    return strides == sorted(strides, reverse=True)


def _from_list(x: Any) -> Any:
    """An array in place of a list of plain numbers. Any other list might hold units or masks."""
    is_list = type(x) in (list, tuple) and all(isinstance(it, int | float | np.number) for it in x)
    return np.asarray(x) if is_list else x


def _compare_alike(a: Any, b: Any, dtype_kinds: str) -> bool:
    """NumPy compares in a common dtype, which may round. gpusort compares exactly."""
    if not is_plain(a, dtype_kinds) or not is_plain(b, dtype_kinds):
        return False
    if a.dtype.kind in "mM" or b.dtype.kind in "mM":
        return bool(a.dtype == b.dtype)
    has_wide_integers = any(it.dtype.kind in "iu" and it.itemsize == 8 for it in (a, b))
    return not has_wide_integers or np.result_type(a, b).kind != "f"


def _sorting(function: Callable[..., Any]) -> Callable[..., Any]:
    def serve(
        a: Any, axis: Any = -1, kind: Any = None, order: Any = None, *, stable: Any = None
    ) -> Any:
        # Sorted numbers keep any order of the input in memory, and strings do not.
        if not is_plain(a, _SORTABLE if keeps_c_order(a, ()) else _NUMBERS_AND_TIMES):
            return NotImplemented
        return function(a, axis, kind, order, stable=stable)

    return serve


def _lexsort(keys: Any, axis: Any = -1) -> Any:
    return lexsort(keys, axis) if all(is_plain(it, _SORTABLE) for it in keys) else NotImplemented


def _unique(
    ar: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
    axis: Any = None,
    *,
    equal_nan: Any = True,
) -> Any:
    # NumPy numbers unequal NaNs in no fixed order. Its releases differ on rows that hold NaN, and
    # 2.0.0 shapes the inverse of rows otherwise.
    is_old_shape = axis is not None and np.__version__ == "2.0.0"
    if is_old_shape or not equal_nan or not is_plain(ar, _SORTABLE if axis is None else "biu"):
        return NotImplemented
    wanted = return_index, return_inverse, return_counts
    if axis is None:
        return unique(ar, *wanted)
    found = unique(np.moveaxis(ar, operator.index(axis), 0), *wanted, axis=0)
    slices, *others = found if any(wanted) else [found]
    values = np.moveaxis(np.ascontiguousarray(slices), 0, axis)
    return (values, *others) if others else values


def _searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Any:
    a = _from_list(a)
    if sorter is not None or not _compare_alike(a, v, _NUMBERS_AND_TIMES) or a.ndim != 1:
        return NotImplemented
    # In keys that are not sorted, each search finds its own wrong positions. Checking the keys
    # costs little as long as the queries are not far fewer.
    if a.size > 16 * v.size or not (a[:-1] <= a[1:]).all():
        return NotImplemented
    return searchsorted(a, v, side)


def _digitize(x: Any, bins: Any, right: Any = False) -> Any:
    bins = _from_list(bins)
    if not _compare_alike(x, bins, _NUMBERS) or bins.size > 16 * x.size or np.isnan(bins).any():
        return NotImplemented
    return digitize(x, bins, right)


def _isin(element: Any, test_elements: Any, assume_unique: Any = False, invert: Any = False) -> Any:
    test_elements = _from_list(test_elements)
    if assume_unique or not isinstance(invert, int | np.bool):
        return NotImplemented
    if not _compare_alike(element, test_elements, _NUMBERS_AND_TIMES):
        return NotImplemented
    if test_elements.size < _FEWEST_TO_SEARCH:
        return NotImplemented
    return isin(element, test_elements, invert=bool(invert))


def _reduces_alike(a: Any, axis: Any, out: Any, overwrite_input: Any) -> bool:
    is_refused = overwrite_input and not a.flags.writeable
    return out is None and is_real(a) and not is_refused and keeps_c_order(a, axis)


def _median(function: Callable[..., Any]) -> Callable[..., Any]:
    def serve(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: Any = False,
        keepdims: Any = False,
    ) -> Any:
        if not _reduces_alike(a, axis, out, overwrite_input):
            return NotImplemented
        return function(a, axis, keepdims=keepdims)

    return serve


def _is_placed_otherwise(a: Any, method: Any) -> bool:
    """Whether the installed NumPy is so old that it finds other positions than the newest."""
    is_rounded = _ROUNDS_Q_TO_FLOAT32 and a.dtype == np.float32
    return bool(is_rounded or (_HAS_OLD_CLOSEST_OBSERVATION and method == "closest_observation"))


def _quantile(function: Callable[..., Any]) -> Callable[..., Any]:
    def serve(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: Any = False,
        method: Any = "linear",
        keepdims: Any = False,
        *,
        weights: Any = None,
    ) -> Any:
        listed = _from_list([q] if np.isscalar(q) else q)
        # With weights, NumPy's result has other types. It computes positions in the dtype of q.
        if weights is not None or not is_real(listed) or listed.itemsize < 8 or listed.ndim > 1:
            return NotImplemented
        if not _reduces_alike(a, axis, out, overwrite_input) or _is_placed_otherwise(a, method):
            return NotImplemented
        result = function(a, q, axis, method=method, keepdims=keepdims)
        if a.dtype.kind == "f" and result.dtype != a.dtype and np.isnan(result).any():
            return NotImplemented  # NumPy may then keep the dtype of the input.
        if function.__name__.startswith("nan") and np.ndim(q):  # NumPy stores these row by row.
            return np.moveaxis(np.ascontiguousarray(np.moveaxis(result, 0, -1)), -1, 0)
        return result

    return serve


NUMPY_RULES = (
    Rule("numpy", "sort", _sorting(sort)),
    Rule("numpy", "argsort", _sorting(argsort)),
    Rule("numpy", "lexsort", _lexsort),
    Rule("numpy", "unique", _unique),
    Rule("numpy", "searchsorted", _searchsorted, position=1),
    Rule("numpy", "digitize", _digitize),
    Rule("numpy", "isin", _isin),
    Rule("numpy", "median", _median(quantiles.median)),
    Rule("numpy", "nanmedian", _median(quantiles.nanmedian)),
    Rule("numpy", "quantile", _quantile(quantiles.quantile)),
    Rule("numpy", "nanquantile", _quantile(quantiles.nanquantile)),
    Rule("numpy", "percentile", _quantile(quantiles.percentile)),
    Rule("numpy", "nanpercentile", _quantile(quantiles.nanpercentile)),
)
