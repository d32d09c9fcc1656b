"""Tells which inputs gpusort has no kernel for, and hands those to NumPy."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arguments import check_host_out, index_dtype
from ._devices import DeviceLike, device_name
from ._extension import core


def _overrides(a: object, *methods: str) -> bool:
    for method in methods:
        standard = getattr(np.ndarray, method)
        if getattr(type(a), method, standard) is not standard:
            return True
    return False


def as_native(a: Any, operation: str) -> NDArray[Any] | str:
    """`a` as an array that the kernels can take, or else a phrase for what stands in the way."""
    if type(a) is not np.ndarray:
        if _overrides(a, "__array_function__"):
            return f"{type(a).__name__}, which overrides __array_function__"
        # np.argsort calls any object's own method, whereas np.sort converts the object first.
        if operation != "argsort" or isinstance(a, np.generic) or not _overrides(a, "argsort"):
            a = np.asanyarray(a)
        if _overrides(a, "sort", "argsort", operation):
            what = "masked arrays" if isinstance(a, np.ma.MaskedArray) else "types with own methods"
            return f"{what} ({type(a).__name__} overrides how to {operation})"
    return a if core.has_kernel(a.dtype) else f"dtype {a.dtype}"


def native_or_none(a: Any, operation: str, device: DeviceLike) -> NDArray[Any] | None:
    """`a` as an array that the kernels can take, or None where NumPy may do the work instead."""
    native = as_native(a, operation)
    if not isinstance(native, str):
        return native
    name = device_name(device)
    if name.startswith("vulkan"):
        raise TypeError(f"device {name!r} has no kernel for {native}")
    return None


def _deliver(result: Any, out: Any) -> Any:
    if out is None:
        return result
    check_host_out(out, result.shape, result.dtype)
    out[...] = result
    return out


def sort(a: Any, axis: Any, descending: bool | None, out: Any, **options: Any) -> Any:
    """NumPy's sort. `descending` is passed only when true, as NumPy before 2.5 lacks it."""
    if descending:
        options["descending"] = True
    return _deliver(np.sort(a, axis=axis, **options), out)


def argsort(
    a: Any,
    axis: Any,
    descending: bool | None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    order: Any = None,
) -> Any:
    """NumPy's stable argsort. Masked arrays take `kind` but not `stable`."""
    options: Any = {"stable": True, "descending": True} if descending else {"kind": "stable"}
    indices = np.argsort(a, axis=axis, order=order, **options)
    if dtype is not None:
        indices = indices.astype(index_dtype(dtype, indices.shape[-1 if axis is None else axis]))
    return _deliver(indices, out)
