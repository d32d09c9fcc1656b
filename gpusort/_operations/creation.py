"""The functions that make a DeviceArray."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._arrays.device_array import NO_BYTES, DeviceArray
from .._arrays.dispatch import adopt, submit
from .._arrays.request import CONSTANT, VALUES
from .._devices.listing import DeviceLike
from .._devices.opening import open_device
from .._extension import core

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def empty(shape: ShapeLike, dtype: DTypeLike = float, *, device: DeviceLike = None) -> DeviceArray:
    """Make an array on a Vulkan device, without setting its elements.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    dtype : data-type, optional
        Bool, an integer, float16, bfloat16, float32, float64, datetime64 or timedelta64.
    device : str or Device, optional
        By default the Vulkan device in ``GPUSORT_DEVICE``, or else the best one.

    Returns
    -------
    DeviceArray

    Raises
    ------
    MemoryError
        If the array exceeds one allocation, the free memory or ``GPUSORT_MEMORY_LIMIT``.

    Examples
    --------
    >>> out = gpusort.empty(3, "float64")
    >>> gpusort.sort(gpusort.to_device([3.0, 1.0, 2.0]), out=out).numpy()
    array([1., 2., 3.])
    """
    dtype = np.dtype(dtype)
    if not core.has_kernel(dtype):
        raise TypeError(f"a DeviceArray cannot hold dtype {dtype}")
    shape = np.empty(shape, NO_BYTES).shape
    return DeviceArray(open_device(device), shape, dtype.newbyteorder("="))


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> DeviceArray:
    """Make an array on a Vulkan device, with every element set to one value.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    fill_value : scalar
        The value, converted as ``np.full`` converts it.
    dtype : data-type, optional
        By default that of ``np.array(fill_value)``.
    device : str or Device, optional
        As for `empty`.

    Returns
    -------
    DeviceArray

    Examples
    --------
    >>> gpusort.full(3, 0.5).numpy()
    array([0.5, 0.5, 0.5])
    """
    if np.ndim(fill_value) != 0:
        raise ValueError(f"fill_value must be a scalar, not of shape {np.shape(fill_value)}")
    element = np.full((), fill_value, dtype)
    result = empty(shape, element.dtype, device=device)
    submit(CONSTANT, result, None, constant=element)
    return result


def to_device(a: ArrayLike | DeviceArray, device: DeviceLike = None) -> DeviceArray:
    """Copy an array to a Vulkan device.

    Parameters
    ----------
    a : array_like or DeviceArray
        Of any strides and byte order. A DeviceArray is returned as it is, unless `device` names
        another device.
    device : str or Device, optional
        As for `empty`.

    Returns
    -------
    DeviceArray

    Examples
    --------
    >>> d = gpusort.to_device([[3, 1, 2], [9, 8, 7]])
    >>> gpusort.median(d, axis=1).numpy()
    array([2., 8.])
    """
    return adopt(VALUES, a, device=device).to_device()
