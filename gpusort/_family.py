"""Stable sorts that return more than one array."""

from typing import Any, Literal, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _fallback, _host, _resident
from ._arguments import INT32, along_axis, index_dtype, shortened
from ._device_array import DeviceArray
from ._devices import DeviceLike


def _first(
    a: Any,
    k: SupportsIndex | None,
    axis: SupportsIndex | None,
    descending: bool | None,
    device: DeviceLike,
) -> tuple[Any, Any]:
    """The first `k` values of each sorted row, or with None all of them, and their indices."""
    if type(a) is DeviceArray:
        a, axis = along_axis(a, axis)
        return _resident.sort_with_indices(a, axis, shortened(a.shape, axis, k), descending, device)
    native = _fallback.native_or_none(a, "sort", device)
    a, axis = along_axis(np.asanyarray(a) if native is None else native, axis)
    shape = shortened(a.shape, axis, k)
    if native is not None:
        return _host.sort_with_indices(a, axis, shape, descending, device)
    indices = _fallback.argsort(a, axis, descending).take(np.arange(shape[axis]), axis)
    return np.take_along_axis(a, indices, axis), indices


@overload
def sort_with_indices(
    a: DeviceArray,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def sort_with_indices(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], NDArray[np.intp]]: ...
def sort_with_indices(
    a: Any,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[Any, Any]:
    """Return a stable sort of an array and its `argsort`, from one pass.

    Parameters
    ----------
    a, axis, descending, device
        As for `sort`.

    Returns
    -------
    values, indices : ndarray or DeviceArray
        The values are the very elements that the indices name.

    Examples
    --------
    >>> gpusort.sort_with_indices([30, 10, 20])
    (array([10, 20, 30]), array([1, 2, 0]))
    """
    return _first(a, None, axis, descending, device)


@overload
def top_k(
    a: DeviceArray,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    device: DeviceLike = None,
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def top_k(
    a: ArrayLike,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], NDArray[np.intp]]: ...
def top_k(
    a: Any,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    device: DeviceLike = None,
) -> tuple[Any, Any]:
    """Return the first `k` elements of each row's stable order, without sorting the rest.

    Of equal elements the earliest are taken, and NaN and NaT only when nothing else is left.

    Parameters
    ----------
    a, axis, device
        As for `sort`.
    k : int
        From 0 to the length of a row.
    mode : {'largest', 'smallest'}, optional
        Which end of the order to take.
    sorted : bool, optional
        False allows the `k` elements to come in any order.

    Returns
    -------
    values, indices : ndarray or DeviceArray
        Of length `k` along `axis`.

    Examples
    --------
    >>> gpusort.top_k([3, 9, 1, 9, 5], 3)
    (array([9, 9, 5]), array([1, 3, 4]))
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    if not hasattr(k, "__index__"):
        raise TypeError(f"k must be an integer, not {k!r}")
    return _first(a, k, axis, mode == "largest", device)


@overload
def sort_by_key(
    keys: DeviceArray,
    *values: DeviceArray,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[DeviceArray, ...]: ...
@overload
def sort_by_key(
    keys: ArrayLike,
    *values: ArrayLike,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], ...]: ...
def sort_by_key(
    keys: Any,
    *values: Any,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    device: DeviceLike = None,
) -> tuple[Any, ...]:
    """Sort keys stably, and put other arrays in the same order.

    Parameters
    ----------
    keys : array_like or DeviceArray
        The array to sort.
    *values : array_like or DeviceArray
        Arrays of the keys' shape and of any dtype, living where the keys do. Host arrays are
        reordered on the CPU, whichever device sorts their keys.
    axis, descending, device
        As for `sort`.

    Returns
    -------
    tuple of ndarray or of DeviceArray
        The sorted keys, then each of `values`.

    Examples
    --------
    >>> gpusort.sort_by_key([30, 10, 20], ["c", "a", "b"])
    (array([10, 20, 30]), array(['a', 'b', 'c'], dtype='<U1'))
    """
    if type(keys) is DeviceArray:
        for value in values:
            _resident.check_beside(keys, value, "values")
        (keys, *rows), axis = _rows_of_one_shape([keys, *values], axis)
        dtype = index_dtype(INT32, keys.shape[axis])
        keys, order = _resident.sort_with_indices(keys, axis, keys.shape, descending, device, dtype)
        return keys, *(_resident.take(value, order, axis) for value in rows)
    if any(type(value) is DeviceArray for value in values):
        raise ValueError("values must be on the host, as the keys are, not in a DeviceArray")
    (keys, *rows), axis = _rows_of_one_shape([np.asanyarray(a) for a in (keys, *values)], axis)
    keys, indices = _first(keys, None, axis, descending, device)
    return keys, *(_host.take(value, indices, axis) for value in rows)


def _rows_of_one_shape(arrays: list[Any], axis: SupportsIndex | None) -> tuple[list[Any], int]:
    keys, *values = arrays
    for value in values:
        if value.shape != keys.shape:
            raise ValueError(f"values have shape {value.shape}, but the keys have {keys.shape}")
    keys, axis = along_axis(keys, axis)
    return [keys, *(value.reshape(keys.shape) for value in values)], axis
