"""sort, argsort and fill."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._arrays.checks import kind_is_stable
from .._arrays.device_array import NUMPY_OVERRIDES, DeviceArray
from .._arrays.dispatch import submit
from .._arrays.request import CONSTANT, INDICES, VALUES
from .._devices.listing import DeviceLike


@overload
def sort(
    a: DeviceArray,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    out: DeviceArray | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> DeviceArray: ...
@overload
def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    out: NDArray[Any] | None = None,
    offsets: ArrayLike | None = None,
    device: DeviceLike = None,
) -> NDArray[Any]: ...
def sort(
    a: Any,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    out: Any = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return a sorted copy of an array, as ``np.sort`` does.

    NaN and NaT come last in both directions, and -0.0 equals +0.0. No element's bits change, and
    the result is the same on every device.

    Parameters
    ----------
    a : array_like or DeviceArray
        The array to sort. Dtypes and types that have no kernel go to NumPy.
    axis : int or None, optional
        The axis to sort along. None sorts the flattened array.
    kind : {'quicksort', 'heapsort', 'mergesort', 'stable'}, optional
        The last two mean ``stable=True``. It cannot be combined with `stable` or `descending`.
    order : str or sequence of str, optional
        The fields to compare, for a structured array.
    stable : bool, optional
        Keep zeros of either sign, and NaNs of any payload, in their input order.
    descending : bool, optional
        Put the largest element first.
    out : ndarray or DeviceArray, optional
        Where the result goes. It has the result's shape and dtype, and may be or overlap `a`.
    offsets : array_like of int, optional
        Sort ragged rows: `a` is 1-D, and row ``i`` is ``a[offsets[i]:offsets[i + 1]]``. They start
        at 0, never fall, and end at ``len(a)``. They may be on `a`'s device.
    device : str or Device, optional
        ``"auto"``, ``"cpu"``, ``"vulkan"`` or ``"vulkan:N"``. By default ``GPUSORT_DEVICE``, or
        else ``"auto"``. A DeviceArray is sorted where it is.

    Returns
    -------
    ndarray or DeviceArray
        `out`, or a new array of the same kind as `a`.

    Raises
    ------
    DeviceError
        If a named device is missing or fails.
    TypeError
        If a Vulkan device is named and has no kernel for `a`.

    Examples
    --------
    >>> gpusort.sort([[3, 1, 2], [9, 8, 7]], axis=1)
    array([[1, 2, 3],
           [7, 8, 9]])
    >>> gpusort.sort([3, 1, 2, 9, 8], offsets=[0, 3, 5])
    array([1, 2, 3, 8, 9])
    """
    if kind is not None:
        stable = kind_is_stable(kind, stable, descending)
    return submit(
        VALUES,
        a,
        axis,
        offsets=offsets,
        descending=descending,
        stable=stable,
        kind=kind,
        order=order,
        out=out,
        device=device,
    )[0]


@overload
def argsort(
    a: DeviceArray,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    dtype: DTypeLike | None = None,
    out: DeviceArray | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> DeviceArray: ...
@overload
def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    offsets: ArrayLike | None = None,
    device: DeviceLike = None,
) -> NDArray[np.signedinteger[Any]]: ...
def argsort(
    a: Any,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: str | Sequence[str] | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the indices that sort an array, as ``np.argsort(..., stable=True)`` does.

    Equal elements always keep their input order, when descending too.

    Parameters
    ----------
    a, axis, order, descending, out, offsets, device
        As for `sort`. With `offsets` the indices point into `a`, not into each row.
    kind, stable
        Checked as for `sort`, and without effect.
    dtype : {np.intp, np.int32}, optional
        The type of the indices. By default ``np.intp``.

    Returns
    -------
    ndarray or DeviceArray
        `out`, or a new C-contiguous array of the same kind as `a`.

    Examples
    --------
    >>> gpusort.argsort([4, 9, 4, 2], descending=True)
    array([1, 0, 2, 3])
    """
    if kind is not None:
        kind_is_stable(kind, stable, descending)
    return submit(
        INDICES,
        a,
        axis,
        offsets=offsets,
        descending=descending,
        order=order,
        dtype=dtype,
        out=out,
        device=device,
    )[0]


def fill(a: NDArray[Any] | DeviceArray, value: Any, *, device: DeviceLike = None) -> None:
    """Set every element of an array to one value, in place.

    Parameters
    ----------
    a : ndarray or DeviceArray
        The array to fill, of any strides.
    value : scalar
        The value, converted as ``ndarray.fill`` converts it.
    device : str or Device, optional
        As for `sort`. ``"auto"`` fills a NumPy array on the CPU.

    Examples
    --------
    >>> a = np.zeros(4, int)
    >>> gpusort.fill(a[::2], 7)
    >>> a
    array([7, 0, 7, 0])
    """
    submit(CONSTANT, a, None, constant=value, device=device)


NUMPY_OVERRIDES[np.sort] = sort
NUMPY_OVERRIDES[np.argsort] = argsort
