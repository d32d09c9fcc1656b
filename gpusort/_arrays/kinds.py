"""The one place that knows what kind of array came in."""

from functools import partial
from typing import Any

import numpy as np

from .._devices.listing import CPU_FIRST
from .._extension import core
from .device_array import DeviceArray
from .host import Host
from .kind import Kind
from .no_kernel import NoKernel
from .request import CONSTANT, METHODS, Request
from .resident import Resident


def _overrides(a: object, *methods: str) -> bool:
    for method in methods:
        standard = getattr(np.ndarray, method)
        if getattr(type(a), method, standard) is not standard:
            return True
    return False


def as_native(a: Any, method: str) -> Any:
    """`a` as an ndarray that the kernels can take, or else a phrase for what stands in the way."""
    if type(a) is not np.ndarray:
        if _overrides(a, "__array_function__"):
            return f"{type(a).__name__}, which overrides __array_function__"
        # np.argsort calls any object's own method, whereas np.sort converts the object first.
        if method != "argsort" or isinstance(a, np.generic) or not _overrides(a, "argsort"):
            a = np.asanyarray(a)
        if _overrides(a, "sort", "argsort", method):
            what = "masked arrays" if isinstance(a, np.ma.MaskedArray) else "types with own methods"
            return f"{what} ({type(a).__name__} overrides how to {method})"
    return a if core.has_kernel(a.dtype) else f"dtype {a.dtype}"


def adopt(request: Request) -> Kind:
    """Return who serves the request, after converting its arrays to the form that they take."""
    if type(request.a) is DeviceArray:
        return Resident(request)
    if request.carried is not None:
        if any(type(other) is DeviceArray for other in request.carried):
            raise ValueError("values must be on the host, as the keys are, not in a DeviceArray")
        request.a = np.asanyarray(request.a)
        request.carried = tuple(map(np.asanyarray, request.carried))
    native = as_native(request.a, METHODS[request.writes])
    if isinstance(native, str):
        return NoKernel(request, obstacle=native)
    request.a = native
    return Host(request)


def _serve(*arguments: Any, **fields: Any) -> tuple[Any, ...]:
    request = Request(*arguments, **fields)
    if request.writes != CONSTANT:
        return adopt(request).sort()
    if not hasattr(request.a, "__array_function__"):
        raise TypeError(
            f"fill works in place, so it needs an array, not {type(request.a).__name__}"
        )
    adopt(request).fill()
    return ()


# Takes a Request's arguments, the first three by position, and returns its outputs.
submit = partial(core.submit, _serve, CPU_FIRST)
