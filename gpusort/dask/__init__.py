"""Lazy sorts of Dask arrays, for data that outgrows one machine."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import gpusort

from .._arrays.checks import along_axis, index_dtype
from .._containers import Container, Table, unpack
from .._containers.columns import Column
from .._containers.table import loss_of
from .._devices.listing import Device, device_name
from ._library import dask_array
from ._long_rows import sort_long_rows
from ._runs import Order
from ._short_rows import (
    check_sizes_are_known,
    row_axes,
    row_length,
    rows_are_short,
    sort_short_rows,
)

__all__ = ["argsort", "sort"]


def sort(
    a: Any,
    axis: int | None = -1,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    device: str | Device | None = None,
) -> Any:
    """Sort a Dask array lazily. A row may be larger than any worker's memory.

    Parameters
    ----------
    a : dask.array.Array
        The array to sort.
    axis, stable, descending, device
        As for `gpusort.sort`. Each worker finds `device` on its own machine.

    Returns
    -------
    dask.array.Array
        A row within Dask's ``array.chunk-size`` setting comes back as one chunk, and a longer one
        in chunks as long as its longest.

    Raises
    ------
    ValueError
        If a row spans several chunks of unknown size.
    """
    a, axis = _checked(_values_of(a), axis)
    name = None if device is None else device_name(device)
    meta = dask_array.utils.meta_from_array(a, 1 if axis is None else a.ndim)
    if rows_are_short(a, row_axes(a, axis)):
        function = partial(gpusort.sort, stable=stable, descending=descending, device=name)
        return sort_short_rows(function, a, axis, meta)
    return sort_long_rows(a, axis, Order("keys", bool(stable), bool(descending), name), meta)


def argsort(
    a: Any,
    axis: int | None = -1,
    *,
    descending: bool | None = None,
    dtype: DTypeLike | None = None,
    device: str | Device | None = None,
) -> Any:
    """Return lazily the indices that sort a Dask array stably.

    Parameters
    ----------
    a, axis, descending, device
        As for `sort`.
    dtype : {np.intp, np.int32}, optional
        The type of the indices.

    Returns
    -------
    dask.array.Array
        Chunked as the result of `sort` is.
    """
    container = _container_of(a)
    a, axis = _checked(a if container is None else container.sort_keys(bool(descending)), axis)
    name = None if device is None else device_name(device)
    dtype = index_dtype(dtype, row_length(a, row_axes(a, axis)))
    meta = np.empty((0,) * (1 if axis is None else a.ndim), dtype)
    if rows_are_short(a, row_axes(a, axis)):
        function = partial(gpusort.argsort, descending=descending, dtype=dtype, device=name)
        return sort_short_rows(function, a, axis, meta)
    return sort_long_rows(a, axis, Order("indices", True, bool(descending), name), meta)


def _container_of(a: Any) -> Container | None:
    """That of a column, a masked array or a list of them, which Dask would convert with loss."""
    found = unpack(a)
    return found.as_one_array(a) if isinstance(found, Table) else found


def _values_of(a: Any) -> Any:
    """An input as an array that Dask can hold. Integers with a null become a masked array."""
    container = _container_of(a)
    if container is None:
        return a
    if container.is_masked or container.unit is not None:
        return a if isinstance(a, np.ndarray) else container.values(container.keys, container.mask)
    if type(container) is Column and container.mask is not None:
        return np.ma.MaskedArray(container.keys, container.mask)
    converted = np.asarray(a)
    if loss := loss_of(container, converted):
        raise TypeError(
            f"a Dask array cannot hold this {type(a).__name__}, which would {loss}; "
            "use gpusort.dask.argsort, or gpusort.sort"
        )
    return converted


def _checked(a: Any, axis: int | None) -> tuple[Any, int | None]:
    """`a` as a Dask array, and the axis counted from the front. None stays if it must flatten."""
    a = dask_array.asanyarray(a) if np.ma.isMaskedArray(a) else dask_array.asarray(a)
    if axis is not None or a.ndim == 1:
        a, axis = along_axis(a, axis)
    check_sizes_are_known(a, row_axes(a, axis))
    return a, axis
