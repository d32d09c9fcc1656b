"""Stable sorts that return more than one array."""

from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import submit
from .._arrays.request import INDICES, VALUES
from .._devices.listing import DeviceLike


@overload
def sort_with_indices(
    a: DeviceArray,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> tuple[DeviceArray, DeviceArray]: ...
@overload
def sort_with_indices(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    offsets: ArrayLike | None = None,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], NDArray[np.intp]]: ...
def sort_with_indices(
    a: Any,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> tuple[Any, Any]:
    """Return a stable sort of an array and its `argsort`, from one pass.

    Parameters
    ----------
    a, axis, descending, offsets, device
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
    return submit(VALUES | INDICES, a, axis, offsets=offsets, descending=descending, device=device)


@overload
def sort_by_key(
    keys: DeviceArray,
    *values: DeviceArray,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> tuple[DeviceArray, ...]: ...
@overload
def sort_by_key(
    keys: ArrayLike,
    *values: ArrayLike,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    offsets: ArrayLike | None = None,
    device: DeviceLike = None,
) -> tuple[NDArray[Any], ...]: ...
def sort_by_key(
    keys: Any,
    *values: Any,
    axis: SupportsIndex | None = -1,
    descending: bool | None = None,
    offsets: ArrayLike | DeviceArray | None = None,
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
    axis, descending, offsets, device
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
    return submit(
        VALUES,
        keys,
        axis,
        offsets=offsets,
        descending=descending,
        stable=True,
        carried=values,
        device=device,
    )
