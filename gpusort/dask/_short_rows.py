"""Rows that fit a chunk: rechunk so that each chunk holds whole rows, and sort each alone."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._library import dask, dask_array


def row_length(a: Any, axis: int | None) -> Any:
    """The number of elements in a row, or NaN if Dask does not know it."""
    return a.size if axis is None else a.shape[axis]


def rows_are_short(a: Any, axis: int | None) -> bool:
    """Whether each row is in one chunk already, or Dask's settings allow it to be."""
    chunk_count = a.npartitions if axis is None else a.numblocks[axis]
    limit = dask.utils.parse_bytes(dask.config.get("array.chunk-size"))
    return bool(chunk_count == 1 or row_length(a, axis) * a.dtype.itemsize <= limit)


def map_rows(function: Callable[..., Any], a: Any, axis: int | None, meta: Any) -> Any:
    """Apply ``function(chunk, axis=...)`` to chunks of whole rows. `meta` describes its results."""
    if a.size == 0:  # Dask can neither reshape nor rechunk every empty array.
        shape = (0,) if axis is None else a.shape
        return dask_array.from_array(np.empty_like(meta, shape=shape), chunks=shape, asarray=False)
    if axis is None:
        a, axis = a.rechunk(-1).reshape(-1), 0
    elif a.numblocks[axis] > 1:
        a = a.rechunk(_chunks_of_whole_rows(a, axis))
    return a.map_blocks(function, axis=axis, dtype=meta.dtype, meta=meta)


def _chunks_of_whole_rows(a: Any, axis: int) -> Any:
    if math.isnan(a.size):
        return {axis: -1}
    chunks = tuple(-1 if other == axis else "auto" for other in range(a.ndim))
    if not a.dtype.hasobject:
        return chunks
    # The bytes behind objects and strings are unknown, so keep the number of them in a chunk.
    return dask_array.core.normalize_chunks(
        chunks, a.shape, limit=math.prod(a.chunksize), dtype=np.dtype(np.uint8)
    )
