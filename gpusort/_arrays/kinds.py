"""The one place that knows what kind of array came in."""

from collections.abc import Callable
from types import MethodType, NoneType
from typing import Any

import numpy as np

from .._devices.listing import CPU_FIRST
from .._extension import core
from .device_array import DeviceArray
from .host import Host
from .kind import Kind
from .no_kernel import NoKernel
from .request import CONSTANT, METHODS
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


def adopt(writes: int, a: Any, axis: Any = -1, **fields: Any) -> Kind:
    """The request that these arguments make, with its arrays in the form that its kind takes."""
    if "offsets" in fields and type(fields["offsets"]) not in (DeviceArray, NoneType):
        fields["offsets"] = np.asarray(fields["offsets"])
    if type(a) is DeviceArray:
        return Resident(writes, a, axis, **fields)
    if type(fields.get("offsets")) is DeviceArray:
        raise ValueError("offsets must be on the host, as the array is, not in a DeviceArray")
    if "carried" in fields:
        if any(type(other) is DeviceArray for other in fields["carried"]):
            raise ValueError("values must be on the host, as the keys are, not in a DeviceArray")
        a, fields["carried"] = np.asanyarray(a), tuple(map(np.asanyarray, fields["carried"]))
    native = as_native(a, METHODS[writes])
    if not isinstance(native, str):
        return Host(writes, native, axis, **fields)
    request = NoKernel(writes, a, axis, **fields)
    request.obstacle = native
    if request.offsets is not None:
        raise TypeError(f"ragged rows need a kernel, and there is none for {native}")
    return request


def _serve(writes: int, a: Any, axis: Any, **fields: Any) -> tuple[Any, ...]:
    if writes != CONSTANT:
        return adopt(writes, a, axis, **fields).sort()
    if not hasattr(a, "__array_function__"):
        raise TypeError(f"fill works in place, so it needs an array, not {type(a).__name__}")
    adopt(writes, a, axis, **fields).fill()
    return ()


# Takes a Request's arguments, the first three by position, and returns its outputs. It is bound
# as a method because that is quicker to call than a partial.
submit: Callable[..., tuple[Any, ...]] = MethodType(core.submit, (_serve, CPU_FIRST))
