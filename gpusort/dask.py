"""Lazy sorts of Dask arrays, for data that outgrows one machine."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._arrays.checks import along_axis, index_dtype
from ._devices.listing import Device, device_name
from ._functions import sorting
from ._support.optional import require

__all__ = ["argsort", "sort"]

_dask = require("dask", extra="dask")
_array = require("dask.array", extra="dask")


def sort(
    a: Any,
    axis: int | None = -1,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
    device: str | Device | None = None,
) -> Any:
    """Sort a Dask array lazily, after rechunking it so that every chunk holds whole rows.

    Parameters
    ----------
    a : dask.array.Array
        The array to sort. Its chunk sizes must be known, unless its rows are whole already.
    axis, stable, descending, device
        As for `gpusort.sort`. Each worker finds `device` on its own machine.

    Returns
    -------
    dask.array.Array

    Raises
    ------
    ValueError
        If a row that spans several chunks is larger than Dask's ``array.chunk-size`` setting.
    """
    a, axis = along_axis(_array.asarray(a), axis)
    function = partial(sorting.sort, stable=stable, descending=descending)
    return _map_rows(function, a, axis, a.dtype, device)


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
    """
    a, axis = along_axis(_array.asarray(a), axis)
    dtype = index_dtype(dtype, a.shape[axis])
    function = partial(sorting.argsort, descending=descending, dtype=dtype)
    return _map_rows(function, a, axis, dtype, device)


def _map_rows(
    function: Callable[..., Any], a: Any, axis: int, dtype: DTypeLike, device: str | Device | None
) -> Any:
    if a.numblocks[axis] > 1:
        limit = _dask.utils.parse_bytes(_dask.config.get("array.chunk-size"))
        row_bytes = a.shape[axis] * a.dtype.itemsize
        if row_bytes > limit:
            raise ValueError(
                f"a row of {row_bytes} bytes must fit one chunk, but Dask's array.chunk-size "
                f"setting limits a chunk to {limit} bytes"
            )
        a = a.rechunk(dict.fromkeys(range(a.ndim), "auto") | {axis: -1})
    name = None if device is None else device_name(device)
    meta = np.empty((0,) * a.ndim, dtype)
    return a.map_blocks(function, axis=axis, device=name, dtype=dtype, meta=meta)
