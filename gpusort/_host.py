"""Operations on NumPy arrays of dtypes that have kernels."""

from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _auto
from ._arguments import INTP, along_argsort_axis, along_axis, check_host_out, index_dtype
from ._costs import Work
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
    def sort_on(handle: core.Device | None) -> None:
        core.sort(handle, a, values, indices, axis, descending, stable)

    if device_name(device) == "auto":
        _auto.run(Work.of(a, axis, with_indices=indices is not None), sort_on)
    else:
        sort_on(_handle(device))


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


def sort_with_indices(
    a: NDArray[Any],
    axis: int,
    shape: tuple[int, ...],
    descending: bool | None,
    device: DeviceLike,
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The first values of each sorted row that fit `shape`, and their indices."""
    values = np.empty_like(a, shape=shape)
    indices = np.empty_like(a, INTP, order="C", shape=shape)
    _run(a, values, indices, axis, descending, True, device)
    return values, indices


def take(a: NDArray[Any], indices: NDArray[np.intp], axis: int) -> NDArray[Any]:
    """As ``np.take_along_axis`` with indices of `a`'s shape, on every thread where possible."""
    if type(a) is not np.ndarray or not core.has_kernel(a.dtype):
        return np.take_along_axis(a, indices, axis)
    if a.flags.f_contiguous and not a.flags.c_contiguous:
        return take(a.T, indices.T, a.ndim - 1 - axis).T
    result = np.empty(a.shape, a.dtype)
    core.gather(result, np.ascontiguousarray(a), np.ascontiguousarray(indices), axis)
    return result


def fill(a: NDArray[Any], value: object, device: DeviceLike) -> None:
    """As `gpusort.fill`."""
    core.fill(_handle(device), a, value)
