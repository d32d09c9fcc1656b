"""Operations on NumPy arrays of dtypes that have kernels."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arguments import along_argsort_axis, along_axis, check_host_out, index_dtype
from ._devices import DeviceLike, device_name, open_device
from ._extension import core


def _handle(device: DeviceLike) -> core.Device | None:
    return open_device(device).handle if device_name(device).startswith("vulkan") else None


def _run(
    a: NDArray[Any],
    values: NDArray[Any] | None,
    indices: NDArray[Any] | None,
    axis: int,
    descending: bool | None,
    stable: bool | None,
    device: DeviceLike,
) -> None:
    core.sort(_handle(device), a, values, indices, axis, descending, stable)


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return a is b or (a.ctypes.data == b.ctypes.data and a.strides == b.strides)


def sort(
    a: NDArray[Any],
    axis: SupportsIndex | None,
    descending: bool | None,
    stable: bool | None,
    out: Any,
    device: DeviceLike,
) -> Any:
    """As `gpusort.sort`."""
    a, axis = along_axis(a, axis)
    if out is None:
        out = np.empty_like(a)
    else:
        check_host_out(out, a.shape, a.dtype)
        if np.may_share_memory(a, out) and not _is_same_view(a, out):
            out[...] = sort(a, axis, descending, stable, None, device)
            return out
    _run(a, out, None, axis, descending, stable, device)
    return out


def argsort(
    a: NDArray[Any],
    axis: SupportsIndex | None,
    descending: bool | None,
    dtype: DTypeLike | None,
    out: Any,
    device: DeviceLike,
) -> Any:
    """As `gpusort.argsort`."""
    a, axis = along_argsort_axis(a, axis)
    dtype = index_dtype(dtype, a.shape[axis])
    if out is None:
        out = np.empty_like(a, dtype, order="C")
    else:
        check_host_out(out, a.shape, dtype)
        if np.may_share_memory(a, out):
            out[...] = argsort(a, axis, descending, dtype, None, device)
            return out
    _run(a, None, out, axis, descending, True, device)
    return out


def fill(a: NDArray[Any], value: object, device: DeviceLike) -> None:
    """As `gpusort.fill`."""
    core.fill(_handle(device), a, value)
