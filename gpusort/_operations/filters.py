"""The median, percentile and rank filters of ``scipy.ndimage``."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.checks import NAN_POLICIES, check_choice
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import refuse_missing, submit
from .._arrays.request import VALUES
from .._devices.listing import DeviceLike
from .filter_operation import Filter, PercentileFilter, RankFilter
from .filter_window import Placement

PerAxis: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def median_filter(
    input: ArrayLike | DeviceArray,
    size: PerAxis | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: str | Sequence[str] = "reflect",
    cval: Any = 0.0,
    origin: PerAxis = 0,
    *,
    axes: PerAxis | None = None,
    nan_policy: str = "propagate",
    device: DeviceLike = None,
) -> Any:
    """Return the median of the window around each element, as ``scipy.ndimage`` does.

    Each result is an element of its window, so an even window gives the upper of its two middle
    elements. -0.0 counts as less than 0.0.

    Parameters
    ----------
    input : array_like or DeviceArray
        Of any dtype that has a kernel. Masked elements never count, and a masked array gives one
        that is masked wherever a whole window is.
    size : int or sequence of int, optional
        The sides of a window that is a box. A window may span up to 2**24 cells.
    footprint : array_like of bool, optional
        In place of `size`: a window of any shape, which has the cells that are True.
    output : dtype or array, optional
        The result's dtype, or an array to write it to, which may overlap the input. The result is
        cast as by ``astype``. One on a GPU keeps the input's dtype.
    mode : {'reflect', 'constant', 'nearest', 'mirror', 'wrap'} or a sequence of them, optional
        What lies beyond the ends of an axis, shown here for ``a b c d``:

        - 'reflect' or 'grid-mirror': ``b a | a b c d | d c``
        - 'constant' or 'grid-constant': ``k k | a b c d | k k``, where k is `cval`
        - 'nearest': ``a a | a b c d | d d``
        - 'mirror': ``c b | a b c d | c b``
        - 'wrap' or 'grid-wrap': ``c d | a b c d | a b``
    cval : scalar, optional
        Read only in constant mode. A float dtype rounds it, and any other must hold it exactly.
        But NaN with ``nan_policy='omit'`` suits every dtype, and cuts windows off at the border.
    origin : int or sequence of int, optional
        Moves the window towards lower indices. At 0, ``size // 2`` cells precede the element.
    axes : int or sequence of int, optional
        The axes to filter, by default all. `size`, `footprint`, `mode` and `origin` follow their
        order.
    nan_policy : {'propagate', 'omit', 'raise'}, optional
        A NaN or NaT makes the result of each window that holds it NaN or NaT; or is left out, so
        that only a window with nothing else gives one; or is a ValueError.
    device : str, optional
        As for `sort`.

    Returns
    -------
    ndarray or DeviceArray
        In the input's shape.

    Examples
    --------
    >>> gpusort.median_filter([3, 4, 90, 5, 6, 7], size=3)
    array([3, 4, 5, 6, 6, 7])
    """
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    placement = Placement.of(size, footprint, mode, origin, axes)
    operation = PercentileFilter("median_filter", placement, cval, nan_policy, percentile=50.0)
    return _run(operation, input, output, device)


def percentile_filter(
    input: ArrayLike | DeviceArray,
    percentile: SupportsFloat,
    size: PerAxis | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: str | Sequence[str] = "reflect",
    cval: Any = 0.0,
    origin: PerAxis = 0,
    *,
    axes: PerAxis | None = None,
    nan_policy: str = "propagate",
    device: DeviceLike = None,
) -> Any:
    """Return a percentile of the window around each element, as ``scipy.ndimage`` does.

    Parameters
    ----------
    input : array_like or DeviceArray
        As for `median_filter`.
    percentile : float
        From -100 to 100; a negative one has 100 added. Of the m elements that count in a window,
        the result is that of rank ``int(m * percentile / 100)``, or at 100 the greatest.
    size, footprint, output, mode, cval, origin, axes, nan_policy, device
        As for `median_filter`.

    Returns
    -------
    ndarray or DeviceArray
        In the input's shape.

    Examples
    --------
    >>> gpusort.percentile_filter([3, 4, 90, 5, 6, 7], 20, size=5)
    array([3, 3, 4, 5, 6, 6])
    """
    check_choice("nan_policy", nan_policy, NAN_POLICIES)
    if isinstance(percentile, str | bytes):
        raise TypeError(f"percentile must be a number, not {percentile!r}")
    if not -100 <= (share := float(percentile)) <= 100:
        raise ValueError(f"percentile must be from -100 to 100, not {percentile}")
    placement = Placement.of(size, footprint, mode, origin, axes)
    share += 100 * (share < 0)
    operation = PercentileFilter("percentile_filter", placement, cval, nan_policy, percentile=share)
    return _run(operation, input, output, device)


def rank_filter(
    input: ArrayLike | DeviceArray,
    rank: SupportsIndex,
    size: PerAxis | None = None,
    footprint: ArrayLike | None = None,
    output: Any = None,
    mode: str | Sequence[str] = "reflect",
    cval: Any = 0.0,
    origin: PerAxis = 0,
    *,
    axes: PerAxis | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the element of one rank in the window around each element, as ``scipy.ndimage`` does.

    A window that holds a NaN or NaT gives one.

    Parameters
    ----------
    input : array_like or DeviceArray
        Of any dtype that has a kernel. A masked array is a TypeError, since its windows differ in
        size; `percentile_filter` takes one.
    rank : int
        The least element has rank 0, and the greatest has rank -1.
    size, footprint, output, mode, cval, origin, axes, device
        As for `median_filter`.

    Returns
    -------
    ndarray or DeviceArray
        In the input's shape.

    Examples
    --------
    >>> gpusort.rank_filter([3, 4, 90, 5, 6, 7], -1, size=3)
    array([ 4, 90, 90, 90,  7,  7])
    """
    placement = Placement.of(size, footprint, mode, origin, axes)
    operation = RankFilter("rank_filter", placement, cval, rank=operator.index(rank))
    return _run(operation, input, output, device)


def _run(operation: Filter, a: Any, output: Any, device: DeviceLike) -> Any:
    refuse_missing("cval", operation.cval)
    operation.has_output = output is not None
    if isinstance(output, type | str | np.dtype):
        operation.dtype, output = np.dtype(output), None
    return submit(VALUES, a, None, operation=operation, out=output, device=device)[0]
