"""Operations on DeviceArrays."""

from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from ._arguments import INTP, along_argsort_axis, along_axis, check_out, index_dtype
from ._device_array import DeviceArray
from ._devices import DeviceLike, device_name, find_device


class ProfileStep(NamedTuple):
    """The fields of the core's gs_profile_step: one kernel of a sort."""

    kernel: str
    threads: int
    items: int
    ways: int
    bytes: int
    seconds: float


def check_device(a: DeviceArray, device: DeviceLike) -> None:
    """Check that `device` leaves the work where `a` is."""
    if device is None:
        return
    name = device_name(device)
    if (find_device(name).id if name == "vulkan" else name) not in ("auto", a.device):
        raise ValueError(f"the array is on {a.device!r}, which conflicts with device={name!r}")


def check_beside(a: DeviceArray, other: object, role: str) -> None:
    """Check that `other` is a DeviceArray on the same device as `a`."""
    if not isinstance(other, DeviceArray) or other._device is not a._device:
        found = repr(other) if isinstance(other, DeviceArray) else type(other).__name__
        raise ValueError(f"{role} must be a DeviceArray on {a.device!r}, not {found}")


def _output(a: DeviceArray, dtype: np.dtype[Any], out: Any) -> DeviceArray:
    if out is None:
        return DeviceArray(a._device, a._shape, dtype)
    check_beside(a, out, "out")
    check_out(out, a._shape, dtype)
    return out  # type: ignore[no-any-return]


def _run(
    a: DeviceArray,
    values: DeviceArray | None,
    indices: DeviceArray | None,
    axis: int,
    descending: bool | None,
    stable: bool | None,
    profiled: bool = False,
    dry_run: bool = False,
) -> list[tuple[Any, ...]]:
    output = indices if values is None else values
    assert output is not None
    return a._buffer.sort(
        a._dtype,
        a._shape,
        axis,
        output._shape[axis],
        None if values is None else values._buffer,
        None if indices is None else indices._buffer,
        4 if indices is None else indices._dtype.itemsize,
        descending,
        stable,
        profiled,
        dry_run,
    )


def sort(
    a: DeviceArray,
    axis: SupportsIndex | None,
    descending: bool | None,
    stable: bool | None,
    out: Any,
    device: DeviceLike,
) -> DeviceArray:
    """As `gpusort.sort`."""
    check_device(a, device)
    a, axis = along_axis(a, axis)
    values = _output(a, a._dtype, out)
    _run(a, values, None, axis, descending, stable)
    return values


def argsort(
    a: DeviceArray,
    axis: SupportsIndex | None,
    descending: bool | None,
    dtype: DTypeLike | None,
    out: Any,
    device: DeviceLike,
) -> DeviceArray:
    """As `gpusort.argsort`."""
    check_device(a, device)
    a, axis = along_argsort_axis(a, axis)
    indices = _output(a, index_dtype(dtype, a._shape[axis]), out)
    if indices._buffer is a._buffer:
        # Indices may not overwrite their input. Sorting rows of one element copies it.
        a = sort(a.reshape(a.size, 1), 1, False, False, None, None).reshape(a._shape)
    _run(a, None, indices, axis, descending, True)
    return indices


def sort_with_indices(
    a: DeviceArray,
    axis: int,
    shape: tuple[int, ...],
    descending: bool | None,
    device: DeviceLike,
    dtype: np.dtype[Any] = INTP,
) -> tuple[DeviceArray, DeviceArray]:
    """The first values of each sorted row that fit `shape`, and their indices."""
    check_device(a, device)
    values = DeviceArray(a._device, shape, a._dtype)
    indices = DeviceArray(a._device, shape, dtype)
    _run(a, values, indices, axis, descending, True)
    return values, indices


def take(a: DeviceArray, indices: DeviceArray, axis: int) -> DeviceArray:
    """As ``np.take_along_axis``, with int32 indices of `a`'s shape on its device."""
    result = _output(a, a._dtype, None)
    result._buffer.gather(a._buffer, indices._buffer, a._shape, axis, a._dtype.itemsize)
    return result


def fill(a: DeviceArray, value: object, device: DeviceLike) -> None:
    """As `gpusort.fill`."""
    check_device(a, device)
    element = np.empty((), a._dtype)
    element.fill(value)
    a._buffer.fill(element)


def profile(
    a: DeviceArray, axis: int = -1, op: str = "sort", *, dry_run: bool = False
) -> list[ProfileStep]:
    """List the kernels of "sort" or "argsort". Unless `dry_run`, run them once and time each."""
    a, axis = along_axis(a, axis)
    values = _output(a, a._dtype, None) if op == "sort" else None
    indices = None if op == "sort" else _output(a, INTP, None)
    steps = _run(a, values, indices, axis, False, False, profiled=True, dry_run=dry_run)
    return [ProfileStep(*step) for step in steps]
