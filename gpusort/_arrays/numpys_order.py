"""A stable descending order from NumPy's ascending one, for any dtype and any NumPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def descending_order(a: NDArray[Any], axis: int, order: Any = None) -> NDArray[np.intp]:
    """The stable argsort with the largest first, then NaN, then what is masked."""
    if order is not None:
        np.empty(0, a.dtype).sort(order=order)  # Raises for a field that is not there.
    first = [] if order is None else [order] if isinstance(order, str) else list(order)
    indices = None
    for column in reversed(list(_columns(a, first))):
        if indices is None:
            indices = _order_of(column, axis)
        else:
            within = _order_of(np.take_along_axis(column, indices, axis), axis)
            indices = np.take_along_axis(indices, within, axis)
    return _order_of(np.zeros(a.shape, bool), axis) if indices is None else indices


def _columns(a: NDArray[Any], first: list[str]) -> Iterator[NDArray[Any]]:
    """The plain arrays that decide the order of `a`, the most significant first."""
    if a.dtype.names is None:
        yield a
        return
    for name in dict.fromkeys([*first, *a.dtype.names]):
        for place in np.ndindex(a.dtype[name].shape):
            yield from _columns(a[name][(..., *place)], [])


def _order_of(a: NDArray[Any], axis: int) -> NDArray[np.intp]:
    data, mask = np.asarray(a), np.ma.getmaskarray(a)
    if mask.any():  # What lies under the mask must neither be compared nor break ties.
        data = data.copy()
        data[mask] = np.zeros((), a.dtype) if mask.all() else data[~mask][:1]
    # Reversing before and after leaves equal elements in their order.
    ascending = np.argsort(np.flip(data, axis), axis, kind="stable")
    indices = a.shape[axis] - 1 - np.flip(ascending, axis)
    lateness = np.where(mask, np.uint8(4), _nan_class(data))
    if not lateness.any():
        return np.ascontiguousarray(indices)
    within = np.argsort(np.take_along_axis(lateness, indices, axis), axis, kind="stable")
    return np.take_along_axis(indices, within, axis)


def _nan_class(data: NDArray[Any]) -> Any:
    """0 for a number. As in NumPy, a complex one is later for NaN in its real part."""
    if data.dtype.kind == "c":
        return np.uint8(2) * np.isnan(data.real) + np.isnan(data.imag)
    if data.dtype.kind in "OSU":
        return False
    return np.isnan(data) if data.dtype.kind == "T" else data != data
