"""lexsort as a chain of stable sorts, from the least significant key.

On the host, the bits that neighbouring keys use are first packed into as few words as hold them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._extension import core
from .array_kind import WithKernels
from .checks import INT32, INTP
from .device_array import DeviceArray
from .dispatch import adopt, submit
from .request import INDICES, Request, Step
from .resident import Resident, copy_of_view

_MOST_TAKEN = 1024  # Elements. NumPy gathers so few in less time than a request takes to make.


def split_keys(keys: Any) -> list[Any]:
    """The keys in a sequence, or along the first axis of an array."""
    if getattr(keys, "ndim", None) == 0:
        raise TypeError("keys must be a sequence of arrays, not a scalar or a 0-d array")
    if isinstance(keys, DeviceArray):
        shape = keys.shape[1:]
        return [copy_of_view(keys, shape, i * keys.size // len(keys)) for i in range(len(keys))]
    try:
        found = [keys[i] for i in range(len(keys))]
    except (KeyError, TypeError) as error:  # Such as a set, or columns that go by names.
        raise TypeError(f"keys must be a sequence of arrays, not {type(keys).__name__}") from error
    if len({isinstance(key, DeviceArray) for key in found}) > 1:
        raise ValueError("the keys must be all on the host, or all DeviceArrays")
    return found


@dataclass(slots=True)
class Lexical(Step):
    """The request's input is the last key, and it carries the others."""

    descending: Sequence[bool] = (False,)

    def serve(self, request: Request) -> tuple[Any]:
        keys, device = [*(request.carried or ()), request.a], request.device
        shape = request.a.shape
        for key in keys:
            if key.shape != shape:
                raise ValueError(f"all keys need to be the same shape, not {key.shape} and {shape}")
        axis = normalize_axis_index(request.axis, len(shape) or 1)
        if isinstance(request, Resident):
            request.find_rows()  # Checks that they are all on its device.
            stages: Iterator[tuple[Any, bool]] = zip(keys, self.descending, strict=True)
        else:
            stages = _packed(list(map(np.asarray, keys)), self.descending)

        key, descending = next(stages)
        [order] = submit(INDICES, key, axis, descending=descending, device=device)
        for key, descending in stages if shape else ():
            key = _gather(key, order, axis)
            dtype = INT32 if shape[axis] <= 2**31 else INTP
            [moves] = submit(INDICES, key, axis, descending=descending, dtype=dtype, device=device)
            order = _gather(order, moves, axis)
        order = order.reshape(shape)
        return (order[()] if isinstance(order, np.ndarray) else order,)


def _gather(a: Any, indices: Any, axis: int) -> Any:
    if type(a) is np.ndarray and a.ndim == 1 and a.size <= _MOST_TAKEN:
        return a.take(indices)
    request = adopt(INDICES, a, axis)
    if isinstance(request, WithKernels):
        return request.gather(indices)
    return np.take_along_axis(a, indices, axis)


def _packed(keys: Sequence[Any], descending: Sequence[bool]) -> Iterator[tuple[Any, bool]]:
    """Keys and directions, as few as may be, that give the same order. Each replaces the last."""
    words = np.empty(keys[0].shape, np.uint64)
    first = 0
    while first < len(keys):
        group = keys[first : first + core.GS_MAX_PACKED]
        group = group[: [*(core.has_kernel(it.dtype) for it in group), False].index(False)]
        flags = sum(descending[first + i] << i for i in range(len(group)))
        count, size = core.pack(tuple(group), flags, words) if group else (0, 0)
        if count:
            yield np.ndarray(words.shape, f"u{size}", words), False
        else:
            yield keys[first], descending[first]
        first += max(count, 1)
