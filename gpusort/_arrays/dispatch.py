"""The one place that knows what kind of array came in."""

from collections.abc import Callable
from functools import partial
from types import MethodType, NoneType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._devices.listing import CPU_FIRST, DeviceLike
from .._extension import core
from . import libraries
from .array_kind import ArrayKind
from .cuda import InCuda
from .device_array import DeviceArray
from .host import Host
from .no_kernel import NoKernel
from .request import CONSTANT, INDICES, VALUES
from .resident import Resident

_PLAIN = frozenset([np.ndarray, DeviceArray, list, NoneType])  # Of no other library.
_ARRAY_FIELDS = frozenset(["offsets", "out", "carried", "operands"])
# By what a request writes, the method whose rules apply, and which other types may override.
_NDARRAY_METHODS = {VALUES: "sort", INDICES: "argsort", VALUES | INDICES: "sort", CONSTANT: "fill"}


class Rehearsal(NamedTuple):
    """Passed as a function's `device`, it stops the call just before any work is done."""

    device: DeviceLike


class Rehearsed(Exception):  # noqa: N818
    """Ends a rehearsal, and hands over the request that the function would have made."""

    def __init__(self, request: ArrayKind) -> None:
        self.request = request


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


def adopt(writes: int, a: Any, axis: Any = -1, **fields: Any) -> ArrayKind:
    """The request that these arguments make, with its arrays in the form that its kind takes."""
    if _ARRAY_FIELDS.isdisjoint(fields):  # The usual calls get what they would below, but sooner.
        if type(a) is np.ndarray and core.has_kernel(a.dtype):
            return Host(writes, a, axis, **fields)
        if type(a) is DeviceArray:
            return Resident(writes, a, axis, **fields)
    if fields.get("operands"):
        return _adopt_with_operands(writes, a, axis, fields)
    offsets = fields.get("offsets")
    if offsets is not None and type(offsets) is not DeviceArray and _cuda_ordinal(offsets) is None:
        fields["offsets"] = np.asarray(libraries.on_host(offsets))
    if type(a) is DeviceArray:
        ordinal = _cuda_ordinal(offsets, fields.get("out"), *fields.get("carried", ()))
        if ordinal is None:
            return Resident(writes, a, axis, **fields)
    elif (ordinal := _cuda_ordinal(a)) is None or not libraries.wrapper_for(a):
        return _adopt_on_host(writes, a, axis, fields)
    request = InCuda(writes, a, axis, **fields)
    request.ordinal, request.by_host = ordinal, partial(_adopt_on_host, writes, a, axis, fields)
    return request


def _adopt_with_operands(writes: int, a: Any, axis: Any, fields: dict[str, Any]) -> ArrayKind:
    """An operation of several inputs is served on a GPU if any of them is there."""
    a, *operands = inputs = [_as_operand(it) for it in (a, *fields["operands"])]
    fields["operands"] = tuple(operands)
    if (ordinal := _cuda_ordinal(*inputs)) is not None:
        request = InCuda(writes, a, axis, **fields)
        request.ordinal, request.by_host = ordinal, partial(_adopt_on_host, writes, a, axis, fields)
        return request
    if any(type(it) is DeviceArray for it in inputs):
        return Resident(writes, a, axis, **fields)
    return _adopt_on_host(writes, a, axis, fields)


def _as_operand(x: Any) -> Any:
    if x is None or type(x) is DeviceArray or _cuda_ordinal(x) is not None:
        return x
    return np.asanyarray(libraries.on_host(libraries.unlabelled(x)))


def _cuda_ordinal(*arrays: Any) -> int | None:
    for x in arrays:
        if type(x) not in _PLAIN and (ordinal := libraries.cuda_ordinal_of(x)) is not None:
            return ordinal
    return None


def _adopt_on_host(writes: int, a: Any, axis: Any, fields: dict[str, Any]) -> ArrayKind:
    if type(a) not in _PLAIN:
        if writes == CONSTANT and not hasattr(a, "__array_function__"):
            a = libraries.writable(a, "the array")
        else:
            a = libraries.on_host(libraries.unlabelled(a))
    if "out" in fields and type(fields["out"]) not in _PLAIN:
        fields["out"] = libraries.writable(fields["out"], "out")
    if is_ragged := fields.get("offsets") is not None:
        fields["offsets"] = _beside_host_keys(fields["offsets"], "offsets", axis)
    if "carried" in fields:
        a = np.asanyarray(a)
        fields["carried"] = tuple(
            [_beside_host_keys(it, "values", axis) for it in fields["carried"]]
        )
    native = as_native(a, _NDARRAY_METHODS[writes])
    if not isinstance(native, str):
        return Host(writes, native, axis, **fields)
    if is_ragged:
        raise TypeError(f"ragged rows need a kernel, and there is none for {native}")
    operation = fields.get("operation")
    is_masked = isinstance(a, np.ma.MaskedArray) and core.has_kernel(a.dtype)
    if is_masked and operation and operation.takes_masks:
        return Host(writes, a, axis, **fields)
    request = NoKernel(writes, a, axis, **fields)
    request.obstacle = native
    return request


def _beside_host_keys(x: Any, role: str, axis: Any) -> NDArray[Any]:
    if type(x) is np.ndarray:
        return x
    if type(x) is DeviceArray:
        raise ValueError(f"{role} must be on the host, as the keys are, not in a DeviceArray")
    x = np.asanyarray(libraries.on_host(libraries.unlabelled(x)))
    return np.asarray(x) if axis is None and isinstance(x, np.matrix) else x  # It cannot be flat.


def _serve(writes: int, a: Any, axis: Any, **fields: Any) -> tuple[Any, ...]:
    if type(rehearsal := fields.get("device")) is Rehearsal:
        fields["device"] = rehearsal.device
        raise Rehearsed(adopt(writes, a, axis, **fields))
    if writes == CONSTANT:
        if not hasattr(a, "__array_function__") and not hasattr(a, "__dlpack__"):
            raise TypeError(f"fill works in place, so it needs an array, not {type(a).__name__}")
        adopt(writes, a, axis, **fields).fill()
        return ()
    if type(a) is list:  # Once it is an array, the binding may serve it.
        return submit(writes, np.asarray(a), axis, **fields)
    request = adopt(writes, a, axis, **fields)
    results = request.serve()
    if (out := fields.get("out")) is not None:
        if type(out) not in _PLAIN and isinstance(request, Host) and np.ma.is_masked(out):
            out.mask[...] = False
        return (out,)
    if writes == INDICES and type(a) not in _PLAIN and "operation" not in fields:
        return (libraries.labelled_like(a, results[0], fields.get("descending")),)
    return results


# Takes a Request's arguments, the first three by position, and returns its outputs. It is bound
# as a method because that is quicker to call than a partial.
submit: Callable[..., tuple[Any, ...]] = MethodType(core.submit, (_serve, CPU_FIRST))
