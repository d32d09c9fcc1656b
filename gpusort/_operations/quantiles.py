"""Medians, quantiles and percentiles."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import as_native, submit
from .._arrays.quantiles import METHODS, Quantiles
from .._arrays.request import VALUES
from .._devices.listing import DeviceLike
from .._support.warn import warn_caller

Axes: TypeAlias = int | Sequence[int] | None


def quantile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles along the given axes, as ``np.quantile`` does.

    Parameters
    ----------
    a : array_like or DeviceArray
        A row that holds a NaN gives NaN. Masked elements do not count.
    q : float or array_like of float
        The probabilities, each from 0 to 1.
    axis : int or tuple of int, optional
        The axes to reduce. By default all of them.
    method : str, optional
        Any of NumPy's 13.
    keepdims : bool, optional
        Keep the reduced axes, with length 1.
    offsets : array_like of int, optional
        Reduce each of the ragged rows that they make, as for `sort`. An empty one gives NaN.
    device : str or Device, optional
        As for `sort`. ``"auto"`` keeps a host array on the CPU.

    Returns
    -------
    scalar, ndarray or DeviceArray
        With the axes of `q`, then the remaining axes of `a`, or one for its ragged rows.

    Examples
    --------
    >>> gpusort.quantile([[1, 2, 9], [4, 0, 2]], [0.25, 0.5], axis=1)
    array([[1.5, 1. ],
           [2. , 2. ]])
    """
    return _reduce(_check("quantile", q, method, keepdims), a, axis, offsets, device)


def nanquantile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return quantiles that ignore NaN, as ``np.nanquantile`` does.

    Parameters
    ----------
    a, q, axis, method, keepdims, offsets, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.
    """
    return _reduce(_check("nanquantile", q, method, keepdims), a, axis, offsets, device)


def percentile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return percentiles along the given axes, as ``np.percentile`` does.

    Parameters
    ----------
    a, axis, method, keepdims, offsets, device
        As for `quantile`.
    q : float or array_like of float
        The percentages, each from 0 to 100.

    Returns
    -------
    scalar, ndarray or DeviceArray

    Examples
    --------
    >>> gpusort.percentile([4, 1, 3, 2, 8, 6], 50, offsets=[0, 4, 4, 6])
    array([2.5, nan, 7. ])
    """
    return _reduce(_check("percentile", q, method, keepdims), a, axis, offsets, device)


def nanpercentile(
    a: ArrayLike | DeviceArray,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return percentiles that ignore NaN, as ``np.nanpercentile`` does.

    Parameters
    ----------
    a, axis, method, keepdims, offsets, device
        As for `quantile`.
    q : float or array_like of float
        The percentages, each from 0 to 100.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.
    """
    return _reduce(_check("nanpercentile", q, method, keepdims), a, axis, offsets, device)


def median(
    a: ArrayLike | DeviceArray,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median along the given axes, as ``np.median`` does.

    Parameters
    ----------
    a, axis, keepdims, offsets, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
    """
    return _reduce(Quantiles("median", keepdims), a, axis, offsets, device)


def nanmedian(
    a: ArrayLike | DeviceArray,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the median that ignores NaN, as ``np.nanmedian`` does.

    Parameters
    ----------
    a, axis, keepdims, offsets, device
        As for `quantile`.

    Returns
    -------
    scalar, ndarray or DeviceArray
        NaN, with a RuntimeWarning, for a row that holds nothing else.

    Examples
    --------
    >>> gpusort.nanmedian([[1, np.nan, 3], [4, 0, 2]], axis=1)
    array([2., 2.])
    """
    return _reduce(Quantiles("nanmedian", keepdims), a, axis, offsets, device)


def _check(name: str, q: Any, method: str, keepdims: bool) -> Quantiles:
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    q = q.numpy() if isinstance(q, DeviceArray) else q
    given = as_native(q, "sort")
    if isinstance(given, str) or given.dtype.kind in "mM":
        return Quantiles(name, keepdims, q, method, None)
    what, most = ("Percentiles", 100) if "percentile" in name else ("Quantiles", 1)
    given = np.asarray(given, np.float64 if given.dtype.kind in "biu" else None)
    if not (inside := (given >= 0) & (given <= most)).all():
        outside = np.asarray(q)[~inside][0]
        raise ValueError(f"{what} must be in the range [0, {most}], not {outside}")
    return Quantiles(name, keepdims, q, method, np.asarray(given / given.dtype.type(most)))


def _reduce(step: Quantiles, a: Any, axis: Axes, offsets: Any, device: DeviceLike) -> Any:
    [result] = submit(VALUES, a, axis, offsets=offsets, step=step, device=device)
    if step.warning:
        warn_caller(RuntimeWarning(step.warning))
    return result
