"""Stable sorts that return more than one array."""

from typing import Any, Literal, SupportsIndex, overload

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
def top_k(
    a: DeviceArray,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
    offsets: ArrayLike | DeviceArray | None = None,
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
    offsets: ArrayLike | None = None,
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
    offsets: ArrayLike | DeviceArray | None = None,
    device: DeviceLike = None,
) -> tuple[Any, Any]:
    """Return the first `k` elements of each row's stable order, without sorting the rest.

    Of equal elements the earliest are taken, and NaN and NaT only when nothing else is left.

    Parameters
    ----------
    a, axis, offsets, device
        As for `sort`.
    k : int
        From 0 to the length of a row. Ragged rows take any `k` from 0.
    mode : {'largest', 'smallest'}, optional
        Which end of the order to take.
    sorted : bool, optional
        False allows the `k` elements to come in any order.

    Returns
    -------
    values, indices : ndarray or DeviceArray
        Of length `k` along `axis`; with `offsets`, the first ``min(k, length)`` of each row, end to
        end.

    Examples
    --------
    >>> gpusort.top_k([3, 9, 1, 9, 5], 3)
    (array([9, 9, 5]), array([1, 3, 4]))
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    if not hasattr(k, "__index__"):
        raise TypeError(f"k must be an integer, not {k!r}")
    return submit(
        VALUES | INDICES, a, axis, offsets=offsets, descending=mode == "largest", k=k, device=device
    )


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
