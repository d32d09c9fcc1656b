"""The stable order of dtypes that have no kernel, made from NumPy's ascending sort.

NumPy's own depends on its release: for a descending order, and for NaN among objects.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._containers.missing import nan_class
from .._support import numpys


def stable_order(a: NDArray[Any], axis: int, descending: bool, order: Any) -> NDArray[np.intp]:
    """The argsort, which ends with NaN and then what is masked. `order` names fields."""
    if order is not None:
        np.empty(0, a.dtype).sort(order=order)  # Raises for a field that is not there.
    first = [] if order is None else [order] if isinstance(order, str) else list(order)
    columns = list(fields_of(a, first)) or [np.zeros(a.shape, bool)]
    indices = _order_of(columns.pop(), axis, descending)
    for column in reversed(columns):
        within = _order_of(np.take_along_axis(column, indices, axis), axis, descending)
        indices = np.take_along_axis(indices, within, axis)
    return indices


def needs_stable_order(a: Any) -> bool:
    """Whether even NumPy's ascending order would be wrong."""
    if isinstance(a, np.ma.MaskedArray):  # Only those with fields are not unpacked.
        return bool(a.dtype.names)
    return type(a) is np.ndarray and a.dtype == object and bool(nan_class(a).any())


def fields_of(a: NDArray[Any], first: Sequence[str] = ()) -> Iterator[NDArray[Any]]:
    """The plain arrays that decide the order of `a`, the most significant first."""
    if a.dtype.names is None:
        yield a
        return
    for name in dict.fromkeys([*first, *a.dtype.names]):
        for place in np.ndindex(a.dtype[name].shape):
            yield from fields_of(a[name][(..., *place)])


def _order_of(a: NDArray[Any], axis: int, descending: bool) -> NDArray[np.intp]:
    data, mask = np.asarray(a), np.ma.getmaskarray(a)
    lateness = np.where(mask, np.int8(4), nan_class(data))
    # These must neither be compared nor break ties, so one element stands in for them all.
    unordered = lateness != 0 if data.dtype == object else mask
    if unordered.any():
        data = data.copy()
        data[unordered] = np.zeros((), a.dtype) if unordered.all() else data[~unordered][:1]
    if descending:  # Reversing before and after leaves equal elements in their order.
        ascending = numpys.argsort(np.flip(data, axis), axis, kind="stable")
        indices = a.shape[axis] - 1 - np.flip(ascending, axis)
    else:
        indices = numpys.argsort(data, axis, kind="stable")
    if not lateness.any():
        return np.ascontiguousarray(indices)
    within = numpys.argsort(np.take_along_axis(lateness, indices, axis), axis, kind="stable")
    return np.take_along_axis(indices, within, axis)
