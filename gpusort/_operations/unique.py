"""The distinct elements of an array, or its distinct slices along an axis."""

import math
import operator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from .._arrays.array_kind import WithKernels
from .._arrays.checks import INTP
from .._arrays.dispatch import container_of, submit
from .._arrays.operation import WithFallback
from .._arrays.request import VALUES, Request
from .._containers import Container
from .._containers.missing import missing_as_nan, nan_class
from .._containers.tuples import SortedTuples, sort_tuples
from .._devices.costs import Work
from .._devices.listing import DeviceLike
from .._support import numpys

_NOT_GIVEN: Any = object()
_NUMPY_ALWAYS_SORTS = np.lib.NumpyVersion(np.__version__) < "2.3.0"


def unique(
    ar: ArrayLike = _NOT_GIVEN,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
    a: ArrayLike = _NOT_GIVEN,
    device: DeviceLike = None,
) -> Any:
    """Return the distinct elements, or the distinct rows, in sorted order, as ``np.unique`` does.

    Both zeros are one element, and the first occurrence stands for each. All that is missing is one
    element, the last.

    Parameters
    ----------
    ar : array_like
        A host array.
    return_index : bool, optional
        Also return where each first occurs: along `axis`, or in the flattened array.
    return_inverse : bool, optional
        Also return each element's place among the distinct ones, in the shape of `ar`. With an
        `axis`, there is one for each slice.
    return_counts : bool, optional
        Also return how often each occurs.
    axis : int or None, optional
        Compare whole slices along this axis, such as rows for 0. By default `ar` is flattened.
    equal_nan : bool, optional
        Count all NaNs as one element. As in NumPy, a row that holds a NaN equals no other anyway.
    sorted : bool, optional
        False allows any order. The kernels sort all the same.
    a : array_like, optional
        Another name for `ar`.
    device : str or Device, optional
        As for `sort`. The CPU compares slices and strings.

    Returns
    -------
    ndarray, or a tuple of them if more is asked for

    Examples
    --------
    >>> gpusort.unique([30, 10, 30, 20], return_inverse=True)
    (array([10, 20, 30]), array([2, 0, 2, 1]))
    >>> gpusort.unique([[2, 1], [0, 5], [2, 1]], axis=0)
    array([[0, 5],
           [2, 1]])
    """
    if (ar is _NOT_GIVEN) == (a is _NOT_GIVEN):
        raise TypeError("unique takes one array, as `ar` or as `a`")
    given = a if ar is _NOT_GIVEN else ar
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    operation = Unique(wanted, equal_nan, sorted)
    results = _unique(given, operation, axis, device)
    return results if any(wanted) else results[0]


@dataclass(slots=True)
class Unique(WithFallback):
    wanted: tuple[bool, bool, bool] = (False, False, False)  # The index, inverse and counts.
    equal_nan: bool = True
    sorted: bool = True  # NumPy may then skip a sort, which some strings cannot have.
    nans: Any = None  # Where the NaNs are, if the keys are a container's and do not show that.

    name = "unique"
    host_only = "as the size of its result is not known"

    def work(self, request: WithKernels) -> Work | str:
        if request.axis is not None and request.a.ndim > 1:
            return "the CPU compares slices"
        with_indices = any(self.wanted[:2])
        return request.sorting_work(with_indices, outputs=1 + with_indices)

    def without_kernel(self, request: Request) -> tuple[Any, ...]:
        # Other libraries' functions may lack these, so they are passed only if they matter.
        options: Any = {} if self.equal_nan else {"equal_nan": False}
        options |= {} if request.axis is None else {"axis": request.axis}
        options |= {} if self.sorted or _NUMPY_ALWAYS_SORTS else {"sorted": False}
        a = request.a
        if (
            type(a) is np.ndarray
            and a.dtype == object
            and request.axis is None
            and _nans_in(a).any()
        ):
            # NumPy's sort may leave such objects out of order, so their ranks are used.
            keys = missing_as_nan(a, np.zeros(a.shape, bool))
            indexing = replace(self, wanted=(True, *self.wanted[1:]))
            _, index, *others = _unique(keys, indexing, None, request.device)
            return (a.take(index), *[index] * self.wanted[0], *others)
        found = numpys.unique(a, *self.wanted, **options)  # type: ignore[call-overload]
        return tuple(found) if any(self.wanted) else (found,)

    def serve(self, request: WithKernels) -> tuple[Any, ...]:
        given, a = request.a, np.asarray(request.a)
        axis = None if request.axis is None else normalize_axis_index(request.axis, a.ndim)
        if axis is not None and a.ndim > 1:
            values, *others = self._of_slices(a, axis, request)
        elif not self.equal_nan:
            values, *others = self._of_slices(a.reshape(-1), 0, request)
        else:
            values, *others = self._of_elements(a, request)
        if type(given) not in (np.ndarray, np.memmap, np.matrix):
            values = np.ndarray.__array_wrap__(given, values)
        return self.wanted_of(values, others, a.shape if axis is None else (-1,))

    def wanted_of(self, values: Any, others: list[Any], shape: tuple[int, ...]) -> tuple[Any, ...]:
        """The outputs that were asked for, with the inverse in this shape."""
        index, inverse, counts = others
        inverse = None if inverse is None else inverse.reshape(shape)
        return (values, *compress((index, inverse, counts), self.wanted))

    def of_runs(self, tuples: SortedTuples) -> list[Any]:
        """The index, and if they are wanted the inverse and the counts."""
        firsts = np.flatnonzero(tuples.starts)
        return [
            tuples.order.take(firsts),
            tuples.ranks() if self.wanted[1] else None,
            np.diff(firsts, append=len(tuples.order)) if self.wanted[2] else None,
        ]

    def _of_elements(self, a: NDArray[Any], request: WithKernels) -> list[Any]:
        request.a, request.axis = a, None
        a = request.find_rows()[0]
        # Pages that are never written cost nothing, and are given back.
        values = np.empty(a.size, a.dtype.newbyteorder("="))
        index, inverse, counts = (np.empty(a.size, INTP) if it else None for it in self.wanted)
        count = request.operate("unique", [a], [values, index, inverse, counts], wants_report=True)
        for output in values, index, counts:
            if output is not None:
                output.resize(count, refcheck=False)
        values = values if a.dtype.isnative else values.byteswap().view(a.dtype)
        return [values, index, inverse, counts]

    def _of_slices(self, a: NDArray[Any], axis: int, request: WithKernels) -> list[Any]:
        """Each slice along the axis is one tuple. One that holds a NaN is a run by itself."""
        request.explain()  # A named device has to exist.

        def as_matrix(array: NDArray[Any]) -> NDArray[Any]:
            moved = np.moveaxis(array.reshape(a.shape), axis, 0)
            return moved.reshape(len(moved), math.prod(moved.shape[1:]))

        tuples = sort_tuples(as_matrix(a))
        nans = _nans_in(a) if self.nans is None else self.nans
        if nans.any():
            tuples.starts[as_matrix(nans).any(1)[tuples.order]] = True
        others = self.of_runs(tuples)
        return [a.take(others[0], axis), *others]


def _nans_in(a: NDArray[Any]) -> Any:
    return np.False_ if a.dtype.kind in "biu" else np.asarray(nan_class(a), bool)


def _unique(
    a: Any, operation: Unique, axis: SupportsIndex | None, device: DeviceLike
) -> tuple[Any, ...]:
    if (container := container_of(a)) is None:
        return submit(VALUES, a, axis, operation=operation, device=device)
    return _unique_in(container, operation, axis, device)


def _unique_in(
    container: Container, operation: Unique, axis: SupportsIndex | None, device: DeviceLike
) -> tuple[Any, ...]:
    """The distinct elements of a container. What is missing has become one more key, the last."""
    shape = container.shape
    along = None if axis is None else normalize_axis_index(operator.index(axis), len(shape))
    along = along if len(shape) > 1 else None
    if along is None and container.sorted_tuples:
        submit(VALUES, np.empty(0), None, operation=operation, device=device)  # Checks the device.
        others = operation.of_runs(container.sorted_tuples)
        return operation.wanted_of(container.take(others[0], None), others, shape)

    keys, are_values = container.sort_keys_as_values()
    if are_values and along is None and operation.equal_nan:
        distinct, *others = _unique(keys, operation, None, device)
        is_last = np.arange(len(distinct)) == len(distinct) - 1
        return (container.values(distinct, None if container.mask is None else is_last), *others)

    indexing = replace(operation, wanted=(True, *operation.wanted[1:]))
    if container.mask is not None and (along is not None or not operation.equal_nan):
        indexing.nans = ~container.mask & _nans_in(container.keys)
    _, index, *others = _unique(keys, indexing, along, device)
    other_axes = [] if along is None else [it for it in range(len(shape)) if it != along]
    places = np.expand_dims(index, other_axes)
    return (container.take(places, along), *[index] * operation.wanted[0], *others)
