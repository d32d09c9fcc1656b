"""lexsort as a chain of stable sorts, from the least significant key.

On the host, the bits that neighbouring keys use are first packed into as few words as hold them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from .._arrays.array_kind import WithKernels
from .._arrays.checks import INT32, INTP
from .._arrays.device_array import DeviceArray
from .._arrays.dispatch import adopt, container_of, submit
from .._arrays.numpys_order import fields_of
from .._arrays.operation import WithFallback
from .._arrays.request import INDICES, VALUES, Request
from .._arrays.resident_views import copy_of_view
from .._containers.bools import with_plain_bools
from .._devices.costs import Work
from .._devices.listing import DeviceLike
from .._extension import core


def lexsort(
    keys: ArrayLike | DeviceArray | Sequence[ArrayLike | DeviceArray],
    axis: SupportsIndex = -1,
    *,
    descending: bool | Sequence[bool] | None = None,
    device: DeviceLike = None,
) -> Any:
    """Return the indices of a stable sort by several keys, as ``np.lexsort`` does.

    Parameters
    ----------
    keys : sequence of array_like or of DeviceArray, or one array of them
        Arrays of one shape and of any dtypes. The last is the primary key.
    axis : int, optional
        The axis to sort along.
    descending : bool or sequence of bool, optional
        For all the keys, or for each. NaN comes last in both directions, and then what is missing.
    device : str or Device, optional
        As for `sort`.

    Returns
    -------
    ndarray or DeviceArray

    Examples
    --------
    >>> teams, scores = [1, 0, 1, 0], [5.0, 3.0, 8.0, 4.0]
    >>> gpusort.lexsort((scores, teams), descending=[True, False])
    array([3, 1, 2, 0])
    """
    each = _split_keys(keys)
    if not each:
        raise TypeError("lexsort needs at least one key")
    flags = np.array(descending, bool)
    if flags.ndim and flags.shape != (len(each),):
        raise ValueError(f"descending must be one flag, or one for each of the {len(each)} keys")
    given = zip(each, np.broadcast_to(flags, len(each)).tolist(), strict=True)
    parts = [(part, flag) for key, flag in given for part in _masked_fields(key) or [key]]
    chain = Lexsort([flag for _, flag in parts])
    *others, primary = (_sort_keys(*it) for it in parts)
    return submit(VALUES, primary, axis, carried=tuple(others), operation=chain, device=device)[0]


def _masked_fields(key: Any) -> list[Any]:
    """Each field of a masked array has its own mask, so it is a key. The first is the primary."""
    return list(fields_of(key))[::-1] if np.ma.isMaskedArray(key) else []


def _sort_keys(key: Any, descending: bool) -> Any:
    """The keys of a container may be strings, which have keys in turn."""
    container = container_of(key)
    return key if container is None else _sort_keys(container.sort_keys(descending), descending)


def _split_keys(keys: Any) -> list[Any]:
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
class Lexsort(WithFallback):
    """The request's input is the last key, and it carries the others."""

    descending: Sequence[bool] = (False,)

    name = "lexsort"

    def work(self, request: WithKernels) -> Work:
        """That of one link of the chain. Each is an argsort, for which "auto" chooses anew."""
        return request.sorting_work(with_indices=True)._replace(operation="sort")

    def without_kernel(self, request: Request) -> tuple[Any]:
        return self.serve(request)

    def serve(self, request: Request) -> tuple[Any]:
        keys, device = [*(request.carried or ()), request.a], request.device
        shape = request.a.shape
        for key in keys:
            if key.shape != shape:
                raise ValueError(f"all keys need to be the same shape, not {key.shape} and {shape}")
        axis = normalize_axis_index(request.axis, len(shape) or 1)
        stages = _packed(keys, self.descending)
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
    request = adopt(INDICES, a, axis)
    if isinstance(request, WithKernels):
        return request.gather(indices)
    return np.take_along_axis(a, indices, axis)


def _packed(keys: Sequence[Any], descending: Sequence[bool]) -> Iterator[tuple[Any, bool]]:
    """Keys and directions, as few as may be, that give the same order. Each replaces the last."""
    if type(keys[0]) is DeviceArray:  # Only the CPU packs.
        yield from zip(keys, descending, strict=True)
        return
    keys = [with_plain_bools(np.asarray(it)) for it in keys]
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
