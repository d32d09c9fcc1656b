"""Quantiles and medians, read off sorted rows."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from .._arrays.kinds import adopt
from .._arrays.request import VALUES
from .._devices import auto
from .._devices.costs import Work
from .._devices.listing import DeviceLike, device_name
from .sorting import sort

Axes: TypeAlias = int | Sequence[int] | None
# How many elements of each row count: one number for all rows, or an array with one for each.
Counts: TypeAlias = int | NDArray[np.intp]
# Given rows sorted along axis 0, a statistic returns an array whose last axes are the other ones.
Statistic: TypeAlias = Callable[[NDArray[Any], Counts], Any]


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles along the given axes, as ``np.quantile`` does.

    Parameters
    ----------
    a : array_like
        A host array. A row that holds a NaN gives NaN.
    q : float or array_like of float
        The probabilities, each from 0 to 1.
    axis : int or tuple of int, optional
        The axes to reduce. By default all of them.
    method : str, optional
        Any of NumPy's. NumPy itself computes all but ``"linear"``.
    keepdims : bool, optional
        Keep the reduced axes, with length 1.
    device : str or Device, optional
        Where the rows are sorted, as for `sort`.

    Returns
    -------
    scalar or ndarray
        With the axes of `q`, then the remaining axes of `a`.

    Examples
    --------
    >>> gpusort.quantile([[1, 2, 9], [4, 0, 2]], [0.25, 0.5], axis=1)
    array([[1.5, 1. ],
           [2. , 2. ]])
    """
    return _reduce(np.quantile, _linear(q, method), a, axis, keepdims, device, q=q, method=method)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles that ignore NaN, as ``np.nanquantile`` does.

    Parameters
    ----------
    a, q, axis, method, keepdims, device
        As for `quantile`.

    Returns
    -------
    scalar or ndarray
        NaN, with a RuntimeWarning, for a row that holds nothing else.
    """
    statistic = _linear(q, method)
    return _reduce(np.nanquantile, statistic, a, axis, keepdims, device, q=q, method=method)


def median(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, device: DeviceLike = None
) -> Any:
    """Return the median along the given axes, as ``np.median`` does.

    Parameters
    ----------
    a, axis, keepdims, device
        As for `quantile`.

    Returns
    -------
    scalar or ndarray
    """
    return _reduce(np.median, _middle, a, axis, keepdims, device)


def nanmedian(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, device: DeviceLike = None
) -> Any:
    """Return the median that ignores NaN, as ``np.nanmedian`` does.

    Parameters
    ----------
    a, axis, keepdims, device
        As for `quantile`.

    Returns
    -------
    scalar or ndarray
        NaN, with a RuntimeWarning, for a row that holds nothing else.

    Examples
    --------
    >>> gpusort.nanmedian([[1, np.nan, 3], [4, 0, 2]], axis=1)
    array([2., 2.])
    """
    return _reduce(np.nanmedian, _middle, a, axis, keepdims, device)


def _reduce(
    numpys: Callable[..., Any],
    statistic: Statistic | None,
    a: Any,
    axis: Axes,
    keepdims: bool,
    device: DeviceLike,
    **options: Any,
) -> Any:
    """Apply `statistic` to the sorted rows, or where there is no fast path, call `numpys`."""
    native = adopt(VALUES, a, device=device).to_ndarray(numpys.__name__)
    name = device_name(device)
    if statistic and native is not None and _has_fast_path(native):
        axes = range(native.ndim) if axis is None else normalize_axis_tuple(axis, native.ndim)
        rows = _as_columns(native, axes)
        ignore_nan = numpys in (np.nanmedian, np.nanquantile)
        if not auto.selection_is_faster(Work.of(rows, 0, with_indices=False), ignore_nan, name):
            result = _apply(statistic, sort(rows, 0, device=device), ignore_nan)
            kept = tuple(reduced - native.ndim for reduced in axes)
            return np.expand_dims(result, kept) if keepdims else result
    return numpys(a, axis=axis, keepdims=keepdims, **options)


def _apply(statistic: Statistic, ordered: NDArray[Any], ignore_nan: bool) -> Any:
    has_nan = np.isnan(ordered[-1])
    if not np.count_nonzero(has_nan):
        return statistic(ordered, len(ordered))
    if not ignore_nan:
        return np.where(has_nan, ordered[-1], statistic(ordered, len(ordered)))[()]
    counts = len(ordered) - np.isnan(ordered).sum(axis=0)
    if not counts.all():
        warnings.warn("All-NaN slice encountered", RuntimeWarning, stacklevel=4)
    return statistic(ordered, np.maximum(counts, 1))


def _has_fast_path(a: NDArray[Any]) -> bool:
    return type(a) is np.ndarray and a.dtype.kind in "iuf" and a.dtype.isnative and a.size > 1


def _as_columns(a: NDArray[Any], axes: Sequence[int]) -> NDArray[Any]:
    """`a` with `axes` merged into a new first axis."""
    others = [axis for axis in range(a.ndim) if axis not in axes]
    shape = (-1, *(a.shape[axis] for axis in others))
    return a.transpose(*sorted(axes), *others).reshape(shape)


def _take(ordered: NDArray[Any], positions: Any, counts: Counts) -> Any:
    """The elements at `positions`, which differ between rows only where the counts do."""
    if not isinstance(counts, np.ndarray):
        return ordered[positions]
    stacked = positions.reshape(-1, *ordered.shape[1:])
    return np.take_along_axis(ordered, stacked, 0).reshape(positions.shape)


def _middle(ordered: NDArray[Any], counts: Counts) -> Any:
    low, high = (counts - 1) // 2, counts // 2
    if not isinstance(counts, np.ndarray):
        return ordered[low : high + 1].mean(axis=0)
    pair = _take(ordered, np.stack([low, high]), counts)
    # Halving a lone middle element's double could overflow, so add nothing to it.
    total = pair[0] + np.where(low == high, 0, pair[1]).astype(np.promote_types(pair.dtype, "f4"))
    return np.where(low == high, total, total / 2).astype(pair.dtype)


def _linear(q: Any, method: str) -> Statistic | None:
    """The statistic for linear quantiles, or None if `q` or `method` is for NumPy."""
    probabilities = np.asarray(q)
    if probabilities.dtype.kind in "iuf":
        outside = probabilities[~((probabilities >= 0) & (probabilities <= 1))]
        if outside.size:
            raise ValueError(f"Quantiles must be in the range [0, 1], not {outside[0]}")
    if method != "linear" or probabilities.dtype.kind != "f" or probabilities.ndim > 1:
        return None

    def interpolate(ordered: NDArray[Any], counts: Counts) -> Any:
        last = counts - 1
        position = np.multiply.outer(probabilities, last, dtype=probabilities.dtype)
        below = np.minimum(position.astype(np.intp), last)
        low = _take(ordered, below, counts)
        high = _take(ordered, np.minimum(below + 1, last), counts)
        weight = (position - below).astype(position.dtype)
        weight = weight.reshape(weight.shape + (1,) * (low.ndim - weight.ndim))
        # As in NumPy, a Python float leaves the dtype alone, and the step is from the nearer end.
        dtype = np.result_type(ordered.dtype, q if type(q) is float else probabilities.dtype)
        from_high = weight >= 0.5
        step = (weight - from_high).astype(dtype) * (high - low)
        return np.where(from_high, high, low) + step

    return interpolate
