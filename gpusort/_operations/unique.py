"""The distinct elements of an array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays.array_kind import WithKernels
from .._arrays.checks import INTP
from .._arrays.dispatch import container_of, submit
from .._arrays.operation import WithFallback
from .._arrays.request import VALUES, Request
from .._containers import Container
from .._devices.costs import Work
from .._devices.listing import DeviceLike


def unique(
    a: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    device: DeviceLike = None,
) -> Any:
    """Return the distinct elements in sorted order, as ``np.unique`` does with no axis.

    All NaNs are one, and so are both zeros. The first occurrence stands for each.

    Parameters
    ----------
    a : array_like
        A host array, which is flattened.
    return_index : bool, optional
        Also return where each first occurs in the flattened array.
    return_inverse : bool, optional
        Also return, in the shape of `a`, each element's place among the distinct ones.
    return_counts : bool, optional
        Also return how often each occurs.
    device : str or Device, optional
        As for `sort`.

    Returns
    -------
    ndarray, or a tuple of them if more is asked for

    Examples
    --------
    >>> gpusort.unique([30, 10, 30, 20], return_inverse=True)
    (array([10, 20, 30]), array([2, 0, 2, 1]))
    """
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    container = container_of(a)
    if container is None:
        results = submit(VALUES, a, None, operation=Unique(wanted), device=device)
    else:
        results = _unique_in(container, wanted, device)
    return results if any(wanted) else results[0]


def _unique_in(
    container: Container, wanted: tuple[bool, bool, bool], device: DeviceLike
) -> tuple[Any, ...]:
    """What is missing is one more key, the last."""
    keys, are_values = container.sort_keys_as_values()
    if are_values:
        distinct, *others = submit(VALUES, keys, None, operation=Unique(wanted), device=device)
        is_last = np.arange(len(distinct)) == len(distinct) - 1
        return (container.values(distinct, None if container.mask is None else is_last), *others)
    _, index, *others = submit(
        VALUES, keys, None, operation=Unique((True, *wanted[1:])), device=device
    )
    return (container.take(index, None), *([index] if wanted[0] else []), *others)


@dataclass(slots=True)
class Unique(WithFallback):
    wanted: tuple[bool, bool, bool] = (False, False, False)  # The index, inverse and counts.

    name = "unique"
    host_only = "as the size of its result is not known"

    def work(self, request: WithKernels) -> Work:
        with_indices = any(self.wanted[:2])
        return request.sorting_work(with_indices, outputs=1 + with_indices)

    def without_kernel(self, request: Request) -> tuple[Any, ...]:
        found = np.unique(request.a, *self.wanted)  # type: ignore[call-overload]
        return tuple(found) if any(self.wanted) else (found,)

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        given = request.a
        request.a = np.asarray(given)
        a = request.find_rows()[0]
        # Pages that are never written cost nothing, and are given back.
        values = np.empty(a.size, a.dtype.newbyteorder("="))
        index, inverse, counts = (np.empty(a.size, INTP) if it else None for it in self.wanted)
        count = request.operate("unique", [a], [values, index, inverse, counts], wants_report=True)
        for output in values, index, counts:
            if output is not None:
                output.resize(count, refcheck=False)
        values = values if a.dtype.isnative else values.byteswap().view(a.dtype)
        if type(given) not in (np.ndarray, np.memmap, np.matrix):
            values = np.ndarray.__array_wrap__(given, values)
        inverse = None if inverse is None else inverse.reshape(given.shape)
        return tuple(it for it in (values, index, inverse, counts) if it is not None)
