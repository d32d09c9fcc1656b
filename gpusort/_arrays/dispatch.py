"""The one place that knows what kind of array came in."""

from collections.abc import Callable
from functools import partial
from types import MethodType, NoneType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._containers import Container, Table, lenders, overrides, torch, unpack
from .._containers.bools import with_plain_bools
from .._containers.strings import strings_of
from .._devices.listing import CPU_FIRST, DeviceLike
from .._extension import core
from .array_kind import ArrayKind
from .contained import Contained
from .cuda import InCuda
from .device_array import DeviceArray
from .host import Host
from .in_dask import InDask, is_dask_array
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
            return f"{type(a).__name__}, which overrides how to {method}"
    if not core.has_kernel(a.dtype):
        return f"dtype {a.dtype}"
    return a if method == "fill" else with_plain_bools(a)


def container_of(x: Any) -> Container | None:
    """The container of a host array, for a function that needs only its keys in order."""
    if _is_on_a_gpu(x):
        return None
    found = strings_of(x) or unpack(x)
    if not found and type(x) in (list, tuple):  # It may hold strings.
        return strings_of(a := np.asarray(x)) or Container(a)
    return _as_one_array(found, x) if found else None


def host_container(x: Any, role: str) -> Container:
    """The container of an array that has to be on the host. An ndarray gets a plain one."""
    if _is_on_a_gpu(x):
        raise TypeError(f"{role} must be on the host, not on a GPU")
    return _as_container(x, role)


def refuse_missing(parameter: str, given: Any) -> None:
    """Check an argument in which a missing element can have no meaning."""
    if isinstance(found := unpack(given), Container) and np.any(found.mask):
        raise ValueError(f"{parameter} must have no masked or null elements")


def _as_one_array(found: Container | Table, x: Any) -> Container:
    return found.as_one_array(x) if isinstance(found, Table) else found


def adopt(writes: int, a: Any, axis: Any = -1, **fields: Any) -> ArrayKind:
    """The request that these arguments make, with its arrays in the form that its kind takes."""
    if _ARRAY_FIELDS.isdisjoint(fields):  # The usual calls get what they would below, but sooner.
        if type(a) is np.ndarray and core.has_kernel(a.dtype) and a.dtype.kind != "b":
            return Host(writes, a, axis, **fields)
        if type(a) is DeviceArray:
            return Resident(writes, a, axis, **fields)
    operation = fields.get("operation")
    if operation and is_dask_array(a) and (locality := operation.locality(a.shape)) is not None:
        lazy = InDask(writes, a, axis, **fields)
        lazy.locality = locality
        return lazy
    offsets = fields.get("offsets")
    if offsets is not None and not _is_on_a_gpu(offsets):
        fields["offsets"] = _plain_offsets(offsets)
    if fields.get("operands"):
        return _adopt_with_operands(writes, a, axis, fields)
    if type(a) is DeviceArray:
        ordinal = _cuda_ordinal(offsets, fields.get("out"), *fields.get("carried", ()))
        if ordinal is None:
            return Resident(writes, a, axis, **fields)
    elif (ordinal := _cuda_ordinal(a)) is None or not lenders.wrapper_for(a):
        return _adopt_on_host(writes, a, axis, fields)
    request = InCuda(writes, a, axis, **fields)
    request.ordinal, request.by_host = ordinal, partial(_adopt_on_host, writes, a, axis, fields)
    return request


def _adopt_with_operands(writes: int, a: Any, axis: Any, fields: dict[str, Any]) -> ArrayKind:
    """An operation of several inputs is served on a GPU if any of them is there."""
    inputs = a, *fields["operands"]
    if not any(map(_is_on_a_gpu, inputs)):
        return _adopt_on_host(writes, a, axis, fields)
    a, *operands = map(_beside_resident, inputs)
    fields["operands"] = tuple(operands)
    if (ordinal := _cuda_ordinal(*inputs)) is not None:
        request = InCuda(writes, a, axis, **fields)
        request.ordinal, request.by_host = ordinal, partial(_adopt_on_host, writes, a, axis, fields)
        return request
    return Resident(writes, a, axis, **fields)


def _beside_resident(x: Any) -> Any:
    if x is None or _is_on_a_gpu(x):
        return x
    container = _as_container(x, "each input")
    if not container.is_plain:
        raise TypeError(
            f"resident arrays take no masks, units or columns, as in a {type(x).__name__}"
        )
    return with_plain_bools(container.keys)


def _plain_offsets(offsets: Any) -> NDArray[Any]:
    container = _as_container(offsets, "offsets")
    if container.mask is not None:
        raise ValueError(f"offsets[{container.mask.argmax()}] is missing")
    return np.asarray(container.numbers().keys)


def _is_on_a_gpu(x: Any) -> bool:
    return type(x) is DeviceArray or _cuda_ordinal(x) is not None


def _cuda_ordinal(*arrays: Any) -> int | None:
    for x in arrays:
        if type(x) not in _PLAIN and (ordinal := lenders.cuda_ordinal_of(x)) is not None:
            return ordinal
    return None


def _adopt_on_host(writes: int, a: Any, axis: Any, fields: dict[str, Any]) -> ArrayKind:
    if writes == CONSTANT:
        a = a.data if type(a) is np.ma.MaskedArray else a  # As in NumPy, the mask stays.
        target = a if hasattr(a, "__array_function__") else lenders.writable(a, "the array")
        return _adopt_plain(writes, target, axis, **fields)
    if "out" in fields and type(fields["out"]) not in _PLAIN:
        fields["out"] = lenders.writable(fields["out"], "out")
    if _is_on_a_gpu(fields.get("offsets")):
        raise ValueError("offsets must be on the host, as the keys are")
    others = {
        name: tuple(None if it is None else _as_container(it, role) for it in fields[name])
        for name, role in (("carried", "values"), ("operands", "each input"))
        if name in fields
    }
    found = None if "operation" not in fields and _sorts_itself(a, writes) else unpack(a)
    given, a = a, a if found else lenders.on_host(a)
    each = [it for containers in others.values() for it in containers if it]
    if not found and all(it.is_plain for it in each) and not _is_container(fields.get("out")):
        plain = {name: tuple(it and it.keys for it in others[name]) for name in others}
        return _adopt_plain(writes, np.asanyarray(a) if others else a, axis, **fields | plain)
    return _contained(writes, found or Container(np.asanyarray(a)), axis, fields | others, given)


def _contained(writes: int, found: Any, axis: Any, fields: dict[str, Any], given: Any) -> Contained:
    request = Contained(writes, found, axis, **fields)
    request.given, request.adopt = given, _adopt_plain
    return request


def _sorts_itself(a: Any, writes: int) -> bool:
    """np.argsort calls any object's own method, whereas np.sort calls only an ndarray's."""
    cls: type = type(a)
    if isinstance(a, np.ndarray):
        return overrides(cls, "sort") or overrides(cls, "argsort")
    return writes == INDICES and overrides(cls, "argsort")


def _is_container(out: Any) -> bool:
    return isinstance(out, np.ndarray) and type(out) is not np.ndarray and unpack(out) is not None


def _as_container(x: Any, role: str) -> Container:
    if type(x) is DeviceArray:
        raise ValueError(f"{role} must be on the host, as the keys are, not in a DeviceArray")
    if _cuda_ordinal(x) is None and (found := unpack(x)):
        return _as_one_array(found, x)
    return Container(np.asanyarray(lenders.on_host(x)))


def _adopt_plain(writes: int, a: Any, axis: Any = -1, **fields: Any) -> ArrayKind:
    """The request for host arrays that are in no container."""
    if axis is None and "carried" in fields:  # A matrix cannot be flat.
        fields["carried"] = tuple(
            np.asarray(it) if isinstance(it, np.matrix) else it for it in fields["carried"]
        )
    if "operands" in fields:
        fields["operands"] = tuple(
            None if it is None else with_plain_bools(it) for it in fields["operands"]
        )
    native = as_native(a, _NDARRAY_METHODS[writes])
    if not isinstance(native, str):
        return Host(writes, native, axis, **fields)
    if writes != CONSTANT and "operands" not in fields and (strings := strings_of(a)):
        if "carried" in fields:
            fields["carried"] = tuple(map(Container, fields["carried"]))
        return _contained(writes, strings, axis, fields, a)
    if fields.get("offsets") is not None or "by" in fields:
        raise TypeError(f"ragged rows and groups need a kernel, and there is none for {native}")
    request = NoKernel(writes, a, axis, **fields)
    request.obstacle = native
    return request


def _serve(writes: int, a: Any, axis: Any, **fields: Any) -> tuple[Any, ...]:
    if "by" in fields and "offsets" in fields:
        raise ValueError("by and offsets both say what the rows are, so give only one")
    if type(rehearsal := fields.get("device")) is Rehearsal:
        fields["device"] = rehearsal.device
        raise Rehearsed(adopt(writes, a, axis, **fields))
    if writes == CONSTANT:
        if not hasattr(a, "__array_function__") and not hasattr(a, "__dlpack__"):
            raise TypeError(f"fill works in place, so it needs an array, not {type(a).__name__}")
        adopt(writes, a, axis, **fields).fill()
        return ()
    if type(a) in (list, tuple) and unpack(a) is None:
        return submit(writes, np.asarray(a), axis, **fields)  # The binding may serve that.
    request = adopt(writes, a, axis, **fields)
    results = request.serve()
    if (out := fields.get("out")) is not None:
        return (out,)
    if writes == INDICES and type(results[0]) is np.ndarray and torch.is_tensor(a):
        return (a.__array_wrap__(results[0]),)  # As np.argsort does.
    return results


# Takes a Request's arguments, the first three by position, and returns its outputs. It is bound
# as a method because that is quicker to call than a partial.
submit: Callable[..., tuple[Any, ...]] = MethodType(core.submit, (_serve, CPU_FIRST))
