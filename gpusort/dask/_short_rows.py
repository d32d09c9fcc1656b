"""Rows that fit a chunk: rechunk so that each chunk holds whole rows, and work on each alone."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from ._library import chunk_limit, dask_array


def row_axes(a: Any, axis: int | None) -> Collection[int]:
    """The axes that a sort's rows span."""
    return range(a.ndim) if axis is None else [axis]


def row_length(a: Any, axes: Iterable[int]) -> Any:
    """The number of elements in a row, or NaN if Dask does not know it."""
    return math.prod(a.shape[axis] for axis in axes)


def rows_are_short(a: Any, axes: Collection[int]) -> bool:
    """Whether each row is in one chunk already, or Dask's settings allow it to be."""
    return _are_whole(a, axes) or bool(row_length(a, axes) * a.dtype.itemsize <= chunk_limit())


def check_sizes_are_known(a: Any, axes: Collection[int]) -> None:
    """Raise a ValueError if a row spans several chunks, and its length is unknown."""
    if not _are_whole(a, axes) and math.isnan(row_length(a, axes)):
        raise ValueError(
            f"the chunk sizes along the rows are unknown, in an array of shape {a.shape}; "
            "call its compute_chunk_sizes() first"
        )


def as_one_chunk(a: Any) -> Any:
    """An array in memory as a Dask array, which keeps its type."""
    a = np.ma.masked_all((), a.dtype) if a is np.ma.masked else np.asanyarray(a)  # It is frozen.
    return dask_array.from_array(a, chunks=a.shape, asarray=False)


def with_whole_rows(a: Any, axes: Collection[int]) -> Any:
    """`a` with one chunk along each of `axes`. Other axes are cut finer if that is needed."""
    if _are_whole(a, axes):
        return a
    check_sizes_are_known(a, axes)
    others = [max(sizes) for axis, sizes in enumerate(a.chunks) if axis not in axes]
    joined_bytes = row_length(a, axes) * math.prod(others) * a.dtype.itemsize
    if math.isnan(a.size) or (joined_bytes <= chunk_limit() and not a.dtype.hasobject):
        return a.rechunk({axis: -1 for axis in axes if a.numblocks[axis] > 1})
    chunks = tuple(-1 if axis in axes else "auto" for axis in range(a.ndim))
    if a.dtype.hasobject:
        # The bytes behind objects and strings are unknown, so keep the number of them in a chunk.
        limit = math.prod(map(max, a.chunks))
        chunks = dask_array.core.normalize_chunks(chunks, a.shape, limit, np.dtype(np.uint8))
    return a.rechunk(chunks)


def sort_short_rows(function: Callable[..., Any], a: Any, axis: int | None, meta: Any) -> Any:
    """Apply ``function(chunk, axis=...)`` to chunks of whole rows. `meta` describes its results."""
    if a.size == 0:  # Dask can neither reshape nor rechunk every empty array.
        return as_one_chunk(np.empty_like(meta, shape=(0,) if axis is None else a.shape))
    a = with_whole_rows(a, row_axes(a, axis))
    if axis is not None:
        return a.map_blocks(function, axis=axis, dtype=meta.dtype, meta=meta)
    flat = {"drop_axis": list(range(a.ndim)), "new_axis": [0], "chunks": ((a.size,),)}
    return a.map_blocks(function, axis=None, dtype=meta.dtype, meta=meta, **flat)


def _are_whole(a: Any, axes: Iterable[int]) -> bool:
    return all(a.numblocks[axis] == 1 for axis in axes)
