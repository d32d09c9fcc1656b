"""Statistics, ranks and windows of Dask arrays, built from the locality of each operation."""

import itertools
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._arrays.in_dask import InDask, is_dask_array
from .._arrays.locality import Neighbourhood, Reduction
from .._devices.listing import device_name
from .._extension import core
from ._chunk_call import ChunkCall, zeros_like
from ._library import dask_array
from ._long_quantiles import select_in_long_rows
from ._short_rows import as_one_chunk, check_sizes_are_known, rows_are_short, with_whole_rows
from ._windows import map_windows

_NEED_WHOLE_ARRAYS = ("by", "offsets", "out")


def serve_lazily(request: InDask) -> Any:
    """The one output of the request's operation, as a Dask array."""
    a, operation, locality = request.a, request.operation, request.locality
    assert operation
    for name in _NEED_WHOLE_ARRAYS:
        if getattr(request, name, None) is not None:
            raise TypeError(f"{operation.name} of a Dask array is lazy, so it takes no {name}")
    device = None if request.device is None else device_name(request.device)
    call = ChunkCall(operation, request.axis, device)
    operands = [it for it in request.operands or () if it is not None]

    if a.size == 0:  # Dask can neither reshape nor rechunk every empty array.
        return as_one_chunk(call(zeros_like(a._meta, a.shape), *map(np.asarray, operands)))
    if isinstance(locality, Neighbourhood):
        return map_windows(call, a, locality.halos)
    if isinstance(locality, Reduction):
        return _reduce(call, a, operands, locality)
    return _map_rows(call, a)


def _map_rows(call: ChunkCall, a: Any) -> Any:
    meta = call.meta_for(a)
    axes = range(a.ndim) if call.axis is None else [normalize_axis_index(call.axis, a.ndim)]
    a = with_whole_rows(a, axes)
    if call.axis is None:
        return _blockwise(call, meta, [a.size], a, kept=[])
    return _blockwise(call, meta, [], a, kept=range(a.ndim))


def _reduce(call: ChunkCall, a: Any, operands: list[Any], reduction: Reduction) -> Any:
    axes = tuple(range(a.ndim)) if call.axis is None else normalize_axis_tuple(call.axis, a.ndim)
    _check_operands(a, axes, operands)
    sample = call.sample_for(a, *operands)
    kept = [axis for axis in range(a.ndim) if reduction.keepdims or axis not in axes]
    own_axes = sample.shape[: sample.ndim - len(kept)]  # Those of q.
    meta = zeros_like(sample, (0,) * sample.ndim)

    can_select = type(a._meta) in (np.ndarray, np.ma.MaskedArray) and core.has_kernel(a.dtype)
    if reduction.order_statistic and can_select and not operands and not rows_are_short(a, axes):
        return select_in_long_rows(call, a, axes, reduction, own_axes, meta)
    a = with_whole_rows(a, axes)
    return _blockwise(call, meta, own_axes, a, kept, operands, shrunk=set(kept) & set(axes))


def _check_operands(a: Any, axes: tuple[int, ...], operands: list[Any]) -> None:
    """A task could not refuse weights of a wrong shape that happened to be its chunk's."""
    for operand in operands:
        check_sizes_are_known(a, range(a.ndim))
        row_shape = tuple(a.shape[axis] for axis in axes)
        if np.shape(operand) not in (a.shape, row_shape):
            raise ValueError(
                f"the weights have shape {np.shape(operand)}, which is neither the array's, "
                f"{a.shape}, nor that of its rows, {row_shape}"
            )


def _blockwise(
    call: ChunkCall,
    meta: Any,
    new_lengths: Any,
    a: Any,
    kept: Any,
    operands: Any = (),
    shrunk: Any = (),
) -> Any:
    """A task for each chunk of `a`, whose result has new axes and then those that are `kept`.

    Those of them that are `shrunk` get a length of 1. Every other axis of `a` is one chunk.
    """
    # Dask matches axes by labels. Those of `a` are their numbers, and any other gets a fresh one.
    labels = itertools.count(a.ndim)
    new_axes = {next(labels): length for length in new_lengths}
    arrays = [a, tuple(range(a.ndim))]
    for operand in operands:
        lazy = operand if is_dask_array(operand) else as_one_chunk(operand)
        if lazy.shape == a.shape:
            arrays += [lazy.rechunk(a.chunks), arrays[1]]
        else:
            arrays += [lazy.rechunk(-1), tuple(itertools.islice(labels, lazy.ndim))]
    return dask_array.blockwise(
        call,
        (*new_axes, *kept),
        *arrays,
        token=f"gpusort-{call.operation.name}",
        new_axes=new_axes,
        adjust_chunks=dict.fromkeys(shrunk, 1),
        align_arrays=False,
        concatenate=False,  # It would copy even a lone chunk.
        meta=meta,
    )
